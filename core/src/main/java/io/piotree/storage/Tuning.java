package io.piotree.storage;

/**
 * What self-tuning chose when a store was made.
 *
 * @param budget the memory budget that the OPQ's size was chosen for
 * @param gap for the {@link IoUnit}
 */
public record Tuning(int leafSize, int segmentSize, int queueBytes, long budget, int gap) {
    /** The same share of another budget. */
    public long queueBytesFor(long otherBudget) {
        return otherBudget == budget
                ? queueBytes
                : (long) ((double) queueBytes / (double) budget * (double) otherBudget);
    }
}
