package io.piotree.tree.node;

import io.piotree.entry.Bounds;
import io.piotree.entry.Bytes;
import io.piotree.entry.Entry;
import io.piotree.entry.EntryCursor;
import io.piotree.entry.EntryList;
import io.piotree.entry.Keys;
import io.piotree.entry.Stride;
import io.piotree.recovery.Operation;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Sorted entries, as an internal node, a segment of a leaf's base and one flush's addition to a leaf are all stored:
 *
 * <pre>
 * prefix that all the keys share
 * entries: varint (suffix length &lt;&lt; 2 | kind), the key's suffix, the value
 * u16 offset of each entry, from the start of the run
 * u16 count, u16 prefix length, u16 start of the run in its segment, u16 end of the run before it
 * </pre>
 *
 * A segment is read from its end, so the newest run comes first and any gap between runs is passed over. A run that
 * would pass 64 KiB is <i>wide</i>: its offsets are u32, a u32 count and prefix length follow them, and the u16 ones
 * are 0.
 */
public final class Run {
    static final int TRAILER = 8;
    static final int OFFSET = 2;

    // The trailer's fields, by how far they lie before the run's end.
    static final int COUNT = 8;
    static final int PREFIX_LENGTH = 6;
    static final int START = 4;
    static final int PREVIOUS_END = 2;
    static final int LONGEST_NARROW = 0xffff;
    private static final int WIDE_TRAILER = TRAILER + 2 * Integer.BYTES;

    private final byte[] bytes;
    private final int start;
    /** What the offsets count from. */
    private final int base;

    private final int end;
    private final int count;
    private final int prefixLength;
    private final int offsets;
    private final boolean wide;

    /** The run that ends at {@code end}, in a segment that starts at {@code origin}. */
    Run(byte[] bytes, int origin, int end) {
        this.bytes = bytes;
        this.end = end;
        int narrowCount = Bytes.getU16(bytes, end - COUNT);
        wide = narrowCount == 0;
        count = wide ? Bytes.getInt(bytes, end - WIDE_TRAILER) : narrowCount;
        prefixLength =
                wide ? Bytes.getInt(bytes, end - TRAILER - Integer.BYTES) : Bytes.getU16(bytes, end - PREFIX_LENGTH);
        start = origin + Bytes.getU16(bytes, end - START);
        offsets = wide ? end - WIDE_TRAILER - Integer.BYTES * count : end - TRAILER - OFFSET * count;
        base = start;
    }

    /**
     * A <i>slice</i> of a narrow run, which can only be searched and walked: its prefix, some neighbouring entries of
     * which the first had this offset, their offsets as they were, and as many spare bytes as a trailer has.
     */
    Run(byte[] slice, int prefixLength, int count, int firstOffset) {
        this.bytes = slice;
        this.prefixLength = prefixLength;
        this.count = count;
        start = 0;
        base = prefixLength - firstOffset;
        end = slice.length;
        offsets = end - TRAILER - OFFSET * count;
        wide = false;
    }

    /** Whether bytes that have not been checked yet end in a trailer that makes sense. */
    static boolean isPossible(byte[] bytes, int origin, int end) {
        if (end - origin < TRAILER || (Bytes.getU16(bytes, end - COUNT) == 0 && end - origin <= LONGEST_NARROW)) {
            return false;
        }
        Run run = new Run(bytes, origin, end);
        return run.count > 0
                && run.count < end
                && run.prefixLength >= 0
                && run.prefixLength < run.offsets - run.start
                && origin + run.previousEnd() <= run.start;
    }

    /** The exact length of these entries as a run. */
    public static int length(EntryList entries, int from, int to) {
        int prefix = entries.commonPrefix(from, to - 1);
        int length = estimate(entries, from, to);
        for (int i = from; i < to; i++) {
            int head = (entries.keyLength(i) - prefix) << 2;
            length += head < 1 << 7 ? 0 : head < 1 << 14 ? 1 : 2;
        }
        return length <= LONGEST_NARROW
                ? length
                : length + WIDE_TRAILER - TRAILER + (Integer.BYTES - OFFSET) * (to - from);
    }

