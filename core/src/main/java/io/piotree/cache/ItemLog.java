package io.piotree.cache;

import static java.util.Objects.requireNonNull;

import io.piotree.io.Alignment;
import io.piotree.io.os.Pages;
import java.lang.invoke.VarHandle;
import java.util.Arrays;
import java.util.BitSet;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/**
 * A cache's items: the slabs that they are appended to, and the index of those that are live. It does what it is told,
 * and {@link SlabCache} decides what goes. Any thread may search; all else is under the cache's lock.
 */
final class ItemLog {
    /** A lane with so many slabs is likely to fill another. */
    private static final int BULK = 4;

    /** To give so little back, and fault it in again, would cost more than it could cache. */
    private static final int FEW_PAGES = 2 * Pages.SIZE;

    private final SlabPool pool;
    private final Index index;
    private final boolean lends;
    private final Map<Lane, SlabQueue> queues = new EnumMap<>(Lane.class);

    /** Slabs that the kernel has taken pages from, so that some entries of the index for them could not be found. */
    private final Set<CacheSlab> torn = new HashSet<>();

    private long[] liveByOwner = {};
    private long live;
    private long serials;

    /** Changes after the index has let go of a slab, and before that is written again. */
    private volatile int stamp;

    /** If it lends, the kernel may take the pages of each slab once that is full. */
    ItemLog(int slabBytes, int tables, boolean lends) {
        this.pool = new SlabPool(slabBytes);
        this.index = new Index(pool, tables);
        this.lends = lends;
        for (Lane lane : Lane.values()) {
            queues.put(lane, new SlabQueue());
        }
    }

    int stamp() {
        return stamp;
    }

    Index index() {
        return index;
    }

    SlabPool pool() {
        return pool;
    }

    SlabQueue queue(Lane lane) {
        return requireNonNull(queues.get(lane));
    }

    /** What the index and the slabs that are in use take. */
    long bytes() {
        long bytes = index.bytes();
        for (SlabQueue queue : queues.values()) {
            bytes += queue.resident;
        }
        return bytes;
    }

    /** The owner's part of the live bytes. It is rough once the kernel has taken some. */
    double shareOf(int owner) {
        return owner < liveByOwner.length && live > 0
                ? Math.max(0, Math.min(1, (double) liveByOwner[owner] / (double) live))
                : 0;
    }

    /** There must be no item with this key. */
    void add(Lane lane, int owner, long key, int check, int length, byte[][] parts) {
        long hash = Index.hash(owner, key);
        IndexTable table = index.withRoomFor(hash);
        if (table != null) {
            if (owner >= liveByOwner.length) {
                liveByOwner = Arrays.copyOf(liveByOwner, 2 * owner + 1);
            }
            int size = Item.sizeFor(length);
            long address = append(lane, size);
            requireNonNull(pool.itemAt(address)).write(owner, key, check, length, parts);
            table.add(hash, address, 0);
            liveByOwner[owner] += size;
            live += size;
        }
    }

    /** Returns whether there was such an item. */
    boolean remove(int owner, long key) {
        Index.Slot slot = index.slotOf(owner, key);
        if (slot == null) {
            return false;
        }
        CacheSlab slab = pool.slabAt(slot.address());
        if (torn.contains(slab)) {
            slot.remove();
            return true;
        }
        int length = slab.itemAt(CacheSlab.offsetOf(slot.address())).length();
        drop(slab, slot, owner, length > 0 ? Item.sizeFor(length) : slab.live / slab.items);
        if (slab.items == 0 && !slab.equals(queue(slab.lane).open)) {
            release(slab);
        }
        return true;
    }

    /** Drops those of the slab's items that match. */
    void removeIf(CacheSlab slab, Predicate<Item> unwanted) {
        forEachLive(slab, unwanted, (item, size, slot) -> drop(slab, slot, item.owner(), size));
        if (slab.items == 0) {
            close(slab);
            release(slab);
        }
    }

