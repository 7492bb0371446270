package io.piotree.cache;

import io.piotree.io.os.Pages;
import io.piotree.io.os.Slab;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.util.function.LongPredicate;

/**
 * A hash table off the heap, with linear probing. A slot holds 24 bits of an item's hash and its 40-bit address, and
 * after all the slots comes a byte for each, which counts the uses of its item, up to a few.
 *
 * <p>One thread changes it while any others search it. They may miss an entry that is being moved, or mark another.
 */
final class IndexTable {
    /** So a popular item outlasts a few rounds of eviction, and its readers soon stop writing here. */
    static final int MOST_USES = 3;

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

    int uses(int slot) {
        return bytes.get(slots * Long.BYTES + slot);
    }

    void setUses(int slot, int uses) {
        bytes.put(slots * Long.BYTES + slot, (byte) uses);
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
    void add(long hash, long address, int uses) {
        int slot = home(hash);
        while (entry(slot) != 0) {
            slot = after(slot);
        }
        set(slot, (hash & ~ADDRESS) | address, uses);
        count++;
    }

    /** It costs the item one of its uses. */
    void move(int slot, long address) {
        set(slot, (entry(slot) & ~ADDRESS) | address, Math.max(0, uses(slot) - 1));
    }

    /** Closes the gap, so that no search stops short at it. */
    void remove(int slot) {
        int gap = slot;
        for (int next = after(gap); entry(next) != 0; next = after(next)) {
            if (Math.floorMod(next - home(entry(next)), slots) >= Math.floorMod(next - gap, slots)) {
                set(gap, entry(next), uses(next));
                gap = next;
            }
        }
        set(gap, 0, 0);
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
                copy.add(entry(slot), addressOf(entry(slot)), uses(slot));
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

    private void set(int slot, long entry, int uses) {
        // The item's bytes come before its address.
        VarHandle.releaseFence();
        bytes.putLong(slot * Long.BYTES, entry);
        setUses(slot, uses);
    }
}
