package io.piotree.flink.checkpoint;

import java.io.Serializable;

/**
 * How checkpoints are cut. Tests make these small.
 *
 * @param sliceBytes of keys and values, at which a slice ends
 * @param deltas how many a chain may have before some are merged, and how many runs any merge has open
 * @param sortBytes of heap, for sorting a journal
 */
public record Sizes(long sliceBytes, int deltas, long sortBytes) implements Serializable {
    public static final Sizes USUAL = new Sizes(64 << 20, 32, 8 << 20);
}
