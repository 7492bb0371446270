package io.piotree.cache;

import io.piotree.io.os.Pages;
import io.piotree.io.os.Slab;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.util.function.LongPredicate;

/**
 * A hash table off the heap, with linear probing. A slot holds 24 bits of an item's hash and its 40-bit address, and
 * after all the slots comes a byte for each, which says whether the item has been used.
 *
 * <p>One thread changes it while any others search it. They may miss an entry that is being moved, or mark another.
 */
final class IndexTable {
    private static final int ADDRESS_BITS = 40;
    private static final long ADDRESS = (1L << ADDRESS_BITS) - 1;
    private static final int TAG_BITS = Long.SIZE - ADDRESS_BITS;
    private static final int SLOT_BYTES = Long.BYTES + 1;
    private static final int MOST_SLOTS = 1 << TAG_BITS;

    private final Slab slab;
    private final ByteBuffer bytes;
    private final int slots;
    private int count;

    /** Half full once it has so many entries. */
    IndexTable(int entries) {
        slab = new Slab(Math.min(2 * entries + 1, MOST_SLOTS) * SLOT_BYTES);
        bytes = slab.bytes();
        slots = slab.length() / SLOT_BYTES;
    }

    static boolean isOf(long entry, long hash) {
        return (entry ^ hash) >>> ADDRESS_BITS == 0;
    }

    static long addressOf(long entry) {
        return entry & ADDRESS;
    }

    /** Where the search for a hash, or for an entry, starts. */
    int home(long hash) {
        return (int) (((hash >>> ADDRESS_BITS) * slots) >>> TAG_BITS);
    }

    int after(int slot) {
        return slot + 1 == slots ? 0 : slot + 1;
    }

    /** 0 if the slot is empty. */
    long entry(int slot) {
        return bytes.getLong(slot * Long.BYTES);
    }

    boolean isUsed(int slot) {
        return bytes.get(slots * Long.BYTES + slot) != 0;
    }

    void setUsed(int slot, boolean used) {
        bytes.put(slots * Long.BYTES + slot, (byte) (used ? 1 : 0));
    }

    /** The slot that has this address, or -1. */
    int slotOf(long hash, long address) {
        for (int slot = home(hash); entry(slot) != 0; slot = after(slot)) {
            if (addressOf(entry(slot)) == address) {
                return slot;
            }
        }
        return -1;
    }

    /** The table must not be {@linkplain #isFull full}. */
    void add(long hash, long address, boolean used) {
        int slot = home(hash);
        while (entry(slot) != 0) {
            slot = after(slot);
        }
        set(slot, (hash & ~ADDRESS) | address, used);
        count++;
    }

    /** The item starts again as unused. */
    void move(int slot, long address) {
        set(slot, (entry(slot) & ~ADDRESS) | address, false);
    }

    /** Closes the gap, so that no search stops short at it. */
    void remove(int slot) {
        int gap = slot;
        for (int next = after(gap); entry(next) != 0; next = after(next)) {
            if (Math.floorMod(next - home(entry(next)), slots) >= Math.floorMod(next - gap, slots)) {
                set(gap, entry(next), isUsed(next));
                gap = next;
            }
        }
        set(gap, 0, false);
        count--;
    }

    void removeIf(LongPredicate address) {
        for (int slot = 0; slot < slots; slot++) {
            while (entry(slot) != 0 && address.test(addressOf(entry(slot)))) {
                remove(slot);
            }
        }
    }

    boolean isFull() {
        return count >= slots - slots / 4;
    }

    boolean needsResizing() {
        return isFull() ? slots < MOST_SLOTS : count < slots / 8 && slab.length() > Pages.SIZE;
    }

    /** A copy that is about half full. */
    IndexTable resized() {
        IndexTable copy = new IndexTable(count);
        for (int slot = 0; slot < slots; slot++) {
            if (entry(slot) != 0) {
                copy.add(entry(slot), addressOf(entry(slot)), isUsed(slot));
            }
        }
        return copy;
    }

    int bytes() {
        return slab.length();
    }

    /** A search that is under way finds nothing more. */
    void giveBack() {
        slab.giveBack();
    }

    private void set(int slot, long entry, boolean used) {
        // The item's bytes come before its address.
        VarHandle.releaseFence();
        bytes.putLong(slot * Long.BYTES, entry);
        setUsed(slot, used);
    }
}
