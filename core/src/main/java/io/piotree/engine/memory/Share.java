package io.piotree.engine.memory;

import io.piotree.storage.Counter;
import io.piotree.storage.Counters;
import io.piotree.storage.SpaceMap;
import java.io.Closeable;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.Lock;

/** One store's part of a {@link Budget}: how far its OPQ may grow, and its caches. Safe across threads. */
public final class Share implements Closeable {
    /** A commit may walk them all while it holds writers off. */
    private static final long MAX_RECENT_WRITES = 4 << 20;

    /** Less is not worth a write and a sync. */
    private static final long MIN_KEPT_PAGES = 32 << 10;

    /** Full enough for flushes to go on, and not so full that writers are slowed. */
    private static final double EASED_FILL = 0.8;

    /** To write so much takes about as long as a small request. */
    private static final int BYTES_A_REQUEST = 16 << 10;

    private final Budget budget;
    private final int owner;
    private final Caches caches;
    private final long largestQueue;
    private final boolean follows;
    private final SpaceMap space;
    private final Counters counters;
    private final AtomicLong newlyWritten = new AtomicLong();
    private volatile Runnable whenShrunk = () -> {};

    /** The OPQ's own slabs that it is not using. */
    private volatile long idleQueue;

    /** What it may have until flushes have brought it down to its balanced size. So no writer waits for several. */
    private volatile long easedQueue;

    // All written under the budget's lock.
    private volatile long allowedQueue;
    private volatile long balancedQueue;
    private double written;
    private long requestsTaken;

    Share(
            Budget budget,
            int owner,
            Caches caches,
            long largestQueue,
            boolean follows,
            SpaceMap space,
            Counters counters) {
        this.budget = budget;
        this.owner = owner;
        this.caches = caches;
        this.largestQueue = largestQueue;
        this.follows = follows;
        this.space = space;
        this.counters = counters;
    }

    public Caches caches() {
        return caches;
    }

    /**
     * What it has been allowed, as far as that is free: a neighbour may have yet to flush, or readers may hold it. With
     * less than a quarter, every few writes would be a flush.
     */
    public long queueLimit() {
        long allowed = allowed();
        return Math.min(allowed, Math.max(allowed / 4, caches.queueBytes() + idleQueue + budget.unfixedBytes()));
    }

    /** Call with the store's write lock. */
    public void setQueueBytes(long bytes, long idle) {
        idleQueue = idle;
        caches.setQueueBytes(bytes);
        ease(easedQueue);
    }

    private long allowed() {
        return Math.min(allowedQueue, Math.max(balancedQueue, easedQueue));
    }

    private void ease(long most) {
        easedQueue = Math.min(most, (long) ((double) caches.queueBytes() / EASED_FILL));
    }

    /** The most that one write may bring to the OPQ. An empty one takes that even if it is over its limit. */
    public long largestWrite() {
        return budget.stores() == 1 ? Long.MAX_VALUE : Math.max(queueLimit(), budget.unfixedBytes() / 2);
    }

    /** Held for each flush, after the flush lock and before the write lock. */
    public Lock flushTurn() {
        return budget.flushTurn();
    }

    /** How much memory the keys that open transactions are checked against may take. */
    public long recentWritesLimit() {
        return Math.min(budget.bytes() / 16, MAX_RECENT_WRITES) / Math.max(1, budget.stores());
    }

    /** How much memory the OPQ's pages that only old readers have may take, before they are swapped out. */
    public long keptPagesLimit() {
        return Math.max(MIN_KEPT_PAGES, allowed() / 8);
    }

    public Reservation reservation() {
        return new Reservation(budget, caches);
    }

    public CursorMemory forCursor() {
        return new CursorMemory(budget, caches);
    }

    /** Its own buffers, and an even part of those that it shares. */
    public long bufferBytes() {
        return Portions.JOURNAL_BYTES + budget.bufferBytes() / Math.max(1, budget.stores());
    }

    /** Its number in the budget's caches. */
    int owner() {
        return owner;
    }

    long heldBytes() {
        return space.heldBytes();
    }

    /** Says how to have a store flush that has no writer to notice its lower limit. It must not wait. */
    public void whenShrunk(Runnable action) {
        whenShrunk = action;
    }

    /** Takes back a flush's working memory, if the cache has it. */
    public void beforeUpdate() {
        budget.beforeUpdate();
    }

    /** The store has been opened, or has new roots. */
    public void afterUpdate() {
        budget.afterUpdate();
    }

    public void afterWrite(long bytes) {
        if (budget.stores() > 1) {
            newlyWritten.addAndGet(bytes);
            budget.afterSharedWrite(bytes);
        }
        budget.afterUse();
    }

    public void afterRead() {
        budget.afterUse();
    }

    @Override
    public void close() {
        budget.leave(this);
    }

    // The rest are called with the budget's lock.

    /** Returns how much it has lately written. */
    double takeWrites() {
        written += (double) newlyWritten.getAndSet(0);
        return written;
    }

    double written() {
        return written;
    }

    /** Keeps this fraction of the past. */
    void forget(double ofWritten) {
        written *= ofWritten;
    }

    /** The reads and writes of its flushes. A long write counts as several. */
    long flushRequests() {
        long writes = counters.get(Counter.WRITES) + counters.get(Counter.BYTES_WRITTEN) / BYTES_A_REQUEST;
        return counters.get(Counter.FLUSH_READS) + writes;
    }

    /** The same, since the last call. */
    long takeFlushRequests() {
        long requests = flushRequests() - requestsTaken;
        requestsTaken += requests;
        return requests;
    }

    /** If it follows the load, it has only the {@code balanced} part of that. */
    void allow(long queueBytes, double balanced) {
        long before = allowed();
        ease(before);
        allowedQueue = Math.min(largestQueue, queueBytes);
        balancedQueue = (long) ((double) allowedQueue * (follows ? balanced : 1));
        if (allowed() < before) {
            whenShrunk.run();
        }
    }
}
