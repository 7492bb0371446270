package io.piotree.engine.memory;

import static io.piotree.engine.memory.Portions.JOURNAL_BYTES;
import static io.piotree.engine.memory.Portions.ioBytes;
import static io.piotree.engine.memory.Portions.queueBytes;
import static io.piotree.engine.memory.Portions.sharedBytes;

import io.piotree.cache.SlabCache;
import io.piotree.storage.BufferPool;
import io.piotree.storage.Counters;
import io.piotree.storage.SpaceMap;
import io.piotree.tree.node.NodeCache;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The memory of one or more stores. They have one I/O buffer and one cache between them, and take turns at one flush's
 * working memory. The OPQs' part is divided again after every little writing, by who has lately written, and the cache
 * has all that is left. Safe across threads.
 */
public final class Budget {

    /** The part of the OPQs' memory that is divided evenly, so that a quiet store can wake. */
    private static final double EVEN = 0.25;

    /** The balance is struck each time that so much has been read or written, or half the budget if that is less. */
    private static final long LONGEST_PERIOD = 64 << 20;

    private final long bytes;
    private final WorkingMemory working;
    private final Lock flushTurn = new ReentrantLock(true);
    private final SlabCache cache;
    private final boolean usesSpare;
    private final Balance balance = new Balance();

    private final AtomicLong updates = new AtomicLong();
    private final AtomicLong written = new AtomicLong();
    private final Claims claims;

    private volatile long heldBytes;

    private final ReentrantLock lock = new ReentrantLock();
    // All written under lock.
    private final List<Share> shares = new CopyOnWriteArrayList<>();
    private final BitSet owners = new BitSet();
    private volatile @Nullable SlabCache spare;
    private volatile long balanceAt;
    private volatile long giveBackAt;
    private double savedByCache;

    /** With {@code spare}, the machine's spare memory caches more, where it can. */
    public Budget(long bytes, boolean spare) {
        this.bytes = bytes;
        this.cache = SlabCache.within(bytes, new CacheLimits());
        this.claims = new Claims(cache::fit);
        this.working = new WorkingMemory(ioBytes(bytes), cache::fit);
        this.usesSpare = spare;
    }

    public long bytes() {
        return bytes;
    }

    /** What the open stores hold now, with all the buffers. */
    public long usedBytes() {
        long used = 0;
        for (Share share : shares) {
            used += share.bufferBytes()
                    + share.caches().fixedBytes()
                    + share.caches().bytes();
        }
        return used;
    }

    public BufferPool buffers(int tearUnit) {
        return working.pool(tearUnit);
    }

    /** The OPQ of a store that {@code follows} the load gives way to the cache when that would save more. */
    public Share join(long largestQueue, boolean follows, SpaceMap space, Counters counters) {
        lock.lock();
        try {
            checkRoomForStore();
            if (usesSpare && spare == null) {
                // Not before a store has loaded the native code.
                spare = SlabCache.inSpareMemory(() -> shares.isEmpty() ? 0 : Long.MAX_VALUE);
            }
            int owner = owners.nextClearBit(0);
            Caches caches = new Caches(
                    this, new NodeCache(cache, spare, owner, this::heldBytes), new RecordCache(cache, owner), space);
            Share share = new Share(this, owner, caches, largestQueue, follows, space, counters);
            owners.set(owner);
            shares.add(share);
            divide();
            return share;
        } finally {
            lock.unlock();
        }
    }

    private void checkRoomForStore() {
        long most = Math.min(bytes / Portions.LEAST_SHARE, SlabCache.MAX_OWNERS);
        if (shares.size() >= most) {
            throw new IllegalStateException("a memory budget of " + bytes + " bytes serves at most " + most
                    + " open stores, one for each " + Portions.LEAST_SHARE + " bytes");
        }
    }

    void leave(Share share) {
        if (!shares.contains(share)) {
            return;
        }
        locked(() -> {
            shares.remove(share);
            if (shares.isEmpty()) {
                Stream.of(cache, spare).filter(Objects::nonNull).forEach(SlabCache::clear);
            }
        });
        // It takes a walk of the caches, for which no other store should wait.
        share.caches().close();
        locked(() -> {
            owners.clear(share.owner());
            divide();
        });
    }