    /** Frees a slab. The items that are to be kept go to the end of its lane, with one use fewer. */
    void empty(CacheSlab slab, Survival survival) {
        close(slab);
        forEachLive(slab, item -> true, (item, size, slot) -> {
            if (survival.keeps(item, slot.isUsed())) {
                long address = append(slab.lane, size);
                Item copy = requireNonNull(pool.itemAt(address));
                copy.bytes().put(copy.at(), item.bytes(), item.at(), size);
                slot.move(address);
                kill(slab, size);
            } else {
                drop(slab, slot, item.owner(), size);
            }
        });
        release(slab);
    }

    /** Drops everything, and gives all the memory back. */
    void clear() {
        index.clear();
        for (SlabQueue queue : queues.values()) {
            queue.open = null;
            for (CacheSlab slab = queue.after(0); slab != null; slab = queue.after(0)) {
                slab.items = 0;
                release(slab);
            }
        }
        torn.forEach(pool::put);
        torn.clear();
        pool.trimTo(0);
        liveByOwner = new long[0];
        live = 0;
    }

    /** Sets room aside at the end of a lane, and returns its address. */
    private long append(Lane lane, int size) {
        SlabQueue queue = queue(lane);
        CacheSlab slab = queue.open;
        if (slab == null || !slab.hasRoomFor(size)) {
            if (slab != null) {
                close(slab);
            }
            // A huge page is lent whole or not at all, and where memory is full the kernel is slow to find one.
            slab = pool.take(size, !lends && queue.size() >= BULK);
            slab.lane = lane;
            slab.serial = ++serials;
            queue.add(slab);
        }
        long address = slab.addressOf(slab.used);
        slab.used += size;
        slab.items++;
        slab.live += size;
        setResident(slab, Math.max(slab.resident, Alignment.up(slab.used, Pages.SIZE)));
        return address;
    }

    /** Appends no more to it. */
    private void close(CacheSlab slab) {
        if (slab.equals(queue(slab.lane).open)) {
            queue(slab.lane).open = null;
            int end = Alignment.up(slab.used, Pages.SIZE);
            if (lends) {
                slab.memory.lend();
            } else if (slab.items > 0 && slab.resident - end > Math.max(end / 16, FEW_PAGES)) {
                slab.memory.giveBackFrom(end);
                setResident(slab, end);
            }
        }
    }

    private void setResident(CacheSlab slab, int bytes) {
        queue(slab.lane).resident += bytes - slab.resident;
        slab.resident = bytes;
    }

    private void drop(CacheSlab slab, Index.Slot slot, int owner, int size) {
        slot.remove();
        kill(slab, size);
        liveByOwner[owner] -= size;
        live -= size;
    }

    private void kill(CacheSlab slab, int bytes) {
        slab.items--;
        slab.live -= bytes;
        queue(slab.lane).dead += bytes;
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // Under the lock.
    private void release(CacheSlab slab) {
        queue(slab.lane).remove(slab);
        stamp++;
        VarHandle.storeStoreFence();
        if (slab.items == 0) {
            pool.put(slab);
        } else {
            torn.add(slab);
            // It takes a walk of the whole index, so several share one.
            if (torn.size() > queue(slab.lane).size() / 8) {
                releaseTorn();
            }
        }
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // Under the lock.
    private void releaseTorn() {
        BitSet numbers = new BitSet();
        torn.forEach(slab -> numbers.set(slab.number));
        index.removeIf(address -> numbers.get(CacheSlab.numberOf(address)));
        stamp++;
        VarHandle.storeStoreFence();
        torn.forEach(pool::put);
        torn.clear();
    }

    /** It stops at the first header that the kernel has taken. */
    private void forEachLive(CacheSlab slab, Predicate<Item> wanted, Visitor visitor) {
        for (int at = 0; at < slab.used && slab.items > 0; ) {
            Item item = slab.itemAt(at);
            int length = item.length();
            if (length == 0) {
                return;
            }
            Index.Slot slot = wanted.test(item) ? index.slotOf(item, slab.addressOf(at)) : null;
            if (slot != null) {
                visitor.visit(item, Item.sizeFor(length), slot);
            }
            at += Item.sizeFor(length);
        }
    }

    interface Survival {
        boolean keeps(Item item, boolean used);
    }

    private interface Visitor {
        void visit(Item item, int size, Index.Slot slot);
    }
}
