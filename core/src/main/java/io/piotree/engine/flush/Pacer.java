package io.piotree.engine.flush;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/**
 * Slows writers smoothly as the OPQ or the log fills, so that they seldom stall for a whole flush. The delay rises from
 * nothing to three times what a flush spends on a byte, so writers settle at the pace of the flushes.
 *
 * <p>No sleep is shorter than a tenth of a millisecond, so the delay cannot be spread over small writes. It is saved up
 * instead, until fewer than one write in a thousand pays it.
 */
final class Pacer {
    static final double SLOW_FROM = 0.85;
    private static final long SHORTEST_SLEEP = TimeUnit.MICROSECONDS.toNanos(100);
    private static final long LONGEST_SLEEP = TimeUnit.MILLISECONDS.toNanos(10);
    private static final int WRITES_A_SLEEP = 3000;

    // Written under the flush lock.
    private volatile double nanosPerByte;
    private final AtomicLong owedNanos = new AtomicLong();
    private final AtomicInteger writes = new AtomicInteger();

    void flushed(long bytes, long nanos) {
        double latest = (double) nanos / Math.max(1, bytes);
        nanosPerByte = nanosPerByte == 0 ? latest : 0.75 * nanosPerByte + 0.25 * latest;
    }

    /** Delays a caller that has written this many bytes, when the fuller of the two is this full, from 0 to 1. */
    void pace(long bytes, double fill) {
        if (fill > SLOW_FROM) {
            double share = 3 * Math.min(1, (fill - SLOW_FROM) / (1 - SLOW_FROM));
            long owed = owedNanos.addAndGet((long) (share * nanosPerByte * (double) bytes));
            long due = writes.incrementAndGet() >= WRITES_A_SLEEP ? SHORTEST_SLEEP : LONGEST_SLEEP;
            if (owed >= due && owedNanos.compareAndSet(owed, 0)) {
                writes.set(0);
                LockSupport.parkNanos(Math.min(owed, 2 * LONGEST_SLEEP));
            }
        }
    }
}
