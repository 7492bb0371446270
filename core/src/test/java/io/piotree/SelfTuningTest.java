package io.piotree;

import static io.piotree.Fixtures.key;
import static io.piotree.Fixtures.stepped;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.piotree.engine.config.SelfTuning;
import io.piotree.engine.config.Settings;
import io.piotree.sim.SimulatedDisk;
import io.piotree.tree.node.Shape;
import io.piotree.tuning.CostModel;
import io.piotree.tuning.DeviceCosts;
import io.piotree.tuning.DeviceCosts.Line;
import io.piotree.tuning.PaperModel;
import io.piotree.tuning.Prediction;
import io.piotree.tuning.Workload;
import java.util.List;
import java.util.SplittableRandom;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The model predicts the tree's I/O, and a store remembers what it chose. */
class SelfTuningTest {
    private static final long BUDGET = 2 << 20;
    private static final int ENTRIES = 200_000;
    private static final DeviceCosts DEVICE = new DeviceCosts(
            new Line(50_000, 1), new Line(40_000, 1), new Line(8000, 0.5), new Line(10_000, 0.5), 250_000);

    @ParameterizedTest
    @ValueSource(ints = {16 << 10, 64 << 10})
    void predictedRequestsAreWithinAQuarterOfThoseMade(int leafSize) {
        SplittableRandom random = new SplittableRandom(1);
        try (PioStore store = stepped(
                new SimulatedDisk(), Fixtures.SMALL.withMemoryBudget(BUDGET).withLeafSize(leafSize))) {
            PioTree tree = store.tree("t");
            for (long i = 0; i < ENTRIES; i++) {
                tree.put(key(i * 123_457 % ENTRIES), Fixtures.value(i, 100));
                Fixtures.step(store);
            }
            for (double ratio : new double[] {0.1, 0.5, 1}) {
                // Enough for each buffer to be pushed down more than once.
                int operations = (int) (240_000 * ratio);
                long before = requests(store);
                for (int i = 0; i < operations; i++) {
                    if (random.nextDouble() < ratio) {
                        tree.put(key(random.nextInt(ENTRIES)), Fixtures.value(i, 100));
                        Fixtures.step(store);
                    } else {
                        tree.get(key(random.nextInt(ENTRIES)));
                    }
                }
                Prediction predicted =
                        model(new Workload(ratio, ENTRIES, 108), BUDGET).predict(leafSize, BUDGET / 2);
                assertThat(predicted.requests())
                        .as("at %s", ratio)
                        .isCloseTo((double) (requests(store) - before) / operations, withinPercentage(25));
            }
        }
    }

    @Test
    void theOpqGivesWayToTheInternalNodesOnlyWhereSearchesPrevail() {
        long budget = 16 << 20;
        CostModel reading = model(new Workload(0.02, 100_000_000, 16), budget);
        CostModel writing = model(new Workload(0.98, 100_000_000, 16), budget);
        assertThat(reading.best(reading.leafSizes(), reading.queueSizes()).queueBytes())
                .isLessThan(budget / 8 * 3);
        assertThat(writing.best(writing.leafSizes(), writing.queueSizes()).queueBytes())
                .isEqualTo(budget / 2);
    }

    @Test
    void segmentsGrowOnlyWhereTheirFencesWouldNotFitInMemory() {
        CostModel roomy = model(new Workload(0, 30_000_000, 16), 16 << 20);
        CostModel tight = model(new Workload(0, 30_000_000, 16), 2 << 20);
        assertThat(roomy.best(roomy.leafSizes(), roomy.queueSizes()).segmentSize())
                .isLessThanOrEqualTo(4096);
        assertThat(tight.best(tight.leafSizes(), tight.queueSizes()).segmentSize())
                .isGreaterThan(4096);
    }

