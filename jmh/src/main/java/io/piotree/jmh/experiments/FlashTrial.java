package io.piotree.jmh.experiments;

import io.piotree.baselines.flash.FlashIndex;
import io.piotree.baselines.flash.FlashIndexKind;
import io.piotree.baselines.flash.FlashOptions;
import io.piotree.baselines.flash.chip.Chip;
import io.piotree.baselines.flash.chip.ChipCounts;
import io.piotree.baselines.flash.chip.ChipSpec;
import io.piotree.baselines.flash.chip.Programming;
import io.piotree.jmh.workload.Permutation;
import io.piotree.jmh.workload.WrongAnswerException;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/** An index on a chip of its own, filled with the keys from 1 up in a fixed random order. */
final class FlashTrial {
    /** 50 MiB: room for the data and 192 log blocks. */
    static final int BLOCKS = 400;

    final FlashIndexKind kind;
    final ChipCounts inserts;
    private final Chip chip;
    private final FlashIndex index;
    private final int entries;
    private final int valueBytes;

    FlashTrial(FlashIndexKind kind, Programming programming, FlashOptions options, int entries) {
        this.kind = kind;
        this.entries = entries;
        valueBytes = options.valueBytes();
        chip = new Chip(ChipSpec.of(BLOCKS, programming));
        index = kind.create(chip, options);
        Permutation order = new Permutation(entries, 1);
        for (int i = 0; i < entries; i++) {
            int key = order.at(i) + 1;
            index.insert(key, value(key));
        }
        index.evictAll();
        inserts = chip.counts();
    }

    /** As many searches as there are entries, for random keys, starting with an empty pool. */
    ChipCounts search() {
        ChipCounts before = chip.counts();
        SplittableRandom random = new SplittableRandom(2);
        for (int i = 0; i < entries; i++) {
            int key = random.nextInt(entries) + 1;
            if (!Arrays.equals(index.search(key), value(key))) {
                throw new WrongAnswerException(kind.label() + " lost the value of key " + key);
            }
        }
        index.evictAll();
        return chip.counts().since(before);
    }

    ChipCounts cleanse() {
        ChipCounts before = chip.counts();
        index.cleanse();
        index.evictAll();
        return chip.counts().since(before);
    }

    long comparisons() {
        return index.comparisons();
    }

    long blocksInUse() {
        return IntStream.range(0, BLOCKS)
                .filter(block -> chip.nextPage(block) > 0)
                .count();
    }

    int mostWear() {
        return IntStream.range(0, BLOCKS).map(chip::wear).max().orElseThrow();
    }

    private byte[] value(int key) {
        byte[] value = new byte[valueBytes];
        for (int i = 0; i < valueBytes; i++) {
            value[i] = (byte) Integer.rotateRight(key, 3 * i);
        }
        return value;
    }
}
