package io.piotree.baselines.fdtree;

import static io.piotree.baselines.Fixtures.key;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.piotree.baselines.Fixtures;
import io.piotree.baselines.History;
import io.piotree.baselines.OnSmallPages;
import io.piotree.baselines.page.Cell;
import io.piotree.baselines.page.Page;
import io.piotree.baselines.pool.BufferPool;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FdTreeTest extends OnSmallPages {
    private static final int MEMORY = 8 * (512 + BufferPool.FRAME_OVERHEAD);

    @ParameterizedTest
    @ValueSource(ints = {2, 5, 1024})
    void fencesAndCapacitiesHoldAfterAnyHistory(int k) {
        FdForest forest = new FdForest(file, MEMORY, k);
        FdTree tree = forest.plant();
        History history = History.onTree(tree, k);
        history.load(1500);
        for (int round = 0; round < 12; round++) {
            List<Level> levels = tree.levels();
            assertThat(levels).hasSizeGreaterThan(2);
            for (int i = 0; i + 1 < levels.size(); i++) {
                checkFences(levels.get(i), levels.get(i + 1));
                assertThat((double) levels.get(i).pages()).isLessThanOrEqualTo(forest.capacity(i));
            }
            assertThat(cells(levels.get(levels.size() - 1))).allMatch(cell -> cell.tag() == Cell.Tag.ENTRY);
            IntStream.range(0, 200).forEach(unused -> history.step(3));
        }
        history.checkAll();
    }

    @Test
    void aFilterHidesItsEntryLevelByLevelAndGoesWithItAtTheLast() {
        FdTree tree = new FdForest(file, MEMORY, 4).plant();
        Fixtures.loadEven(tree, 1500);
        int last = tree.levels().size() - 1;
        tree.delete(key(100));

        Set<Integer> filterLevels = new TreeSet<>();
        for (long i = 0; i < 5000 && !levelsWith(tree, Cell.Tag.FILTER).isEmpty(); i += 20) {
            filterLevels.addAll(levelsWith(tree, Cell.Tag.FILTER));
            assertThat(levelsWith(tree, Cell.Tag.ENTRY)).containsExactly(last);
            assertThat(tree.get(key(100))).isNull();
            LongStream.range(i, i + 20).forEach(j -> tree.put(key(2 * j + 1), key(j)));
        }
        assertThat(last).isGreaterThan(1);
        assertThat(filterLevels).isEqualTo(IntStream.range(0, last).boxed().collect(Collectors.toSet()));
        assertThat(levelsWith(tree, Cell.Tag.FILTER)).isEmpty();
        assertThat(levelsWith(tree, Cell.Tag.ENTRY)).isEmpty();
    }

    @Test
    void thePoolForgetsTheRunsThatAMergeReplaces() {
        FdForest forest = new FdForest(file, 64 << 10, 4);
        FdTree tree = forest.plant();
        for (long version = 0; version < 4; version++) {
            tree.put(key(1), key(version));
            forest.flush();
            assertThat(tree.get(key(1))).isEqualTo(key(version));
        }
    }

    @Test
    void aShortScanDoesNotReadThroughALevelOfFences() {
        FdTree tree = new FdForest(file, MEMORY, 32).plant();
        Fixtures.loadEven(tree, 30_000);
        assertThat(tree.levels().get(tree.levels().size() - 2).pages()).isGreaterThan(20);
        assertThat(cost(() -> tree.scan(key(10), null, false, entry -> false)).reads())
                .isEqualTo(tree.levels().size() - 1);
    }

    @Test
    void moreTreesThanTheHeadsHaveRoomForAreRefused() {
        FdForest forest = new FdForest(file, MEMORY, 4);
        IntStream.range(0, 3).forEach(unused -> forest.plant());
        assertThatThrownBy(forest::plant).hasMessageContaining("only 3 FD-trees");
    }

    /** One external fence for each page below, which parts it from the page before; and a fence to start each page. */
    private static void checkFences(Level level, Level below) {
        int pointer = -1;
        for (int ordinal = 0; ordinal < level.pages(); ordinal++) {
            Page page = level.page(ordinal);
            assertThat(page.tag(0).isFence()).isTrue();
            for (int slot = 0; slot < page.count(); slot++) {
                if (page.tag(slot) == Cell.Tag.INTERNAL_FENCE) {
                    assertThat(page.pointer(slot)).isEqualTo(pointer);
                } else if (page.tag(slot) == Cell.Tag.EXTERNAL_FENCE) {
                    assertThat(page.pointer(slot)).isEqualTo(++pointer);
                    assertThat(below.page(pointer).countBelow(page.key(slot))).isZero();
                    checkEndsBefore(below, pointer - 1, page.key(slot));
                }
            }
        }
        assertThat(pointer).isEqualTo(below.pages() - 1);
    }

    private static void checkEndsBefore(Level level, int ordinal, byte[] fence) {
        if (ordinal >= 0) {
            Page page = level.page(ordinal);
            int last = page.count() - 1;
            assertThat(page.compare(last, fence)).isLessThan(page.tag(last).isFence() ? 1 : 0);
        }
    }

    /** Those that hold such a cell for key 100. */
    private static List<Integer> levelsWith(FdTree tree, Cell.Tag tag) {
        return IntStream.range(0, tree.levels().size())
                .filter(i -> cells(tree.levels().get(i))
                        .anyMatch(cell -> cell.tag() == tag && Arrays.equals(cell.key(), key(100))))
                .boxed()
                .toList();
    }

    private static Stream<Cell> cells(Level level) {
        return IntStream.range(0, level.pages()).boxed().flatMap(ordinal -> level.page(ordinal).cells().stream());
    }
}
