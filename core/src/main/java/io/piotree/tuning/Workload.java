package io.piotree.tuning;

import io.piotree.recovery.Operation;

/**
 * What a store is tuned for: uniformly random puts and gets.
 *
 * @param insertRatio the paper's Ri: the share of operations that are puts
 * @param entryBytes a key and its value together, on average
 */
public record Workload(double insertRatio, long entries, int entryBytes) {
    public Workload {
        if (!(insertRatio >= 0 && insertRatio <= 1)) {
            throw new IllegalArgumentException("the insert ratio must be from 0 to 1, not " + insertRatio);
        }
        if (entries < 1) {
            throw new IllegalArgumentException("the expected entries must be at least 1, not " + entries);
        }
        if (entryBytes < 1 || entryBytes > Operation.MAX_INLINE_VALUE) {
            throw new IllegalArgumentException("an entry's size must be from 1 to " + Operation.MAX_INLINE_VALUE
                    + " bytes, not " + entryBytes + ": larger values lie outside the leaves, and are not modelled");
        }
    }

    /** The size of all keys and values, or the largest long. */
    public long bytes() {
        return (long) ((double) entries * entryBytes);
    }
}
