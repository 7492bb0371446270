package io.piotree.engine.memory;

/** How a budget of so many bytes is cut up, before the load moves any of it. */
public final class Portions {
    /** Each store's logs and checkpoints have buffers of their own. */
    static final int JOURNAL_BYTES = 80 << 10;

    /** The least that a store needs of a budget that it shares. */
    static final int LEAST_SHARE = 384 << 10;

    private Portions() {}

    /** The aligned buffer for data files; and as much again for a flush. */
    public static int ioBytes(long budget) {
        return (int) Math.max(128 << 10, Math.min(budget / 8, 4 << 20));
    }

    /** What the OPQs, the space maps and the caches of so many stores have. */
    public static long sharedBytes(long budget, int stores) {
        return budget - 2L * ioBytes(budget) - (long) stores * JOURNAL_BYTES;
    }

    /** As much as leaves the caches a quarter of the budget, which the internal nodes can need; and at least half. */
    public static long queueBytes(long budget, int stores) {
        long others = (stores - 1L) * JOURNAL_BYTES;
        return Math.max(budget / 2, sharedBytes(budget, 1) - budget / 4) - others / 2;
    }
}