    @Property(tries = 300, seed = "1")
    void anyWorkloadGetsSizesThatAStoreAcceptsAndFiniteCosts(@ForAll long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        Workload workload = new Workload(random.nextInt(11) / 10.0, 1L << random.nextInt(63), 1 << random.nextInt(14));
        long budget = 1L << (20 + random.nextInt(21));
        CostModel model = model(workload, budget);
        Prediction best = model.best(model.leafSizes(), model.queueSizes());
        Fixtures.SMALL
                .withMemoryBudget(budget)
                .withLeafSize(best.leafSize())
                .withOpqSize(best.queueBytes())
                .settings(null);
        PaperModel paper = new PaperModel(DEVICE, workload);
        assertThat(List.of(
                        best.nanos(),
                        best.requests(),
                        paper.bTree(4096, budget),
                        paper.pio(paper.bestPio(4096, budget))))
                .allMatch(cost -> Double.isFinite(cost) && cost >= 0);
    }

    @Test
    void thePapersFormulasGiveWhatAHandCalculationDoes() {
        // F' is 256 ln 2 = 177.4, and Pr and Pw are 54,096 and 44,096.
        double fanout = 256 * Math.log(2);
        PaperModel paper = new PaperModel(DEVICE, new Workload(0.5, Math.round(Math.pow(fanout, 4)), 16));
        assertThat(paper.bTree(4096)).isCloseTo(4 * 54_096 + 0.5 * 44_096, withinPercentage(0.01));
        // Eta is 1.5: one level is left out whole, and all but 1 / sqrt(F') of another.
        long memory = Math.round(4096 * Math.pow(fanout, 1.5));
        assertThat(paper.bTree(4096, memory))
                .isCloseTo((2 - 1 / Math.sqrt(fanout)) * 54_096 + 0.5 * 44_096, withinPercentage(0.01));
        // A one-page OPQ shares no leaf and no parent of one, and 256 / 177.4 entries share each child of the root.
        double insert = 10_048 + 12_048 + 10_048 * (1 + fanout / 256 + 1.0 / 256);
        assertThat(paper.pio(new PaperModel.Pio(4096, 1, 4096)))
                .isCloseTo(0.5 * 4 * 54_096 + 0.5 * insert, withinPercentage(0.01));
        assertThat(paper.nodeSizeByUtility()).isEqualTo(8192);
    }

    @Test
    void aStoreAndItsBackupRememberTheChoiceUnlessAnOpenSetsItsOwn() {
        SimulatedDisk disk = new SimulatedDisk();
        SimulatedDisk copy = new SimulatedDisk();
        StoreOptions plain = Fixtures.SMALL.withMemoryBudget(8 << 20);
        try (PioStore store = stepped(
                disk, plain.withTuning(0.5, 1_000_000, 100).withLeafSize(8192).withOpqSize(1 << 20))) {
            assertThat(store.statistics().dataFileBytes()).isLessThan(1 << 20);
            store.backup(copy);
        }
        assertThat(sizesOf(disk, plain)).containsExactly(8192L, 1L << 20);
        assertThat(sizesOf(copy, plain.withTuning(1, 1, 1))).containsExactly(8192L, 1L << 20);
        assertThat(sizesOf(disk, plain.withMemoryBudget(16 << 20))).containsExactly(8192L, 2L << 20);
        assertThat(sizesOf(disk, plain.withLeafSize(32_768).withOpqSize(3 << 20)))
                .containsExactly(32_768L, 3L << 20);
    }

    @Test
    void anOpenThatAsksForNoTuningProbesNothing() {
        SimulatedDisk disk = new SimulatedDisk();
        disk.setCapacity(4 << 20);
        assertThat(sizesOf(disk, StoreOptions.defaults())).startsWith(65_536L);

        SimulatedDisk small = new SimulatedDisk();
        small.setCapacity(4 << 20);
        assertThatThrownBy(() -> stepped(small, Fixtures.SMALL.withTuning(0.5, 1000, 100)))
                .isInstanceOf(DiskFullException.class);
        assertThat(sizesOf(small, Fixtures.SMALL)).startsWith(65_536L);
    }

    private static CostModel model(Workload workload, long budget) {
        return SelfTuning.model(DEVICE, workload, budget, Shape.USUAL, Settings.USUAL_BCNT);
    }

    private static List<Long> sizesOf(SimulatedDisk disk, StoreOptions options) {
        try (PioStore store = stepped(disk, options)) {
            return List.of(
                    (long) store.statistics().leafSize(), store.statistics().opqSize());
        }
    }

    private static long requests(PioStore store) {
        return store.statistics().reads()
                + store.statistics().flushReads()
                + store.statistics().writes();
    }
}
