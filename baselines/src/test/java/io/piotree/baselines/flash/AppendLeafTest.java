package io.piotree.baselines.flash;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.piotree.baselines.flash.chip.Chip;
import io.piotree.baselines.flash.chip.ChipSpec;
import io.piotree.baselines.flash.chip.Programming;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Leaves as in the flash-friendly paper: room for 1,024 keys, of which 512 are sorted. Those are 0, 1000, 2000... */
class AppendLeafTest {
    private static final FlashOptions OPTIONS = FlashOptions.of(2).withNodes(1024, 512, 0);
    private static final byte[] NO_VALUE = {};

    private final Rig rig = new Rig(ChipSpec.of(2, Programming.BITS), OPTIONS, EwomLeaf.bytes(OPTIONS));

    @ParameterizedTest
    @CsvSource({
        "1, 0, 0, 0, 1",
        "16, 0, 0, 0, 16",
        "31, 0, 0, 0, 31",
        "288, 6, 2, 1, 0",
        "256, 6, 2, 0, 0",
        "481, 10, 4, 1, 1",
        "511, 10, 4, 1, 31"
    })
    void ewomWritesTheArraysOfTable1(int newKeys, int l1, int l2, int l3, int unsorted) {
        EwomLeaf leaf = withRandomKeys(halfFull(EwomLeaf::new), newKeys);
        List<int[]> written = IntStream.rangeClosed(1, 16)
                .mapToObj(leaf::orderArray)
                .filter(slots -> slots[0] != slots[1])
                .toList();
        assertThat(Stream.of(32, 96, 288).map(size -> (int)
                        written.stream().filter(slots -> slots.length == size).count()))
                .containsExactly(l1, l2, l3);
        assertThat(newKeys
                        - written.stream()
                                .flatMapToInt(Arrays::stream)
                                .distinct()
                                .count())
                .isEqualTo(unsorted);
        written.forEach(slots ->
                assertThat(Arrays.stream(slots).map(leaf::keyIn).toArray()).isSorted());
    }

    /** The paper's 30 counts two arrays of 96 as one, counts one of 32 that they cover, and omits the unsorted keys. */
    @Test
    void anEwomMissSearchesEachUncoveredArrayAndScansTheRest() {
        double predicted = log2(512) + log2(288) + 2 * log2(96) + 31;
        assertThat(comparisonsToMiss(withRandomKeys(halfFull(EwomLeaf::new), 511)))
                .isCloseTo(predicted, within(0.7));
    }

    /** The paper's 13 takes the range to be searched by halves, which a linked list cannot be. */
    @Test
    void aFlashFriendlyMissWalksOneSixteenthOfTheKeyNodes() {
        assertThat(comparisonsToMiss(withRandomKeys(halfFull(FlashFriendlyLeaf::new), 511)))
                .isCloseTo(log2(512) + 511 / 16.0, within(0.7));
    }

    @Test
    void theSecondSortedRangeRunsFromAboveThe32ndKeyToThe64th() {
        AppendLeaf leaf = halfFull(FlashFriendlyLeaf::new);
        int[] probes = {30_999, 31_002, 62_999, 63_001};
        long[] before =
                Arrays.stream(probes).mapToLong(key -> comparisons(leaf, key)).toArray();
        leaf.put(31_001, NO_VALUE);
        leaf.put(63_000, NO_VALUE);
        assertThat(IntStream.range(0, 4).mapToLong(i -> comparisons(leaf, probes[i]) - before[i]))
                .containsExactly(0L, 2L, 2L, 0L);
    }

    @Test
    void anExtensionPointerIsWrittenOnce() {
        AppendLeaf leaf = halfFull(FlashFriendlyLeaf::new);
        Map<Integer, Character> written = new HashMap<>();
        Random random = new Random(1);
        while (!leaf.isFull()) {
            leaf.put(100 * random.nextInt(1000), NO_VALUE);
            for (int slot = 0; slot < leaf.appended(); slot++) {
                char pointer = leaf.view.getChar(leaf.extraOf(slot));
                assertThat(written.getOrDefault(slot, pointer)).isEqualTo(pointer);
                if (pointer != 0xFFFF) {
                    written.put(slot, pointer);
                }
            }
        }
        assertThat(written).as("all but the last of each of four ranges").hasSize(512 - 4);
    }

    @Test
    void ewomFindsTheNewestOfEqualKeysInAnArray() {
        AppendLeaf leaf = halfFull(EwomLeaf::new);
        IntStream.range(0, 288).forEach(i -> leaf.put(1 + i % 5, NO_VALUE));
        leaf.remove(3);
        assertThat(IntStream.rangeClosed(1, 6).filter(key -> leaf.get(key) != null))
                .containsExactly(1, 2, 4, 5);
    }

    @ParameterizedTest
    @CsvSource({"FLASH_FRIENDLY, 1, 3, 0", "EWOM, 1, 2, 0", "SORTED, 3, 3, 23"})
    void onlyASortedLeafMovesAtEachInsert(FlashIndexKind kind, int leastPages, int mostPages, int erases) {
        Chip chip = new Chip(ChipSpec.of(3, Programming.BITS));
        FlashIndex index = kind.create(chip, OPTIONS);
        IntStream.range(0, 512).forEach(i -> index.insert(1000 * i, NO_VALUE));
        index.cleanse();
        index.evictAll();
        for (int i = 0; i < 512; i++) {
            long before = chip.counts().programs();
            index.insert(1000 * i + 1, NO_VALUE);
            index.evictAll();
            assertThat((int) (chip.counts().programs() - before)).isBetween(leastPages, mostPages);
        }
        // 513 nodes at 21 a block take 25 blocks, of which the last two are still in use.
        assertThat(chip.counts().erases()).isEqualTo(erases);
    }

    private <L extends AppendLeaf> L halfFull(BiFunction<Layout, byte[], L> format) {
        SortedNode sorted = SortedNode.empty(rig.layout, Image.LEAF);
        IntStream.range(0, 512).forEach(i -> sorted.put(1000 * i, NO_VALUE));
        L leaf = format.apply(rig.layout, rig.layout.blank(Image.APPEND_LEAF));
        leaf.fill(sorted);
        return leaf;
    }

    /** The new keys are odd. */
    private static <L extends AppendLeaf> L withRandomKeys(L leaf, int count) {
        new Random(1).ints(0, 255_500).distinct().limit(count).forEach(i -> leaf.put(2 * i + 1, NO_VALUE));
        return leaf;
    }

    private double comparisonsToMiss(AppendLeaf leaf) {
        return IntStream.range(0, 5110)
                .mapToLong(i -> comparisons(leaf, 100 * i + 2))
                .average()
                .orElseThrow();
    }

    private long comparisons(AppendLeaf leaf, int absentKey) {
        long before = rig.layout.comparisons();
        assertThat(leaf.get(absentKey)).isNull();
        return rig.layout.comparisons() - before;
    }

    private static double log2(int n) {
        return Math.log(n) / Math.log(2);
    }
}
