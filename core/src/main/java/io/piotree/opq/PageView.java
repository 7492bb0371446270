package io.piotree.opq;

import io.piotree.entry.Bounds;
import io.piotree.entry.Entry;
import io.piotree.entry.Keys;
import io.piotree.entry.Tag;
import io.piotree.recovery.Operation;
import io.piotree.recovery.Operation.Kind;
import java.nio.ByteBuffer;

/**
 * A page's bytes as they lay at one moment, and their layout:
 *
 * <pre>
 * entries, in arrival order: u32 LSN, u32 (key length &lt;&lt; 15 | value length &lt;&lt; 2 | kind), the key, the value
 * room
 * the slots of the paper's append region, newest first
 * the table: the slots of the sorted region, by key and then newest first
 * </pre>
 *
 * A slot is a u32: the key's {@linkplain Scale rank}, and then the entry's offset, which is even. In the table that is
 * raised by 1 if the slot before has the same key. A large OPQ is seldom in the processor's cache, so a search or a sort
 * looks at an entry only where ranks are equal. A <i>long</i> entry is alone in its page, and its value ends where the
 * page does.
 *
 * <p>A key's last entry hides its others, unless it is operands. Several merges may have been folded into one entry.
 * That has the LSN of the last, and in place of an expiry how much earlier the first was logged.
 *
 * @param newestLsn no entry was logged later
 */