    /** Within a few bytes an entry of {@link #length}, but in constant time. It never falls as entries are added. */
    public static int estimate(EntryList entries, int from, int to) {
        int prefix = entries.commonPrefix(from, to - 1);
        return TRAILER + prefix + entries.offset(to) - entries.offset(from) + (to - from) * (OFFSET + 1 - prefix);
    }

    /** Encodes a run that will lie at {@code start} in its segment, after one that ends at {@code previousEnd}. */
    public static byte[] encode(EntryList entries, int from, int to, int start, int previousEnd) {
        return encode(entries, from, to, 0, start, previousEnd);
    }

    /** Encodes a whole segment: so many zeros, and then one run. */
    static byte[] encodePadded(EntryList entries, int from, int to, int padding) {
        return encode(entries, from, to, padding, padding, 0);
    }

    private static byte[] encode(EntryList entries, int from, int to, int padding, int start, int previousEnd) {
        byte[] run = new byte[padding + length(entries, from, to)];
        byte[] source = entries.array();
        int prefix = entries.commonPrefix(from, to - 1);
        System.arraycopy(source, entries.offset(from), run, padding, prefix);
        int at = padding + prefix;
        boolean wide = run.length - padding > LONGEST_NARROW;
        int width = wide ? Integer.BYTES : OFFSET;
        int table = run.length - (wide ? WIDE_TRAILER : TRAILER) - width * (to - from);
        for (int i = from; i < to; i++, table += width) {
            put(run, table, at - padding, wide);
            int head = (entries.keyLength(i) - prefix) << 2 | entries.kind(i).code();
            for (; head >= 0x80; head >>>= 7) {
                run[at++] = (byte) (head | 0x80);
            }
            run[at++] = (byte) head;
            int rest = entries.offset(i + 1) - entries.offset(i) - prefix;
            System.arraycopy(source, entries.offset(i) + prefix, run, at, rest);
            at += rest;
        }
        put(run, table, to - from, wide);
        put(run, table + width, prefix, wide);
        Bytes.putU16(run, run.length - START, start);
        Bytes.putU16(run, run.length - PREVIOUS_END, previousEnd);
        return run;
    }

    private static void put(byte[] run, int at, int number, boolean wide) {
        if (wide) {
            Bytes.putInt(run, at, number);
        } else {
            Bytes.putU16(run, at, number);
        }
    }

    /** The checksum of a segment up to the end of a run, from that of the runs before it (0 for none). */
    public static int chain(int previous, byte[] bytes, int offset, int length) {
        byte[] pair = new byte[2 * Integer.BYTES];
        Bytes.putInt(pair, 0, previous);
        Bytes.putInt(pair, Integer.BYTES, Bytes.checksum(bytes, offset, length));
        return Bytes.checksum(pair, 0, pair.length);
    }

    int chain(int previous) {
        return chain(previous, bytes, start, end - start);
    }

    int previousEnd() {
        return Bytes.getU16(bytes, end - PREVIOUS_END);
    }

    byte[] bytes() {
        return bytes;
    }

    public int count() {
        return count;
    }

    /** The key's index; or if it is absent, -1 minus the index that it would have. */
    int search(byte[] key, int keyOffset, int keyLength) {
        int comparison = comparePrefix(key, keyOffset, keyLength);
        if (comparison != 0) {
            return comparison > 0 ? -1 : -count - 1;
        }
        return searchSuffixes(0, key, keyOffset, keyLength);
    }

    private int searchSuffixes(int from, byte[] key, int keyOffset, int keyLength) {
        int low = from;
        int high = count - 1;
        while (low <= high) {
            int middle = (low + high) >>> 1;
            int comparison = compareSuffix(middle, key, keyOffset, keyLength);
            if (comparison == 0) {
                return middle;
            } else if (comparison < 0) {
                low = middle + 1;
            } else {
                high = middle - 1;
            }
        }
        return -low - 1;
    }

