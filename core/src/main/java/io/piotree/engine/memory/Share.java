package io.piotree.engine.memory;

import io.piotree.storage.SpaceMap;
import java.io.Closeable;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.Lock;

/**
 * One store's part of a {@link Budget}: how far its OPQ may grow, and what its caches may hold. Safe across threads.
 */
public final class Share implements Closeable {
    /**
     * What a store holds and has lately asked for, in bytes.
     *
     * @param leaves cached segments and records
     * @param wanted written, or put into the cache
     */
    record Claim(Share share, double fixed, double internal, double leaves, double written, double wanted) {}

    /** A commit may walk them all while it holds writers off. */
    private static final long MAX_RECENT_WRITES = 4 << 20;

    /** Less is not worth a write and a sync. */
    private static final long MIN_KEPT_PAGES = 32 << 10;

    private final Budget budget;
    private final SpaceMap space;
    private final Caches caches;
    private final long largestQueue;
    private final AtomicLong newlyWritten = new AtomicLong();
    private final AtomicLong newlyCached = new AtomicLong();
    private volatile Runnable whenShrunk = () -> {};

    // All written under the budget's lock.
    private volatile long queueLimit;
    private double written;
    private double wanted;

    Share(Budget budget, long largestQueue, long usualRecordBytes, SpaceMap space) {
        this.budget = budget;
        this.space = space;
        this.largestQueue = largestQueue;
        this.caches = new Caches(usualRecordBytes, space);
    }

    public Caches caches() {
        return caches;
    }

    public long queueLimit() {
        return queueLimit;
    }

    /** Held for each flush, after the flush lock and before the write lock. */
    public Lock flushTurn() {
        return budget.flushTurn();
    }

    /** About what this store's filters take of the cache: all have a part, by their data. */
    public long filterBytes() {
        return (long) ((double) Budget.filterBytes(budget.bytes())
                * (double) heldBytes()
                / (double) Math.max(heldBytes(), budget.heldBytes()));
    }

    /** How much memory the keys that open transactions are checked against may take. */
    public long recentWritesLimit() {
        return Math.min(budget.bytes() / 16, MAX_RECENT_WRITES) / Math.max(1, budget.stores());
    }

    /** How much memory the OPQ's pages that only old readers have may take, before they are swapped out. */
    public long keptPagesLimit() {
        return Math.max(MIN_KEPT_PAGES, queueLimit / 8);
    }

    public Reservation reservation() {
        return new Reservation(budget, caches);
    }

    /** Its own buffers, and an even part of those that it shares. */
    public long bufferBytes() {
        return Budget.JOURNAL_BYTES + 2L * Budget.ioBytes(budget.bytes()) / Math.max(1, budget.stores());
    }

    long heldBytes() {
        return space.heldBytes();
    }

    /** Says how to have a store flush that has no writer to notice its lower limit. It must not wait. */
    public void whenShrunk(Runnable action) {
        whenShrunk = action;
    }

    public void afterWrite(long bytes) {
        if (budget.stores() > 1) {
            newlyWritten.addAndGet(bytes);
            budget.noteTraffic(bytes);
        }
    }

    public void afterRead() {
        long bytes = budget.stores() > 1 ? caches.nodes().takeAdmittedBytes() : 0;
        if (bytes > 0) {
            newlyCached.addAndGet(bytes);
            budget.noteTraffic(bytes);
        }
    }

    @Override
    public void close() {
        budget.leave(this);
    }

    // The rest are called with the budget's lock.

    Claim claim() {
        double writes = (double) newlyWritten.getAndSet(0);
        written += writes;
        wanted += writes + (double) newlyCached.getAndSet(0);
        double internal = (double) caches.nodes().internalBytes();
        return new Claim(
                this,
                (double) caches.fixedBytes(),
                internal,
                Math.max(0, (double) caches.bytes() - internal),
                written,
                wanted);
    }

    void allow(long queueBytes, long allowance) {
        long before = queueLimit;
        queueLimit = Math.min(largestQueue, queueBytes);
        caches.setAllowance(allowance);
        if (queueLimit < before) {
            whenShrunk.run();
        }
    }

    /** Keeps these fractions of the past. */
    void forget(double ofWritten, double ofWanted) {
        written *= ofWritten;
        wanted *= ofWanted;
    }
}
