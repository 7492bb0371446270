package io.piotree.baselines;

import static io.piotree.baselines.Fixtures.key;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each baseline does the I/O that its theory says: more would make it a straw man, and less would pass its budget. */
class TheoryTest extends OnSmallPages {
    private static final int ENTRIES = 100_000;
    private static final int OPERATIONS = 4000;

    /** An entry is 8 + 8 bytes, with two of lengths and a slot. */
    private static final int ENTRY_BYTES = 20;

    private final SplittableRandom random = new SplittableRandom(1);

    /** The paper's formula 6, where the pool holds the internal nodes: P_r, and P_r + P_w. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aBTreeReadsOneLeafToSearchAndWritesItBackToInsert(boolean concurrent) {
        long frames = 900;
        BLinkTree tree = new BTreeForest(file, frames * (PAGE + BufferPool.FRAME_OVERHEAD), concurrent).plant();
        IoCounts load = cost(() -> Fixtures.loadEven(tree, ENTRIES));
        TreeShape shape = new TreeShape(tree);
        assertThat(load.reads()).isZero();
        assertThat(load.writes()).isLessThan(shape.nodes.size() / 8);
        double leafMisses = 1 - (double) (frames - shape.nodes.size() + shape.leaves.size()) / shape.leaves.size();

        IoCounts searches = cost(() -> search(tree, OPERATIONS));
        assertThat(each(searches.reads())).isBetween(leafMisses - 0.02, leafMisses + 0.1);
        assertThat(searches.writes()).isZero();

        overwrite(tree, OPERATIONS / 2);
        IoCounts writes = cost(() -> overwrite(tree, OPERATIONS));
        assertThat(each(writes.reads())).isBetween(leafMisses - 0.02, leafMisses + 0.1);
        assertThat(each(writes.writes())).isCloseTo(leafMisses, within(0.05));
    }

    /** Formula 5, with no pool: H reads. */
    @Test
    void aBTreeWithNoPoolReadsItsHeightAndThenEachLeafOfARangeOnce() {
        BLinkTree tree = new BTreeForest(file, 0, false).plant();
        Fixtures.loadEven(tree, ENTRIES);
        TreeShape shape = new TreeShape(tree);
        assertThat(shape.height).isEqualTo(4);
        assertThat((double) ENTRIES / shape.leaves.size()).isGreaterThan(0.8 * PAGE / ENTRY_BYTES);
        assertThat(cost(() -> search(tree, 100)).reads()).isEqualTo(100L * shape.height);

        byte[] low = shape.leaves.get(9).highKey();
        byte[] high = shape.leaves.get(59).highKey();
        assertThat(cost(() -> tree.scan(low, high, false, entry -> true)).reads())
                .isEqualTo(shape.height - 1 + 50);
    }

    @Test
    void aDescendingRangeReadsLittleMoreThanItsLeaves() {
        BLinkTree tree = new BTreeForest(file, 16 << 10, false).plant();
        Fixtures.loadEven(tree, ENTRIES);
        List<Page> leaves = new TreeShape(tree).leaves;
        assertThat(cost(() -> tree.scan(leaves.get(9).highKey(), leaves.get(59).highKey(), true, entry -> true))
                        .reads())
                .isBetween(50L, 56L);
    }

    /**
     * In the long run a list is as likely to have each length up to C, so a node takes (C + 1) / 2 reads. One change in
     * C compacts, and the others share their sector.
     */
    @ParameterizedTest
    @ValueSource(ints = {1, 2, 4})
    void bftlTradesReadsForWritesByC(int c) {
        int entries = 20_000;
        Bftl bftl = new Bftl(file, 100 << 10, c);
        BPlusTree tree = bftl.plant();
        Fixtures.loadEven(tree, entries);
        Runnable overwrites = () -> random.longs(OPERATIONS, 0, entries).forEach(i -> tree.put(key(2 * i), key(2 * i)));
        overwrites.run();
        IoCounts writes = cost(overwrites);

        List<Integer> nodes = new TreeShape(tree).nodes;
        assertThat(nodes.stream().mapToInt(bftl.table::length).average().orElseThrow())
                .isCloseTo((c + 1) / 2.0, withinPercentage(10));
        assertThat(each(writes.reads())).isCloseTo((c + 1) / 2.0, withinPercentage(20));
        double unitsPerSector = PAGE / (ENTRY_BYTES + 4.0);
        assertThat(each(writes.writes())).isCloseTo(1.0 / c + (1 - 1.0 / c) / unitsPerSector, withinPercentage(20));
    }

    @Test
    void anFdTreeReadsOnePageOfEachRun() {
        FdTree tree = new FdForest(file, 4 << 10, 16).plant();
        Fixtures.loadEven(tree, ENTRIES);
        random.longs(OPERATIONS, 0, ENTRIES).forEach(i -> tree.put(key(2 * i + 1), key(i)));
        int runs = tree.levels().size() - 1;
        assertThat(runs).isEqualTo(3);
        assertThat(each(cost(() -> search(tree, OPERATIONS)).reads())).isBetween(runs - 0.3, (double) runs);
    }

    @Test
    void anFdTreesPoolHasWhatItsHeadAndItsBuffersLeave() {
        int memory = 1 << 20;
        FdTree tree = new FdForest(file, memory, 4).plant();
        Fixtures.loadEven(tree, ENTRIES);
        random.longs(20_000, 0, ENTRIES).forEach(i -> tree.put(key(2 * i + 1), key(i)));
        assertThat(tree.levels()).hasSize(2);
        double frames = (memory * 7.0 / 8 - tree.head().pages() * PAGE) / (PAGE + BufferPool.FRAME_OVERHEAD);

        search(tree, OPERATIONS);
        assertThat(each(cost(() -> search(tree, OPERATIONS)).reads()))
                .isCloseTo(1 - frames / tree.levels().get(1).pages(), within(0.02));
    }

    /** An entry is rewritten about (k + 1) / 2 times in each level that it passes through, in large requests. */
    @ParameterizedTest
    @ValueSource(ints = {4, 8})
    void anFdTreeWritesEachEntryAboutHalfOfKTimesALevel(int k) {
        int inserts = 3 * ENTRIES;
        FdTree tree = new FdForest(file, 128 << 10, k).plant();
        IoCounts cost = cost(() -> random.longs(inserts).forEach(i -> tree.put(key(i), key(i))));

        int runs = tree.levels().size() - 1;
        double pagesWritten = (double) cost.bytesWritten() / PAGE;
        assertThat(runs).isGreaterThan(1);
        // The head is about 70% full when it is merged, which in effect raises k.
        assertThat(pagesWritten * PAGE / ENTRY_BYTES / inserts)
                .isCloseTo(runs * (k / 0.7 + 1) / 2, withinPercentage(20));
        assertThat(pagesWritten / cost.writes())
                .as("pages a write, of a chunk's 8")
                .isGreaterThan(5);
    }

    private void search(Index index, int times) {
        random.longs(times, 0, ENTRIES)
                .forEach(i -> assertThat(index.get(key(2 * i))).isEqualTo(key(2 * i)));
    }

    private void overwrite(Index index, int times) {
        random.longs(times, 0, ENTRIES).forEach(i -> index.put(key(2 * i), key(2 * i)));
    }

    private static double each(long requests) {
        return (double) requests / OPERATIONS;
    }
}