    /** The index of the first key at or above this one. */
    int ceiling(byte[] key) {
        int index = search(key, 0, key.length);
        return index >= 0 ? index : -index - 1;
    }

    /** The same, among the keys from an index on. A short range ends within a step or two, so those are tried first. */
    public int ceilingFrom(int from, byte[] key) {
        int comparison = comparePrefix(key, 0, key.length);
        if (comparison != 0) {
            return comparison > 0 ? from : count;
        }
        int next = from;
        for (; next < Math.min(count, from + 2); next++) {
            if (compareSuffix(next, key, 0, key.length) >= 0) {
                return next;
            }
        }
        int index = searchSuffixes(next, key, 0, key.length);
        return index >= 0 ? index : -index - 1;
    }

    /** The index of the last key at or below this one. The first counts as the least key, whatever it is. */
    public int floor(byte[] key, int keyOffset, int keyLength) {
        int index = search(key, keyOffset, keyLength);
        return index >= 0 ? index : Math.max(0, -index - 2);
    }

    /** Compares the key at an index with another. */
    int compare(int index, byte[] key, int keyOffset, int keyLength) {
        int comparison = comparePrefix(key, keyOffset, keyLength);
        return comparison != 0 ? comparison : compareSuffix(index, key, keyOffset, keyLength);
    }

    public byte[] key(int index) {
        int at = entryAt(index);
        byte[] key = new byte[prefixLength + suffixLength(at)];
        System.arraycopy(bytes, start, key, 0, prefixLength);
        System.arraycopy(bytes, suffixAt(at), key, prefixLength, key.length - prefixLength);
        return key;
    }

    /** The {@linkplain Keys#head head} of what follows the prefix in the key at an index. */
    long suffixHead(int index) {
        int at = entryAt(index);
        return Keys.head(Bytes.getLong(bytes, suffixAt(at)), suffixLength(at));
    }

    /** Where, in the array, the value at an index starts. */
    int valueAt(int index) {
        int at = entryAt(index);
        return suffixAt(at) + suffixLength(at);
    }

    int valueEnd(int index) {
        return index + 1 < count ? entryAt(index + 1) : offsets;
    }

    void showValue(int index, Entry entry) {
        int valueAt = valueAt(index);
        entry.viewValue(kindOf(bytes[entryAt(index)]), bytes, valueAt, valueEnd(index) - valueAt);
    }

    public Cursor cursor(Bounds bounds) {
        byte[] high = bounds.high();
        int from = bounds.low().length == 0 ? 0 : ceiling(bounds.low());
        int to = high == null ? count : ceilingFrom(from, high);
        return cursor(from, to, bounds.descending());
    }

    Cursor cursor(int from, int to, boolean descending) {
        return new Cursor(descending ? to - 1 : from, to - from, descending ? -1 : 1);
    }

    /** What is wrong with the run, or null. Reads rely on the checksum alone; this is for a verify. */
    public @Nullable String problem() {
        for (int i = 0; i < count; i++) {
            int at = entryAt(i);
            if (at < start + prefixLength || at >= valueEnd(i) || valueEnd(i) > offsets || valueAt(i) > valueEnd(i)) {
                return "entry " + i + " is out of bounds";
            }
            Entry entry = new Entry();
            showValue(i, entry);
            if (!entry.isPossible() || prefixLength + suffixLength(at) > Operation.MAX_KEY) {
                return "entry " + i + " is of no known kind, or its key is too long";
            }
            byte[] key = key(i);
            if (i > 0 && compare(i - 1, key, 0, key.length) >= 0) {
                return "entry " + i + " is out of order";
            }
        }
        return null;
    }

    private int comparePrefix(byte[] key, int keyOffset, int keyLength) {
        return Keys.compare(bytes, start, prefixLength, key, keyOffset, Math.min(prefixLength, keyLength));
    }

