package io.piotree.jmh.experiments;

import io.piotree.baselines.flash.FlashIndex;
import io.piotree.baselines.flash.FlashIndexKind;
import io.piotree.baselines.flash.FlashOptions;
import io.piotree.baselines.flash.chip.Chip;
import io.piotree.baselines.flash.chip.ChipSpec;
import io.piotree.baselines.flash.chip.Programming;
import io.piotree.jmh.measure.Step;
import io.piotree.jmh.workload.Permutation;
import io.piotree.jmh.workload.WrongAnswerException;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/** An index of one leaf, as the flash-friendly paper has it: 512 sorted keys and then some new ones, with no values. */
final class FlashLeaf {
    /** A leaf of 1,024 keys takes three pages in each of the paper's formats, and so does an internal node. */
    static FlashOptions options(int frames) {
        return FlashOptions.of(frames).withNodes(2 * SORTED, SORTED, 0);
    }

    private static final int SORTED = 512;
    private static final byte[] NO_VALUE = {};

    /** Too many for the processor to learn their branches. */
    private static final int PROBES = 1 << 15;

    private static final Permutation KEYS = new Permutation(1 << 30, 3);

    private final FlashIndex index;
    private final int size;

    private FlashLeaf(FlashIndexKind kind, int rangeKeys, int[] keys) {
        index = kind.create(
                new Chip(ChipSpec.of(2, Programming.BITS)), options(2).withRangeKeys(rangeKeys));
        size = keys.length;
        for (int i = 0; i < size; i++) {
            if (i == SORTED) {
                index.cleanse();
            }
            index.insert(keys[i], NO_VALUE);
        }
    }

    static FlashLeaf ofRandomKeys(FlashIndexKind kind, int rangeKeys, int newKeys) {
        return new FlashLeaf(
                kind,
                rangeKeys,
                IntStream.range(0, SORTED + newKeys).map(KEYS::at).toArray());
    }

    /** The comparisons to miss a key when the keys came in ascending order, and so all new ones share a range. */
    static long missAfterAscendingKeys(FlashIndexKind kind, int rangeKeys, int newKeys) {
        FlashLeaf leaf = new FlashLeaf(
                kind, rangeKeys, IntStream.range(0, SORTED + newKeys).toArray());
        return leaf.comparisons(() -> leaf.search(new int[] {Integer.MAX_VALUE}, false));
    }

    /** A round of searches for random keys that are all present, or all absent. */
    Step searches(boolean present) {
        int[] keys = new SplittableRandom(4)
                .ints(PROBES, present ? 0 : size, present ? size : 1 << 30)
                .map(KEYS::at)
                .toArray();
        return () -> search(keys, present);
    }

    double meanComparisons(boolean present) {
        return (double) comparisons(searches(present)) / PROBES;
    }

    private long comparisons(Step step) {
        long before = index.comparisons();
        step.run();
        return index.comparisons() - before;
    }

    private long search(int[] keys, boolean present) {
        for (int key : keys) {
            if ((index.search(key) != null) != present) {
                throw new WrongAnswerException("a leaf " + (present ? "lost" : "made up") + " key " + key);
            }
        }
        return keys.length;
    }
}
