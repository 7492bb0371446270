package io.piotree.baselines.fdtree;

import static io.piotree.baselines.Fixtures.key;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.piotree.baselines.Fixtures;
import io.piotree.baselines.IoCounts;
import io.piotree.baselines.Theory;
import io.piotree.baselines.pool.BufferPool;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FdTreeTheoryTest extends Theory {
    @Test
    void anFdTreeReadsOnePageOfEachRun() {
        FdTree tree = new FdForest(file, 8 * (PAGE + BufferPool.FRAME_OVERHEAD), 16).plant();
        Fixtures.loadEven(tree, ENTRIES);
        random.longs(OPERATIONS, 0, ENTRIES).forEach(i -> tree.put(key(2 * i + 1), key(i)));
        int runs = tree.levels().size() - 1;
        assertThat(runs).isEqualTo(3);
        assertThat(each(cost(() -> search(tree, OPERATIONS)).reads())).isBetween(runs - 0.3, (double) runs);
    }

    @Test
    void anFdTreesPoolHasWhatItsHeadAndItsBuffersLeave() {
        int memory = 2048 * (PAGE + BufferPool.FRAME_OVERHEAD);
        FdTree tree = new FdForest(file, memory, 4).plant();
        Fixtures.loadEven(tree, ENTRIES);
        random.longs(20_000, 0, ENTRIES).forEach(i -> tree.put(key(2 * i + 1), key(i)));
        assertThat(tree.levels()).hasSize(2);
        double frames = memory * 7.0 / 8 / (PAGE + BufferPool.FRAME_OVERHEAD)
                - tree.head().pages();

        search(tree, OPERATIONS);
        assertThat(each(cost(() -> search(tree, OPERATIONS)).reads()))
                .isCloseTo(1 - frames / tree.levels().get(1).pages(), within(0.02));
    }

    @Test
    void aDeamortizedMergeWritesAboutAsMuchAndHoldsUpNoInsertForLong() {
        long[] all = new long[2];
        long[] worst = new long[2];
        for (int gradual = 0; gradual < 2; gradual++) {
            FdTree tree = new FdForest(file, 256 << 10, 8, 64, gradual == 1).plant();
            for (int i = 0; i < ENTRIES; i++) {
                long before = file.bytesWritten();
                tree.put(key(random.nextLong()), key(i));
                all[gradual] += file.bytesWritten() - before;
                worst[gradual] = Math.max(worst[gradual], file.bytesWritten() - before);
            }
        }
        assertThat(all[1]).isCloseTo(all[0], withinPercentage(20));
        assertThat(worst[1]).isLessThan(worst[0] / 20);
    }

    /** An entry is rewritten about (k + 1) / 2 times in each level that it passes through, in large requests. */
    @ParameterizedTest
    @ValueSource(ints = {4, 8})
    void anFdTreeWritesEachEntryAboutHalfOfKTimesALevel(int k) {
        int inserts = 3 * ENTRIES;
        FdTree tree = new FdForest(file, 256 * (PAGE + BufferPool.FRAME_OVERHEAD), k).plant();
        IoCounts cost = cost(() -> random.longs(inserts).forEach(i -> tree.put(key(i), key(i))));

        int runs = tree.levels().size() - 1;
        double pagesWritten = (double) cost.bytesWritten() / PAGE;
        assertThat(runs).isGreaterThan(1);
        // The head is about 70% full when it is merged, which in effect raises k.
        assertThat(pagesWritten * PAGE / ENTRY_BYTES / inserts)
                .isCloseTo(runs * (k / 0.7 + 1) / 2, withinPercentage(20));
        assertThat(pagesWritten / cost.writes())
                .as("pages a write, of a chunk's 11")
                .isGreaterThan(5);
    }
}
