package io.piotree.engine.memory;

/**
 * Moves a budget's memory between the OPQs and the cache, to where a byte has lately saved most requests to the disk.
 * It changes under the budget's lock.
 */
final class Balance {
    /** The estimates are rough, so memory moves only for a gain of this factor. */
    private static final double MARGIN = 2;

    // Each as a part of the most that the OPQs may have.
    private static final double STEP = 1.0 / 8;
    private static final double LEAST_QUEUE = 1.0 / 8;

    private volatile double queue = 1;

    /** How much of the most that the OPQs may have they should have now. */
    double queue() {
        return queue;
    }

    /**
     * Strikes the balance.
     *
     * @param flushRequests the reads and writes of the flushes since the last time
     * @param savedByCache the reads that one more byte of cache would have saved meanwhile
     * @param queueBytes the most that the OPQs may have
     */
    void weigh(long flushRequests, double savedByCache, long queueBytes) {
        // A sweep's cost is for the nodes that it visits, whatever it brings them. So it is inverse to the OPQ's size.
        double savedByQueue = (double) flushRequests / (queue * (double) queueBytes);
        double part = queue;
        if (savedByQueue > MARGIN * savedByCache) {
            queue = Math.min(1, part + 2 * STEP);
        } else if (savedByCache > MARGIN * savedByQueue) {
            queue = Math.max(LEAST_QUEUE, part - STEP);
        }
    }
}
