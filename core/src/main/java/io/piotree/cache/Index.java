package io.piotree.cache;

import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Finds items by owner and key. It is many tables, so that resizing one takes little time. Any thread may
 * {@link #find}; all else is under the cache's lock.
 */
final class Index {
    private final SlabPool slabs;
    private final AtomicReferenceArray<@Nullable IndexTable> tables;
    private long bytes;

    /** The number of tables is a power of two. */
    Index(SlabPool slabs, int tables) {
        this.slabs = slabs;
        this.tables = new AtomicReferenceArray<>(tables);
    }

    static long hash(int owner, long key) {
        long product = (key + ((long) owner << 48)) * 0x9e3779b97f4a7c15L;
        product = (product ^ (product >>> 32)) * 0xbf58476d1ce4e5b9L;
        return product ^ (product >>> 32);
    }

    long bytes() {
        return bytes;
    }

    /** Marks the item as used, unless there is no credit for that to earn. */
    @Nullable
    Item find(int owner, long key, @Nullable Credit credit) {
        long hash = hash(owner, key);
        IndexTable table = tableOf(hash);
        if (table == null) {
            return null;
        }
        long entry;
        for (int slot = table.home(hash); (entry = table.entry(slot)) != 0; slot = table.after(slot)) {
            Item item = itemOf(entry, hash);
            if (item != null && item.is(owner, key)) {
                int uses = table.uses(slot);
                if (credit != null && uses < IndexTable.MOST_USES) {
                    table.setUses(slot, uses + 1);
                    if (uses == 0) {
                        credit.earn();
                    }
                }
                return item;
            }
        }
        return null;
    }

    /**
     * Which of up to 64 keys, from this one on, may have an item: a bit for each. It does not branch on what it loads,
     * so its misses of the processor's cache overlap.
     */
    long candidates(int owner, long key, int count) {
        long bits = 0;
        for (int i = 0; i < count; i++) {
            long hash = hash(owner, key + i);
            IndexTable table = tableOf(hash);
            long entry = table == null ? 0 : table.entry(table.home(hash));
            bits |= (entry | -entry) >>> (Long.SIZE - 1) << i;
        }
        return bits;
    }

    /** The slot of the item with this key, or null. One whose header the kernel has taken may have had any key. */
    @Nullable
    Slot slotOf(int owner, long key) {
        long hash = hash(owner, key);
        IndexTable table = tableOf(hash);
        if (table != null) {
            for (int slot = table.home(hash); table.entry(slot) != 0; slot = table.after(slot)) {
                Item item = itemOf(table.entry(slot), hash);
                if (item != null && (item.is(owner, key) || item.length() == 0)) {
                    return new Slot(table, slot);
                }
            }
        }
        return null;
    }

    /** The slot that refers to the item at this address, or null if it is dead. */
    @Nullable
    Slot slotOf(Item item, long address) {
        long hash = hash(item.owner(), item.key());
        IndexTable table = tableOf(hash);
        int slot = table == null ? -1 : table.slotOf(hash, address);
        return table == null || slot < 0 ? null : new Slot(table, slot);
    }

    /** The table that takes this hash, which has room for it; or null if it can grow no more. */
    @Nullable
    IndexTable withRoomFor(long hash) {
        int which = (int) hash & (tables.length() - 1);
        IndexTable table = tables.get(which);
        if (table == null || table.needsResizing()) {
            table = table == null ? new IndexTable(0) : table.resized();
            replace(which, table);
        }
        return table.isFull() ? null : table;
    }

    void removeIf(LongPredicate address) {
        for (int which = 0; which < tables.length(); which++) {
            IndexTable table = tables.get(which);
            if (table != null) {
                table.removeIf(address);
            }
        }
    }

    void clear() {
        for (int which = 0; which < tables.length(); which++) {
            replace(which, null);
        }
    }

    private void replace(int which, @Nullable IndexTable table) {
        IndexTable old = tables.getAndSet(which, table);
        bytes += table == null ? 0 : table.bytes();
        if (old != null) {
            bytes -= old.bytes();
            old.giveBack();
        }
    }

    private @Nullable Item itemOf(long entry, long hash) {
        return IndexTable.isOf(entry, hash) ? slabs.itemAt(IndexTable.addressOf(entry)) : null;
    }

    private @Nullable IndexTable tableOf(long hash) {
        return tables.get((int) hash & (tables.length() - 1));
    }

    /** Valid until the index next changes. */
    record Slot(IndexTable table, int number) {
        long address() {
            return IndexTable.addressOf(table.entry(number));
        }

        boolean isUsed() {
            return table.uses(number) > 0;
        }

        void move(long address) {
            table.move(number, address);
        }

        void remove() {
            table.remove(number);
        }
    }
}
