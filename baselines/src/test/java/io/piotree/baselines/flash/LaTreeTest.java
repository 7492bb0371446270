package io.piotree.baselines.flash;

import static org.assertj.core.api.Assertions.assertThat;

import io.piotree.baselines.flash.chip.Chip;
import io.piotree.baselines.flash.chip.ChipSpec;
import io.piotree.baselines.flash.chip.Programming;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LaTreeTest {
    /** With 16 frames a buffer holds four segments of 13 updates. */
    private static final int BUFFER = 4 * 13;

    private static final ChipSpec CHIP = new ChipSpec(1000, 8, 128, Programming.ONCE);
    private static final FlashOptions OPTIONS = FlashOptions.of(16).withNodes(8, 6, 4);

    @Test
    void updatesWaitInTheTopBufferUntilItFills() {
        LaTree tree = tree(OPTIONS, BUFFER - 1);
        assertThat(tree.waiting()).containsExactly(BUFFER - 1);
        tree.insert(-1, Rig.value(0));
        assertThat(tree.waiting().get(0)).isZero();
    }

    @ParameterizedTest
    @CsvSource({"1, 5", "2, 3", "3, 2", "5, 1"})
    void thereAreBuffersEveryKLevels(int k, int bufferedLevels) {
        // Six levels: the root, four that may have buffers, and the leaves.
        LaTree tree = tree(OPTIONS.withK(k), 12_000);
        assertThat(tree.waiting()).hasSize(bufferedLevels).allMatch(updates -> updates > 0);
        tree.cleanse();
        assertThat(tree.waiting()).containsOnly(0);
    }

    @Test
    void adaptEmptiesABufferOnceLookupsHaveCostMoreThanEmptyingWould() {
        // Emptying reads 3 segments, and reads and writes the one leaf: 520 microseconds. A scan is 240.
        LaTree tree = tree(OPTIONS, 3 * 13);
        for (int lookup = 0; lookup < 3; lookup++) {
            assertThat(tree.search(-1)).isNull();
            assertThat(tree.waiting()).containsExactly(3 * 13);
        }
        assertThat(tree.search(-1)).isNull();
        assertThat(tree.waiting().get(0)).isZero();
    }

    /** ADAPT may empty a buffer below one that is not empty, whose node may then split with updates waiting at it. */
    @Test
    void aSplitNodeSharesOutItsBuffer() {
        Random random = new Random(1);
        for (int round = 0; round < 12; round++) {
            LaTree tree = tree(OPTIONS.withNodes(4, 4, 4), 0);
            List<Integer> keys = new ArrayList<>();
            for (int step = 0; step < 2000; step++) {
                keys.add(random.nextInt());
                tree.insert(keys.get(step), Rig.value(step));
                if (step % 10 == 0) {
                    int old = random.nextInt(step + 1);
                    assertThat(tree.search(keys.get(old))).isEqualTo(Rig.value(old));
                }
            }
            for (int step = 0; step < keys.size(); step++) {
                assertThat(tree.search(keys.get(step))).isEqualTo(Rig.value(step));
            }
        }
    }

    /** A buffer of 560 updates over at most 16 leaves gives each leaf 35 of them or more for one write. */
    @Test
    void aLeafIsWrittenOnceForManyUpdates() {
        FlashOptions options = FlashOptions.of(40).withNodes(60, 16, 4);
        assertThat(programs(FlashIndexKind.LA_TREE, options)).isLessThan(programs(FlashIndexKind.SORTED, options) / 4);
    }

    private static long programs(FlashIndexKind kind, FlashOptions options) {
        Chip chip = new Chip(new ChipSpec(200, 16, 512, Programming.ONCE));
        FlashIndex index = kind.create(chip, options);
        new Random(1).ints(30_000).forEach(key -> index.insert(key, Rig.value(key)));
        index.evictAll();
        return chip.counts().programs();
    }

    private static LaTree tree(FlashOptions options, int inserts) {
        Rig rig = new Rig(CHIP, options);
        LaTree tree = new LaTree(rig.blocks, rig.layout);
        new Random(1).ints(inserts, 0, Integer.MAX_VALUE).forEach(key -> tree.insert(key, Rig.value(key)));
        return tree;
    }
}
