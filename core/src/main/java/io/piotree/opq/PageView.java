package io.piotree.opq;

import io.piotree.entry.Bounds;
import io.piotree.entry.Entry;
import io.piotree.entry.Keys;
import io.piotree.entry.Operands;
import io.piotree.entry.Tag;
import io.piotree.recovery.Operation;
import io.piotree.recovery.Operation.Kind;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * A page's bytes as they lay at one moment, and their layout:
 *
 * <pre>
 * entries, in arrival order: u32 LSN, u32 (key length &lt;&lt; 15 | value length &lt;&lt; 2 | kind), the key, the value
 * room
 * the table: a u16 for each entry before {@code sortedEnd}, by key and then newest first
 * </pre>
 *
 * An entry starts at an even offset, which is what the table holds, plus 1 if the entry before it there has its key.
 * The entries from {@code sortedEnd} on are the paper's append region, which is scanned. A <i>long</i> entry is alone
 * in its page, and its value ends where the page does.
 *
 * <p>A key's last entry hides its others, unless it is operands. Several merges may have been folded into one entry.
 * That has the LSN of the last, and in place of an expiry how much earlier the first was logged.
 *
 * @param newestSorted no entry in the table was logged later
 */
record PageView(
        int stamp,
        ByteBuffer bytes,
        int base,
        int table,
        int sorted,
        int sortedEnd,
        int used,
        long oldestLsn,
        long newestSorted) {
    static final int HEADER = 8;
    static final int SLOT = Character.BYTES;
    /** With its header. */
    static final int LONGEST_SHORT = 8 << 10;

    // The log is under 2 GiB, so 32 bits of an LSN are enough.
    private static final int LSN = 0;
    private static final int LENGTHS = 4;
    private static final int KEY_SHIFT = 15;
    private static final int REST_OF_PAGE = (1 << 13) - 1;

    private static final int OLDER = 1;
    private static final int STEPS_A_TOUCH = 3;
    private static final int LINE = 64;
    private static final int MOST_TOUCHED = 32 * LINE;
    private static final char[] NONE = {};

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
        touchAppended();
        int found = ceiling(key);
        int match = -1;
        for (int at = sortedEnd; at < used && lsnAt(at) < lsn; at += sizeAt(at)) {
            if (keyLengthAt(at) == key.length && compare(at, key) == 0) {
                match = at;
            }
        }
        for (int i = match < 0 ? found : sorted; i < sorted && compare(entry(i), key) == 0; i++) {
            if (lsnAt(entry(i)) < lsn) {
                return entry(i);
            }
        }
        return match;
    }

    /** The offset of each key's last entry before this LSN, within the bounds, in ascending order. */
    char[] order(Bounds bounds, long lsn) {
        return order(bounds, lsn, false);
    }

    /** The same, and after operands each older entry that they apply to. */
    char[] live(Bounds bounds, long lsn) {
        return order(bounds, lsn, true);
    }

    private char[] order(Bounds bounds, long lsn, boolean beneathToo) {
        char[] slots = slots(bounds, lsn);
        int count = 0;
        boolean wanted = true;
        for (char slot : slots) {
            wanted |= (slot & OLDER) == 0;
            if (wanted && (newestSorted < lsn || lsnAt(slot & ~OLDER) < lsn)) {
                slots[count++] = (char) (slot & ~OLDER);
                wanted = beneathToo && isOperands(slot & ~OLDER);
            }
        }
        return count == slots.length ? slots : Arrays.copyOf(slots, count);
    }

    /** The table's part within the bounds, with what was appended before this LSN sorted into it. */
    char[] slots(Bounds bounds, long lsn) {
        touchAppended();
        byte[] high = bounds.high();
        int next = bounds.low().length == 0 ? 0 : ceiling(bounds.low());
        // Most short ranges have nothing here.
        int end = high == null
                ? sorted
                : next == sorted || compare(entry(next), high) >= 0 ? next : Math.max(next, ceiling(high));
        char[] appended = appended(bounds, lsn);
        char[] slots = new char[end - next + appended.length];
        int count = 0;
        int replaced = -1;
        for (int i = 0; i <= appended.length; i++) {
            boolean isFirstOfKey = i < appended.length && (i == 0 || compare(appended[i - 1], appended[i]) != 0);
            int before = i == appended.length ? end : isFirstOfKey ? ceiling(appended[i], next, end) : next;
            for (; next < before; next++) {
                slots[count++] = (char) (slot(next) | (next == replaced ? OLDER : 0));
            }
            if (i < appended.length) {
                slots[count++] = (char) (appended[i] | (isFirstOfKey ? 0 : OLDER));
                replaced = next < end && compare(entry(next), appended[i]) == 0 ? next : -1;
            }
        }
        return slots;
    }

    /**
     * Copies a key's last entry before this LSN into the array, or a longer one that it returns, and shows it there.
     * Operands come with all the earlier ones, and with what they apply to if that is here.
     */
    byte[] show(int at, long lsn, byte[] into, Entry entry) {
        byte[] copy = show(at, into, entry);
        if (isOperands(at)) {
            char[] all = live(Bounds.only(entry.key()), lsn);
            int merges = isOperands(all[all.length - 1]) ? all.length : all.length - 1;
            byte[] stored = Operands.stored(operandsOf(all, 0, merges));
            entry.viewValue(Kind.TAGGED.code(), stored, 0, stored.length);
            if (merges < all.length) {
                Entry older = new Entry();
                show(all[merges], Keys.LEAST, older);
                entry.layOver(older);
            }
        }
        return copy;
    }

    /** One payload for these entries of operands, which are newest first. */
    byte[] operandsOf(char[] offsets, int from, int to) {
        int length = 0;
        for (int i = from; i < to; i++) {
            length += valueLengthAt(offsets[i]) - Tag.BYTES;
        }
        byte[] payload = new byte[length];
        for (int i = from; i < to; i++) {
            int own = valueLengthAt(offsets[i]) - Tag.BYTES;
            length -= own;
            bytes.get(base + offsets[i] + HEADER + keyLengthAt(offsets[i]), payload, length, own);
        }
        return payload;
    }

    boolean isOperands(int at) {
        return (bytes.get(base + at + LENGTHS) & 3) == Kind.TAGGED.code()
                && Tag.isOperands(bytes.get(base + endOf(at) - 1));
    }

    /** Whether the {@linkplain #live live} entry at this index has the key of the one before it. */
    boolean isBeneath(char[] offsets, int index) {
        return isOperands(offsets[index - 1]) && compare(offsets[index - 1], offsets[index]) == 0;
    }

    /** The slot for an entry at this offset. */
    static char slotOf(int at, boolean isBeneath) {
        return (char) (at | (isBeneath ? OLDER : 0));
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
        return (bounds.low().length == 0 || compare(at, bounds.low()) >= 0) && (high == null || compare(at, high) < 0);
    }

    /** By key, and then newest first. */
    private char[] appended(Bounds bounds, long lsn) {
        char[] offsets = NONE;
        int count = 0;
        for (int at = sortedEnd; at < used && lsnAt(at) < lsn; at += sizeAt(at)) {
            if (isWithin(at, bounds)) {
                offsets = count < offsets.length ? offsets : Arrays.copyOf(offsets, 2 * count + 16);
                int low = 0;
                for (int high = count; low < high; ) {
                    int middle = (low + high) >>> 1;
                    if (compare(offsets[middle], at) < 0) {
                        low = middle + 1;
                    } else {
                        high = middle;
                    }
                }
                System.arraycopy(offsets, low, offsets, low + 1, count++ - low);
                offsets[low] = (char) at;
            }
        }
        return count == offsets.length ? offsets : Arrays.copyOf(offsets, count);
    }

    /** The index, in the table, of the first key at or above this one. */
    private int ceiling(byte[] key) {
        int low = 0;
        for (int high = sorted, step = 0; low < high; step++) {
            if (step % STEPS_A_TOUCH == 0) {
                touch(low, high);
            }
            int middle = (low + high) >>> 1;
            if (compare(entry(middle), key) < 0) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }

    /**
     * Loads the entries that a search's next three steps may come to. A large OPQ is seldom in the processor's cache,
     * and these misses overlap, where the search's own would come one after another.
     */
    private void touch(int low, int high) {
        int middle = (low + high) >>> 1;
        int left = (low + middle) >>> 1;
        int right = (middle + 1 + high) >>> 1;
        keep(firstByte(middle, high)
                + firstByte(left, high)
                + firstByte(right, high)
                + firstByte((low + left) >>> 1, high)
                + firstByte((left + 1 + middle) >>> 1, high)
                + firstByte((middle + 1 + right) >>> 1, high)
                + firstByte((right + 1 + high) >>> 1, high));
    }

    private void touchAppended() {
        int sum = 0;
        for (int at = sortedEnd, end = Math.min(used, sortedEnd + MOST_TOUCHED); at < end; at += LINE) {
            sum += bytes.get(base + at);
        }
        for (int at = 0; at < SLOT * sorted; at += LINE) {
            sum += bytes.get(table + at);
        }
        keep(sum);
    }

    private int firstByte(int index, int end) {
        return bytes.get(base + entry(Math.min(index, end - 1)) + HEADER - 1);
    }

    /** A harmless use that the compiler cannot rule out, so that it does not drop the loads. */
    private void keep(int sum) {
        if (sum == ~used) {
            Thread.onSpinWait();
        }
    }

    /** The same for an entry's key, between two indexes. */
    private int ceiling(int at, int from, int to) {
        int low = from;
        for (int high = to; low < high; ) {
            int middle = (low + high) >>> 1;
            if (compare(entry(middle), at) < 0) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }

    private int slot(int index) {
        return bytes.getChar(table + SLOT * index);
    }

    private int entry(int index) {
        return slot(index) & ~OLDER;
    }

    int keyLengthAt(int at) {
        return bytes.getInt(base + at + LENGTHS) >>> KEY_SHIFT;
    }

    private int valueLengthAt(int at) {
        int length = (bytes.getInt(base + at + LENGTHS) >>> 2) & REST_OF_PAGE;
        // Never negative, even where the bytes are being changed.
        return length < REST_OF_PAGE ? length : Math.max(0, used - at - HEADER - keyLengthAt(at));
    }

    private int compare(int at, byte[] key) {
        return Keys.compare(bytes, base + at + HEADER, keyLengthAt(at), key, 0, key.length);
    }

    private int compare(int at, int other) {
        return Keys.compare(bytes, base + at + HEADER, keyLengthAt(at), base + other + HEADER, keyLengthAt(other));
    }
}
