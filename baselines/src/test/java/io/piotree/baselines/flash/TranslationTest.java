package io.piotree.baselines.flash;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.piotree.baselines.flash.chip.ChipCounts;
import java.util.Arrays;
import java.util.IntSummaryStatistics;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Blocks hold four nodes of one page, so a count of pages is a count of nodes. */
class TranslationTest {
    private static final ChipCounts ONE_WRITE = new ChipCounts(0, 1, 0);

    private final Rig rig = Rig.small(300, 4, 2);

    @Test
    void aNodeGoesInPlaceOnlyIfNoLaterPageOfItsDataBlockIsWritten() {
        Translation ftl = new Fmax(rig.blocks, 2);
        write(ftl, 0, 2, 1, 3);
        assertThat(IntStream.range(0, 4).mapToObj(ftl.newest::get))
                .containsExactly(
                        new Blocks.Address(0, 0),
                        new Blocks.Address(1, 0),
                        new Blocks.Address(0, 2),
                        new Blocks.Address(0, 3));
    }

    @Test
    void fastSwitchesASequentialLogBlockWithoutCopying() {
        Translation ftl = filled(new Fast(rig.blocks, 2), 1);
        assertThat(write(ftl, 0, 1, 2, 3)).isEqualTo(new ChipCounts(0, 4, 1));
    }

    @Test
    void fastCompletesASequentialLogBlockWhenAnotherStarts() {
        Translation ftl = filled(new Fast(rig.blocks, 2), 2);
        write(ftl, 0, 1, 2);
        assertThat(write(ftl, 4)).isEqualTo(new ChipCounts(1, 1 + 1, 1));
    }

    @Test
    void fastMergesEachLogicalBlockThatIsLiveInItsOldestRandomLogBlock() {
        Translation ftl = filled(new Fast(rig.blocks, 3), 4);
        assertThat(write(ftl, 1, 2, 5, 9, 9, 13, 13, 13)).isEqualTo(new ChipCounts(0, 8, 0));
        // Logical blocks 0 and 1. The victim's node 9 is stale.
        assertThat(write(ftl, 14)).isEqualTo(new ChipCounts(8, 8 + 1, 2 + 1));
    }

    @Test
    void fmaxMergesWhenAReplacementBlockFills() {
        Translation ftl = filled(new Fmax(rig.blocks, 2), 1);
        assertThat(Stream.of(1, 1, 2).map(id -> write(ftl, id))).containsOnly(ONE_WRITE);
        assertThat(write(ftl, 1)).isEqualTo(new ChipCounts(4, 1 + 4, 2));
    }

    @Test
    void fmaxMergesTheFullestWhenReplacementBlocksRunOut() {
        Translation ftl = filled(new Fmax(rig.blocks, 2), 3);
        write(ftl, 0, 4, 5);
        assertThat(write(ftl, 8)).isEqualTo(new ChipCounts(4, 4 + 1, 2));
        assertThat(write(ftl, 0)).isEqualTo(ONE_WRITE);
    }

    /** A write finds its block's replacement with chance L / D, and otherwise forces a merge. */
    @Test
    void fmaxMergesAsOftenAsRandomWritesPredict() {
        Rig rig = Rig.small(300, 16, 2);
        Translation ftl = filled(new Fmax(rig.blocks, 50), 200);
        assertThat(mergesPerWrite(rig, ftl, 200)).isCloseTo(1 - 50.0 / 200, withinPercentage(3));
    }

    /** One write in 16 is at offset 0 and forces a merge. The rest go to the random log, and share their merges. */
    @Test
    void fastMergesAsOftenAsRandomWritesPredict() {
        Rig rig = Rig.small(300, 16, 2);
        Translation ftl = filled(new Fast(rig.blocks, 1 + 25), 200);
        // While the log goes round, each logical block gets 25 * 16 / 200 more writes, which share its merge.
        double random = (15.0 / 16) / (1 + 25 * 16.0 / 200);
        assertThat(mergesPerWrite(rig, ftl, 200)).isCloseTo(random + 1.0 / 16, withinPercentage(10));
    }

    @Test
    void nodeMappingCollectsTheEmptiestBlockAndSpreadsWear() {
        Rig rig = Rig.small(4, 4, 2);
        Translation ftl = filled(new NodeMapped(rig.blocks), 2);
        write(ftl, 4, 5, 6, 0);
        assertThat(write(ftl, 1)).as("node 7 moves").isEqualTo(new ChipCounts(1, 1 + 1, 1));
        Random random = new Random(1);
        IntStream.range(0, 1000).forEach(unused -> write(ftl, random.nextInt(8)));
        IntSummaryStatistics wear = IntStream.range(0, 4).map(rig.chip::wear).summaryStatistics();
        assertThat(wear.getMax()).isLessThan(wear.getMin() * 3 / 2);
    }

    /** Every merge, of whatever kind, copies close to one block. */
    private static double mergesPerWrite(Rig rig, Translation ftl, int logicalBlocks) {
        int[] ids =
                new Random(1).ints(20_000, 0, logicalBlocks * rig.blocks.slots).toArray();
        write(ftl, ids);
        return (double) write(ftl, ids).reads() / rig.blocks.slots / ids.length;
    }

    private static Translation filled(Translation ftl, int logicalBlocks) {
        int nodes = logicalBlocks * ftl.blocks.slots;
        assertThat(write(ftl, IntStream.range(0, nodes).toArray())).isEqualTo(new ChipCounts(0, nodes, 0));
        return ftl;
    }

    private static ChipCounts write(Translation ftl, int... ids) {
        ChipCounts before = ftl.blocks.chip.counts();
        Arrays.stream(ids).forEach(id -> ftl.write(id, new byte[128]));
        return ftl.blocks.chip.counts().since(before);
    }
}
