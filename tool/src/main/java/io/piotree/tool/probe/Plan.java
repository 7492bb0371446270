package io.piotree.tool.probe;

import io.piotree.io.Backend;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What to measure. The three lists are kept ascending, with no repeats.
 *
 * @param scratchBytes the size of all the scratch files together
 * @param groups the group sizes to sweep; 1, which is random, and sequential are always among them
 * @param backend the one to force, or null for the one that a store would choose
 * @param withFio whether some rates are also taken in turns with fio
 */
public record Plan(
        long scratchBytes,
        double seconds,
        List<Integer> blockBytes,
        List<Integer> groups,
        List<Integer> depths,
        @Nullable Backend backend,
        boolean withFio) {
    /** The sweep leaves out larger batches. One alone would outlast its turn, and none teaches more. */
    public static final int MAX_BATCH_BYTES = 16 << 20;

    public Plan {
        blockBytes = ascending(blockBytes.stream());
        groups = ascending(Stream.concat(groups.stream(), Stream.of(1, Trial.SEQUENTIAL)));
        depths = ascending(depths.stream());
    }

    private static List<Integer> ascending(Stream<Integer> values) {
        return values.distinct().sorted().toList();
    }
}
