package io.piotree.engine.memory;

/**
 * Moves a budget's memory to where a byte has lately saved most requests to the disk. The cache has whatever the others
 * leave, so each of them is weighed against it. It changes under the budget's lock.
 */
final class Balance {
    /**
     * What some stores have spent since they were last asked.
     *
     * @param flushRequests the reads and writes of their flushes
     * @param vainPerKey their reads of segments that lacked the key, over how many keys they have
     */
    record Costs(long flushRequests, double vainPerKey) {
        static final Costs NONE = new Costs(0, 0);

        Costs plus(Costs other) {
            return new Costs(flushRequests + other.flushRequests, vainPerKey + other.vainPerKey);
        }
    }

    /** Each bit a key lets through 0.62 as many absent keys, so a byte a key saves 8 ln(1 / 0.62) of their reads. */
    private static final double SAVED_BY_A_FILTER_BYTE = 3.8;

    /** The estimates are rough, so memory moves only for a gain of this factor. */
    private static final double MARGIN = 2;

    private static final double STEP = 1.0 / 8;

    // Each as a part of the most that it may have.
    private static final double LEAST_QUEUE = 1.0 / 4;
    /** Filters are sized when their leaves are written, so some must be there before any lookup shows their worth. */
    private static final double LEAST_FILTERS = 1.0 / 2;

    private volatile double queue = 1;
    private volatile double filters = LEAST_FILTERS;
    private volatile boolean flushing = true;

    /** How much of the most that the OPQs may have they should have now. */
    double queue() {
        return queue;
    }

    /** The same for the filters. */
    double filters() {
        return filters;
    }

    /** Whether a flush's working memory is set aside. If not, the cache has it. */
    boolean isFlushing() {
        return flushing;
    }

    void startFlushing() {
        flushing = true;
    }

    /**
     * @param savedByCache the reads that one more byte of cache would have saved, in the same time as the costs
     * @param queueBytes the most that the OPQs may have
     */
    void weigh(Costs costs, double savedByCache, long queueBytes) {
        // A sweep's cost is for the leaves that it visits, whatever it brings them. So it is inverse to the OPQ's size.
        double savedByQueue = (double) costs.flushRequests() / (queue * (double) queueBytes);
        double savedByFilters = SAVED_BY_A_FILTER_BYTE * costs.vainPerKey();
        queue = moved(queue, savedByQueue, savedByCache, LEAST_QUEUE);
        filters = moved(filters, savedByFilters, savedByCache, LEAST_FILTERS);
        flushing &= costs.flushRequests() > 0 || savedByCache == 0;
    }

    private static double moved(double part, double saved, double savedByCache, double least) {
        if (saved > MARGIN * savedByCache) {
            return Math.min(1, part + 2 * STEP);
        }
        return savedByCache > MARGIN * saved ? Math.max(least, part - STEP) : part;
    }
}