    private int compareSuffix(int index, byte[] key, int keyOffset, int keyLength) {
        int at = entryAt(index);
        return Keys.compare(
                bytes, suffixAt(at), suffixLength(at), key, keyOffset + prefixLength, keyLength - prefixLength);
    }

    private int entryAt(int index) {
        return base
                + (wide
                        ? Bytes.getInt(bytes, offsets + Integer.BYTES * index)
                        : Bytes.getU16(bytes, offsets + OFFSET * index));
    }

    private int suffixAt(int at) {
        return at + varintBytes(Bytes.getInt(bytes, at));
    }

    private int suffixLength(int at) {
        return suffixLengthOf(Bytes.getInt(bytes, at));
    }

    // These three take an entry's first four bytes, as a little-endian number.

    static int varintBytes(int first) {
        return (first & 0x80) == 0 ? 1 : (first & 0x8000) == 0 ? 2 : 3;
    }

    static int suffixLengthOf(int first) {
        if ((first & 0x80) == 0) {
            return (first & 0x7f) >>> 2;
        }
        int third = (first & 0x8000) == 0 ? 0 : (first >>> 16) & 0x7f;
        return ((first & 0x7f) | ((first >>> 8) & 0x7f) << 7 | third << 14) >>> 2;
    }

    static int kindOf(int first) {
        return first & 3;
    }

    public final class Cursor implements EntryCursor {
        private final Entry entry = new Entry();
        private final int step;
        private int index;
        private int left;

        // Holds the prefix throughout, and each suffix in turn.
        private byte[] key = Keys.LEAST;

        private Cursor(int first, int entries, int step) {
            this.index = first;
            this.left = entries;
            this.step = step;
        }

        boolean isDone() {
            return left <= 0;
        }

        /** The length of the arrays that they walk. Those that share one are neighbours. */
        public static int bytesHeldBy(List<Cursor> cursors) {
            int held = 0;
            byte[] last = Keys.LEAST;
            for (Cursor cursor : cursors) {
                held += cursor.array() == last ? 0 : cursor.array().length;
                last = cursor.array();
            }
            return held;
        }

        private byte[] array() {
            return bytes;
        }

        @Override
        public Stride stride(@Nullable Entry stop) {
            int entries = left;
            if (stop != null && left > 0) {
                int found = search(stop.key(), 0, stop.keyLength());
                int below = found >= 0 ? found : -found - 1;
                entries = Math.min(left, step > 0 ? below - index : index - below + (found >= 0 ? 0 : 1));
            }
            return new Stride(this, entries);
        }

        @Override
        public @Nullable Entry next() {
            if (isDone()) {
                return null;
            }
            int at = entryAt(index);
            int first = Bytes.getInt(bytes, at);
            int suffixAt = at + varintBytes(first);
            int suffixLength = suffixLengthOf(first);
            int keyLength = prefixLength + suffixLength;
            if (key.length < keyLength + Long.BYTES) {
                key = new byte[keyLength + 3 * Long.BYTES];
                System.arraycopy(bytes, start, key, 0, prefixLength);
            }
            // Whole words are quicker than a call. The trailer makes it safe to read past the suffix.
            Bytes.putLong(key, prefixLength, Bytes.getLong(bytes, suffixAt));
            if (suffixLength > 2 * Long.BYTES) {
                System.arraycopy(bytes, suffixAt, key, prefixLength, suffixLength);
            } else if (suffixLength > Long.BYTES) {
                Bytes.putLong(key, prefixLength + Long.BYTES, Bytes.getLong(bytes, suffixAt + Long.BYTES));
            }
            int valueAt = suffixAt + suffixLength;
            entry.viewKey(key, 0, keyLength);
            entry.viewValue(kindOf(first), bytes, valueAt, valueEnd(index) - valueAt);
            index += step;
            left--;
            return entry;
        }
    }
}
