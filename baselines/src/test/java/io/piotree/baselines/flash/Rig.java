package io.piotree.baselines.flash;

import io.piotree.baselines.flash.chip.Chip;
import io.piotree.baselines.flash.chip.ChipCounts;
import io.piotree.baselines.flash.chip.ChipSpec;
import io.piotree.baselines.flash.chip.Programming;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.IntStream;

/** The parts under an index, for tests that look inside it. */
final class Rig {
    final Chip chip;
    final Layout layout;
    final Blocks blocks;

    Rig(ChipSpec spec, FlashOptions options, int leafBytes) {
        chip = new Chip(spec);
        layout = new Layout(spec, options, leafBytes);
        blocks = new Blocks(chip, layout);
    }

    Rig(ChipSpec spec, FlashOptions options) {
        this(spec, options, SortedNode.leafBytes(options));
    }

    /** Blocks of so many one-page nodes, of 8 entries. A log sector holds three inserts. */
    static Rig small(int blocks, int slots, int frames) {
        return new Rig(
                new ChipSpec(blocks, slots, 128, Programming.SECTORS),
                FlashOptions.of(frames).withNodes(8, 15, 4));
    }

    static byte[] value(int number) {
        return ByteBuffer.allocate(Integer.BYTES).putInt(number).array();
    }

    static List<Integer> keys(SortedNode node) {
        return IntStream.range(0, node.count()).mapToObj(node::key).toList();
    }

    ChipCounts cost(Runnable work) {
        ChipCounts before = chip.counts();
        work.run();
        return chip.counts().since(before);
    }
}
