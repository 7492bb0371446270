package io.piotree.cache;

import io.piotree.io.os.Slab;
import java.lang.invoke.VarHandle;
import java.util.Objects;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.DoubleSupplier;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Items by owner and key, off the heap. The oldest slab is evicted first, and those of its items that have been used
 * get another chance, for each of up to three uses. A slab that is mostly dead is cleaned before that. Safe across
 * threads.
 *
 * <p>A search takes no lock, and may miss if it races with a change. It takes the {@link #stamp}, finds the item and
 * reads it where it lies, and believes what it read only if the stamp is {@linkplain #isStill still} the same.
 */
public final class SlabCache {
    public static final int MAX_OWNERS = 1 << Item.OWNER_BITS;

    /** What it may hold, which may change at any time. Whoever lowers the capacity calls {@link #fit}. */
    public interface Limits {
        long capacity();

        /** The part of what the internal nodes leave that records may keep from the leaves. */
        default double recordShare() {
            return 0;
        }
    }

    private static final int SMALLEST_SLAB = 32 << 10;
    private static final int SPARED_WHOLE = 256 << 10;
    private static final int BYTES_A_TABLE = 32 << 20;
    private static final int TABLES_IN_SPARE_MEMORY = 32;

    private final Limits limits;
    private final boolean lent;
    private final int slabBytes;

    private final ReentrantLock lock = new ReentrantLock();
    // All written under lock.
    private final ItemLog log;
    private final Ghosts ghosts = new Ghosts();
    private volatile long bytes;
    private volatile long idleBytes;
    private volatile long bytesPut;
    private volatile boolean hasLost;
    private long lookedForLosses;

    private SlabCache(Limits limits, boolean lent, int slabBytes, int tables) {
        this.limits = limits;
        this.lent = lent;
        this.slabBytes = slabBytes;
        this.log = new ItemLog(slabBytes, tables, lent);
    }

    /** A cache whose capacity is never above the budget. */
    public static SlabCache within(long budget, Limits limits) {
        long slabBytes = Math.max(SMALLEST_SLAB, Math.min(Long.highestOneBit(budget / 128), Slab.HUGE));
        int tables = (int) Long.highestOneBit(Math.max(1, budget / BYTES_A_TABLE));
        return new SlabCache(limits, false, (int) slabBytes, tables);
    }

    /**
     * A cache that grows until the kernel starts to take its pages, or null where none can be lent. Any part of an item
     * may turn to zeros at any time, so a reader must copy it out and check the copy.
     */
    public static @Nullable SlabCache inSpareMemory(Limits limits) {
        return Slab.canLend() ? new SlabCache(limits, true, Slab.HUGE, TABLES_IN_SPARE_MEMORY) : null;
    }

    public int stamp() {
        return log.stamp();
    }

    public boolean isStill(int stamp) {
        VarHandle.acquireFence();
        return log.stamp() == stamp;
    }

    /** Finds an item, and marks it as used. Its first use since it was put in, or last spared, earns credit. */
    public @Nullable Item find(int owner, long key, Credit credit) {
        return log.index().find(owner, key, credit);
    }

    /** Finds an item, and leaves it as likely to be evicted as it was. */
    public @Nullable Item peek(int owner, long key) {
        return log.index().find(owner, key, null);
    }

    /** Replaces any item with this key. Its parts have at least a byte, and are not kept if they pass 127 KiB. */
    @SuppressWarnings("NonAtomicVolatileUpdate") // Under the lock.
    public void put(Lane lane, int owner, long key, int check, byte[]... parts) {
        change(() -> {
            int length = 0;
            for (byte[] part : parts) {
                length += part.length;
            }
            log.remove(owner, key);
            bytesPut += length;
            if (limits.capacity() > 0 && length <= Item.MAX_LENGTH) {
                log.add(lane, owner, key, check, length, parts);
                tidy(lane);
            }
        });
    }

    /** Notes that an item has had to be read from the disk. */
    public void missed(int owner, long key) {
        long hash = Index.hash(owner, key);
        if (ghosts.has(hash)) {
            change(() -> ghosts.missed(hash));
        }
    }

    /** Removes up to 64 keys, from this one on. Returns whether there was any. */
    public boolean remove(int owner, long key, int count) {
        Objects.checkIndex(count, Long.SIZE + 1);
        boolean[] any = {false};
        change(() -> {
            for (long left = log.index().candidates(owner, key, count); left != 0; left &= left - 1) {
                any[0] |= log.remove(owner, key + Long.numberOfTrailingZeros(left));
            }
        });
        return any[0];
    }

    /** Removes an owner's items in a lane that match. Others can use the cache between one slab and the next. */
    public void removeIf(Lane lane, int owner, Predicate<Item> unwanted) {
        // An item only ever moves to a later slab, so none is passed over.
        for (long[] serial = {0}; serial[0] >= 0; ) {
            change(() -> {
                CacheSlab slab = log.queue(lane).after(serial[0]);
                serial[0] = slab == null ? -1 : slab.serial;
                if (slab != null) {
                    log.removeIf(slab, item -> item.owner() == owner && unwanted.test(item));
                }
            });
        }
    }

    public void removeAll(int owner) {
        for (Lane lane : Lane.values()) {
            removeIf(lane, owner, item -> true);
        }
    }

    /** Drops everything, and gives all the memory back. */
    public void clear() {
        change(log::clear);
    }

    /** Evicts until it is within its capacity. */
    public void fit() {
        if (bytes + Math.max(0, idleBytes - slabBytes) > Math.max(0, limits.capacity())) {
            change(this::evict);
        }
    }

    /** Whether it has found that the kernel takes its pages. */
    public boolean hasLost() {
        return hasLost;
    }

    /** Whether an item of this length would displace nothing. */
    public boolean hasRoomFor(int length) {
        return bytes + slabBytes + length <= limits.capacity();
    }

    /** What the internal nodes leave of its capacity. It may be out of date. */
    public long roomBesideNodes() {
        return limits.capacity() - log.queue(Lane.NODES).resident;
    }

    /** Whether internal nodes leave it no room for anything else. It may be out of date. */
    public boolean isFullOfNodes() {
        return roomBesideNodes() < 2L * slabBytes;
    }

    /** The memory that it takes. In spare memory that includes what the kernel has taken and it has yet to notice. */
    public long bytes() {
        return bytes;
    }

    /** All that has been offered to it. */
    public long bytesPut() {
        return bytesPut;
    }

    /** The owner's part of {@link #bytes}. */
    public long bytesOf(int owner) {
        return (long) read(() -> (double) bytes * log.shareOf(owner));
    }

    /** The reads that one more byte would have saved, since it was made. */
    public double savedPerByte() {
        return read(ghosts::savedPerByte);
    }

    private double read(DoubleSupplier figure) {
        lock.lock();
        try {
            return figure.getAsDouble();
        } finally {
            lock.unlock();
        }
    }

    private void change(Runnable action) {
        lock.lock();
        try {
            action.run();
        } catch (OutOfMemoryError e) {
            // A cache is no reason for a call to fail. It gives up what it has, which may be half changed.
            log.clear();
        } finally {
            bytes = log.bytes();
            idleBytes = log.pool().warmBytes();
            lock.unlock();
        }
    }

    private void tidy(Lane lane) {
        if (!clean(lane, 3) && lent && Math.abs(log.bytes() - lookedForLosses) >= slabBytes) {
            dropLosses();
        }
        evict();
    }

    private void evict() {
        long most = limits.capacity();
        for (int round = 0; log.bytes() > most; round++) {
            Lane lane = victim(most);
            CacheSlab oldest = log.queue(lane).after(0);
            if (oldest == null) {
                log.clear();
                return;
            } else if (Stream.of(Lane.values()).noneMatch(each -> clean(each, 8))) {
                // However fast readers mark the items again, all but the first few evictions win some room.
                evict(oldest, (round + 1L) * slabBytes <= SPARED_WHOLE ? oldest.used : oldest.used / 4 * 3);
            }
        }
        // One slab is kept beyond the capacity, since each eviction needs one for the items that it spares.
        log.pool().trimTo(lent ? 2L * slabBytes : Math.min(most - log.bytes(), log.bytes() / 8) + slabBytes);
    }

    /** Internal nodes come first. Leaves' segments and filters go by age; records may have a share of the former's. */
    private Lane victim(long most) {
        long records = log.queue(Lane.RECORDS).resident;
        Lane leaves = olderOf(olderOf(Lane.SEGMENTS, Lane.RUNS), Lane.FILTERS);
        if (log.queue(leaves).size() == 0) {
            return records > 0 ? Lane.RECORDS : Lane.NODES;
        }
        long rest = most - log.queue(Lane.NODES).resident - log.queue(Lane.FILTERS).resident;
        return (double) records > (double) Math.max(0, rest) * limits.recordShare() ? Lane.RECORDS : leaves;
    }

    private Lane olderOf(Lane a, Lane b) {
        return log.queue(b).oldest() < log.queue(a).oldest() ? b : a;
    }

    private void evict(CacheSlab slab, int mostSpared) {
        int[] left = {mostSpared};
        log.empty(slab, (item, used) -> {
            if (used && item.size() <= left[0]) {
                left[0] -= item.size();
                return true;
            }
            ghosts.evicted(Index.hash(item.owner(), item.key()), item.size());
            return false;
        });
    }

    /** Packs the live items of one slab, if more than half a slab and this part of the lane is dead. */
    private boolean clean(Lane lane, int part) {
        SlabQueue queue = log.queue(lane);
        CacheSlab slab = queue.dead > Math.max(queue.resident / part, slabBytes / 2) ? queue.dirtiest() : null;
        if (slab == null || slab.dead() < slab.used / part) {
            return false;
        }
        log.empty(slab, (item, used) -> true);
        return true;
    }

    /** For each slab that it grows by, it looks at more than one. So it stops growing once the kernel takes as many. */
    private void dropLosses() {
        for (Lane lane : Lane.values()) {
            SlabQueue queue = log.queue(lane);
            for (int i = 0; i < 2 && queue.size() > 1; i++) {
                CacheSlab slab = queue.nextInRound();
                if (!slab.equals(queue.open) && slab.memory.residentBytes() < slab.used / 4 * 3) {
                    hasLost = true;
                    log.empty(slab, (item, used) -> used);
                }
            }
        }
        lookedForLosses = log.bytes();
    }
}