    Lock flushTurn() {
        return flushTurn;
    }

    int stores() {
        return shares.size();
    }

    /** The data of all its stores, as of the last flush. */
    long heldBytes() {
        return heldBytes;
    }

    Claims claims() {
        return claims;
    }

    /** A store has new roots. */
    void afterUpdate() {
        updates.incrementAndGet();
        countHeldBytes();
    }

    private void countHeldBytes() {
        heldBytes = shares.stream().mapToLong(Share::heldBytes).sum();
    }

    /** Whether it has room for records beside all the segments. They spare a lookup most of the processor's misses. */
    boolean hasRoomForRecords() {
        return 2 * heldBytes < bytes && cache.hasRoomFor((int) Math.min(heldBytes / 4, 1 << 30));
    }

    /** Whether the data is so large that few of its segments can be cached. */
    boolean isFarTooSmall() {
        SlabCache lent = spare;
        return heldBytes > 2 * (bytes + (lent == null ? 0 : lent.bytes()));
    }

    /** The buffers that its stores share. */
    long bufferBytes() {
        return working.bytes();
    }

    /** What the OPQs and the reservations could yet take, if the cache gave up all. It is negative if they are over. */
    long unfixedBytes() {
        return sharedBytes(bytes, stores()) - claims.heldBytes();
    }

    void beforeUpdate() {
        working.beforeUpdate();
    }

    /** One of several stores has queued this much more. */
    void afterSharedWrite(long more) {
        if (written.addAndGet(more) >= bytes / 128 && lock.tryLock()) {
            try {
                written.set(0);
                divide();
            } finally {
                lock.unlock();
            }
        }
    }

    /** Strikes the balance, if that is due. The caller holds no lock. */
    void afterUse() {
        // So taking the memory back costs little beside the reads that it has been filled by.
        if (cache.bytesPut() >= giveBackAt && lock.tryLock()) {
            try {
                giveBackAt = cache.bytesPut() + ioBytes(bytes) / 2;
                if (!cache.hasRoomFor(2 * ioBytes(bytes))) {
                    working.giveBackUnused(
                            shares.stream().mapToLong(Share::flushRequests).sum());
                }
            } finally {
                lock.unlock();
            }
        }
        if (traffic() >= balanceAt && lock.tryLock()) {
            try {
                balanceAt = traffic() + Math.min(bytes / 2, LONGEST_PERIOD);
                claims.relax();
                double before = savedByCache;
                savedByCache = cache.savedPerByte();
                long flushRequests =
                        shares.stream().mapToLong(Share::takeFlushRequests).sum();
                balance.weigh(flushRequests, savedByCache - before, queueBytes(bytes, stores()));
                divide();
            } finally {
                lock.unlock();
            }
        }
    }

    private void locked(Runnable action) {
        lock.lock();
        try {
            action.run();
        } finally {
            lock.unlock();
        }
    }

    /** About how much has been read and written. */
    private long traffic() {
        return cache.bytesPut() + updates.get() * ioBytes(bytes) / 2;
    }

    private void divide() {
        countHeldBytes();
        double queues = (double) queueBytes(bytes, stores());
        double all = shares.stream().mapToDouble(Share::takeWrites).sum();
        for (Share share : shares) {
            double portion = all == 0 ? 1.0 / stores() : EVEN / stores() + (1 - EVEN) * share.written() / all;
            share.allow(stores() == 1 ? Long.MAX_VALUE : (long) (queues * portion), balance.queue());
            // Writes are remembered for about one filling of the OPQs.
            share.forget(all <= queues ? 1 : queues / all);
        }
        cache.fit();
    }

    private final class CacheLimits implements SlabCache.Limits {
        @Override
        public long capacity() {
            return shares.isEmpty() ? 0 : bytes - bufferBytes() - (long) stores() * JOURNAL_BYTES - claims.bytes();
        }

        @Override
        public double recordShare() {
            return isFarTooSmall() ? 2.0 / 3 : 0;
        }
    }
}