record PageView(
        int stamp,
        ByteBuffer bytes,
        int base,
        int table,
        int sorted,
        int appended,
        int used,
        int scale,
        long oldestLsn,
        long newestLsn) {
    static final int HEADER = 8;
    static final int SLOT = Integer.BYTES;
    /** Of the processor's cache. */
    static final int LINE = 64;

    /** With its header. */
    static final int LONGEST_SHORT = 8 << 10;

    // The log is under 2 GiB, so 32 bits of an LSN are enough.
    private static final int LSN = 0;
    private static final int LENGTHS = 4;
    private static final int KEY_SHIFT = 15;
    private static final int REST_OF_PAGE = (1 << 13) - 1;

    private static final int OLDER = 1;
    private static final int OFFSET = 0xfffe;
    private static final int RANK_SHIFT = 16;
    private static final int[] NONE = {};

    static int sizeOf(int keyLength, int valueLength) {
        return (HEADER + keyLength + valueLength + 1) & ~1;
    }

    static void write(ByteBuffer bytes, int at, Operation operation, long lsn) {
        byte[] key = operation.key();
        byte[] value = operation.value();
        bytes.putInt(at + LSN, (int) lsn);
        bytes.putInt(
                at + LENGTHS,
                key.length << KEY_SHIFT
                        | Math.min(value.length, REST_OF_PAGE) << 2
                        | operation.kind().code());
        bytes.put(at + HEADER, key);
        bytes.put(at + HEADER + key.length, value);
    }

    /** The offset of the key's last entry before this LSN, or -1. */
    int find(byte[] key, long lsn) {
        touchSlots();
        int rank = rankOf(key);
        for (int i = -appended; i < 0; i++) {
            if (compare(slot(i), rank, key) == 0 && isBefore(slot(i), lsn)) {
                return slot(i) & OFFSET;
            }
        }
        for (int i = ceiling(rank, key, 0); i < sorted && compare(slot(i), rank, key) == 0; i++) {
            if (isBefore(slot(i), lsn)) {
                return slot(i) & OFFSET;
            }
        }
        return -1;
    }

    /** The entries within the bounds that count for a reader at this LSN. */
    Order live(Bounds bounds, long lsn) {
        int[] slots = slots(bounds);
        Order live = new Order(slots.length);
        int newer = -1;
        for (int slot : slots) {
            newer = (slot & OLDER) == 0 ? -1 : newer;
            if ((newer < 0 || isOperands(newer)) && isBefore(slot, lsn)) {
                live.add(slot & OFFSET, newer >= 0);
                newer = slot & OFFSET;
            }
        }
        return live;
    }

    /** The table's part within the bounds, with that of the append region sorted into it. */
    int[] slots(Bounds bounds) {
        touchSlots();
        byte[] low = bounds.low();
        byte[] high = bounds.high();
        int lowRank = low.length == 0 ? Scale.BELOW_ALL : rankOf(low);
        int highRank = high == null ? Scale.ABOVE_ALL : rankOf(high);
        byte[] end = high == null ? Keys.LEAST : high;
        int next = ceiling(lowRank, low, 0);
        // Most short ranges have nothing here.
        int last = next == sorted || compare(slot(next), highRank, end) >= 0 ? next : ceiling(highRank, end, next);
        int[] added = NONE;
        int count = 0;
        for (int i = -1; i >= -appended; i--) {
            if (compare(slot(i), lowRank, low) >= 0 && compare(slot(i), highRank, end) < 0) {
                added = count == 0 ? new int[appended] : added;
                insert(slot(i), added, count++);
            }
        }
        return merge(added, count, next, last);
    }

    /** Puts it before any of its key, which are older. */
    private void insert(int slot, int[] slots, int count) {
        int low = 0;
        for (int high = count; low < high; ) {
            int middle = (low + high) >>> 1;
            if (compare(slots[middle], slot) < 0) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        System.arraycopy(slots, low, slots, low + 1, count - low);
        slots[low] = slot;
    }

    /** These slots, which are in order, and a part of the table. */
    private int[] merge(int[] added, int count, int from, int to) {
        int[] slots = new int[to - from + count];
        int done = 0;
        int next = from;
        int replaced = -1;
        for (int i = 0; i <= count; i++) {
            boolean isFirstOfKey = i < count && (i == 0 || compare(added[i - 1], added[i]) != 0);
            int before = i == count ? to : isFirstOfKey ? ceiling(added[i], next, to) : next;
            for (; next < before; next++) {
                slots[done++] = slot(next) | (next == replaced ? OLDER : 0);
            }
            if (i < count) {
                slots[done++] = added[i] | (isFirstOfKey ? 0 : OLDER);
                replaced = next < to && compare(slot(next), added[i]) == 0 ? next : -1;
            }
        }
        return slots;
    }

    /** Shows a copy of the key's last entry before this LSN, or returns false. */
    boolean show(byte[] key, long lsn, Entry entry) {
        int at = find(key, lsn);
        if (at >= 0 && isOperands(at)) {
            show(live(Bounds.only(key), lsn), 0, Keys.LEAST, entry);
        } else if (at >= 0) {
            show(at, Keys.LEAST, entry);
        }
        return at >= 0;
    }

    /**
     * Copies the first entry of a key into the array, or a longer one that it returns, and shows it there. Operands
     * come with all the earlier ones, and with what they apply to if that is here.
     */
    byte[] show(Order live, int first, byte[] into, Entry entry) {
        if (!isOperands(live.at(first))) {
            return show(live.at(first), into, entry);
        }
        int end = live.keyAfter(first);
        int merges = isOperands(live.at(end - 1)) ? end : end - 1;
        int keyLength = keyLengthAt(live.at(first));
        int length = keyLength + operandsLength(live, first, merges) + Tag.BYTES;
        byte[] copy = length <= into.length ? into : new byte[length];
        bytes.get(base + live.at(first) + HEADER, copy, 0, keyLength);
        copyOperands(live, first, merges, copy, keyLength);
        Tag.write(copy, length, Tag.Holds.OPERANDS, 0);
        entry.viewKey(copy, 0, keyLength);
        entry.viewValue(Kind.TAGGED.code(), copy, keyLength, length - keyLength);
        if (merges < end) {
            Entry older = new Entry();
            show(live.at(merges), Keys.LEAST, older);
            entry.layOver(older);
        }
        return copy;
    }

    /** One payload for these entries of operands, which are newest first. */
    byte[] operandsOf(Order live, int from, int to) {
        byte[] payload = new byte[operandsLength(live, from, to)];
        copyOperands(live, from, to, payload, 0);
        return payload;
    }

    private int operandsLength(Order live, int from, int to) {
        int length = 0;
        for (int i = from; i < to; i++) {
            length += valueLengthAt(live.at(i)) - Tag.BYTES;
        }
        return length;
    }

    private void copyOperands(Order live, int from, int to, byte[] into, int start) {
        for (int i = to - 1, end = start; i >= from; i--) {
            int length = valueLengthAt(live.at(i)) - Tag.BYTES;
            bytes.get(base + live.at(i) + HEADER + keyLengthAt(live.at(i)), into, end, length);
            end += length;
        }
    }

    boolean isOperands(int at) {
        return (bytes.get(base + at + LENGTHS) & 3) == Kind.TAGGED.code()
                && Tag.isOperands(bytes.get(base + endOf(at) - 1));
    }

    /** The slot for an entry at this offset. */
    static int slotOf(int rank, int at, boolean isBeneath) {
        return rank << RANK_SHIFT | at | (isBeneath ? OLDER : 0);
    }

    int rankOf(byte[] key) {
        int prefix = Scale.prefixOf(scale);
        int order = Keys.compare(bytes, base + HEADER, prefix, key, 0, Math.min(prefix, key.length));
        return order == 0
                ? Scale.rank(scale, headAt(0, prefix), Keys.head(key, prefix, key.length - prefix))
                : order > 0 ? 0 : Scale.HIGHEST;
    }

    /** For a page whose keys run from the one at this offset to the one at that. */
    int scaleFor(int first, int last) {
        byte[] low = keyAt(first);
        byte[] high = keyAt(last);
        int prefix = Keys.commonPrefix(low, 0, low.length, high, 0, high.length);
        return Scale.of(prefix, headAt(first, prefix), headAt(last, prefix));
    }

    /** The {@linkplain Keys#head head} of what follows so many bytes of an entry's key. */
    long headAt(int at, int prefix) {
        int length = Math.min(Long.BYTES, keyLengthAt(at) - prefix);
        // The word that ends with those bytes, since the header lies before them and there may be nothing after.
        long word = bytes.getLong(base + at + HEADER + prefix + length - Long.BYTES);
        return Keys.head(word >>> (Byte.SIZE * (Long.BYTES - length)), length);
    }

    /** When the first write that went into an entry was logged. */
    long firstLsnAt(int at) {
        return lsnAt(at) - (isOperands(at) ? bytes.getInt(base + endOf(at) - Tag.BYTES) : 0);
    }

    /** An entry for the operands that were logged from one LSN to another. */
    static Operation folded(byte[] key, byte[] payload, long firstLsn, long lastLsn) {
        return new Operation(Kind.TAGGED, 0, key, Tag.after(payload, Tag.Holds.OPERANDS, lastLsn - firstLsn));
    }

    private int endOf(int at) {
        return at + HEADER + keyLengthAt(at) + valueLengthAt(at);
    }

    private byte[] show(int at, byte[] into, Entry entry) {
        int keyLength = keyLengthAt(at);
        int length = keyLength + valueLengthAt(at);
        byte[] copy = length <= into.length ? into : new byte[length];
        bytes.get(base + at + HEADER, copy, 0, length);
        entry.viewKey(copy, 0, keyLength);
        entry.viewValue(bytes.get(base + at + LENGTHS) & 3, copy, keyLength, length - keyLength);
        return copy;
    }

    byte[] keyAt(int at) {
        byte[] key = new byte[keyLengthAt(at)];
        bytes.get(base + at + HEADER, key);
        return key;
    }

    long lsnAt(int at) {
        int later = bytes.getInt(base + at + LSN) - (int) oldestLsn;
        return oldestLsn + later;
    }

    int sizeAt(int at) {
        return sizeOf(keyLengthAt(at), valueLengthAt(at));
    }

    boolean isWithin(int at, Bounds bounds) {
        byte[] high = bounds.high();
        return compareKey(at, bounds.low()) >= 0 && (high == null || compareKey(at, high) < 0);
    }

    private boolean isBefore(int slot, long lsn) {
        return newestLsn < lsn || lsnAt(slot & OFFSET) < lsn;
    }

    /** The index, in the table from this one on, of the first key at or above one of this rank. */
    private int ceiling(int rank, byte[] key, int from) {
        int low = from;
        for (int high = sorted; low < high; ) {
            int middle = (low + high) >>> 1;
            if (compare(slot(middle), rank, key) < 0) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }

    /** The same for a slot's key, between two indexes. */
    private int ceiling(int slot, int from, int to) {
        int low = from;
        for (int high = to; low < high; ) {
            int middle = (low + high) >>> 1;
            if (compare(slot(middle), slot) < 0) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }

    /** These misses of the processor's cache overlap, where a search's own would come one after another. */
    private void touchSlots() {
        int sum = bytes.get(base);
        for (int at = -SLOT * appended; at < SLOT * sorted; at += LINE) {
            sum += bytes.get(table + at);
        }
        keep(sum);
    }

    /** A harmless use that the compiler cannot rule out, so that it does not drop the loads. */
    static void keep(int sum) {
        if (sum == Byte.MAX_VALUE + 1) {
            Thread.onSpinWait();
        }
    }

    /** The append region's have negative indexes. */
    private int slot(int index) {
        return bytes.getInt(table + SLOT * index);
    }

    int keyLengthAt(int at) {
        return bytes.getInt(base + at + LENGTHS) >>> KEY_SHIFT;
    }

    private int valueLengthAt(int at) {
        int length = (bytes.getInt(base + at + LENGTHS) >>> 2) & REST_OF_PAGE;
        // Never negative, even where the bytes are being changed.
        return length < REST_OF_PAGE ? length : Math.max(0, used - at - HEADER - keyLengthAt(at));
    }

    private int compare(int slot, int rank, byte[] key) {
        int order = (slot >>> RANK_SHIFT) - rank;
        return order != 0 ? order : compareKey(slot & OFFSET, key);
    }

    private int compare(int slot, int other) {
        int order = (slot >>> RANK_SHIFT) - (other >>> RANK_SHIFT);
        return order != 0 ? order : compareKeys(slot & OFFSET, other & OFFSET);
    }

    private int compareKey(int at, byte[] key) {
        return Keys.compare(bytes, base + at + HEADER, keyLengthAt(at), key, 0, key.length);
    }

    private int compareKeys(int at, int other) {
        return Keys.compare(bytes, base + at + HEADER, keyLengthAt(at), base + other + HEADER, keyLengthAt(other));
    }
}
