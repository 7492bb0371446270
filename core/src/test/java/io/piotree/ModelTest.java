package io.piotree;

import static net.jqwik.api.statistics.Statistics.label;

import io.piotree.ModelRun.Action;
import io.piotree.ModelRun.Step;
import io.piotree.recovery.Operation;
import io.piotree.sim.SimulatedDisk;
import io.piotree.storage.Counter;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Assume;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.RandomDistribution;
import net.jqwik.api.Tuple;
import net.jqwik.api.statistics.StatisticsReport;

/** Random histories of every operation agree with a TreeMap, under several sets of parameters. */
class ModelTest {
    private static final byte[] EDGE_BYTES = {0, 0x7f, (byte) 0x80, (byte) 0xff};

    enum KeyShape {
        /** Every string of 00, 7F, 80 and FF up to five bytes: the empty key, and each key a prefix of others. */
        EDGES,
        NUMBERS,
        /** Up to the limit, with long shared prefixes, so that fences are long too. */
        LONG;

        byte[] key(int n) {
            return switch (this) {
                case EDGES -> edgeKey(n);
                case NUMBERS -> Fixtures.key(n * 37L);
                case LONG -> longKey(n);
            };
        }
    }

    @Property(tries = 120, seed = "1")
    @StatisticsReport(StatisticsReport.StatisticsReportMode.OFF)
    void tinyParameters(@ForAll("histories") List<Step> history, @ForAll KeyShape keys, @ForAll boolean packed) {
        SimulatedDisk disk = new SimulatedDisk(1, 512, 512);
        StoreOptions options = Fixtures.TINY.withPackedAppends(packed).withLeafSize(packed ? 256 : 1536);
        try (ModelRun run = new ModelRun(() -> Fixtures.stepped(disk, options), keys::key)) {
            run.run(history);
            require("five levels", run.height() >= 5);
            requireCounted(
                    run,
                    Counter.PACKED_APPENDS,
                    Counter.ALIGNED_APPENDS,
                    Counter.SHRINKS,
                    Counter.BUFFERED_RUNS,
                    Counter.PUSHDOWNS,
                    Counter.LEAF_SPLITS,
                    Counter.LEAF_MERGES,
                    Counter.LEAF_REDISTRIBUTIONS,
                    Counter.INTERNAL_SPLITS,
                    Counter.INTERNAL_MERGES,
                    Counter.INTERNAL_REDISTRIBUTIONS,
                    Counter.RANGE_CUTS,
                    Counter.RECLAIM_STEPS,
                    Counter.COMPACTION_STEPS);
        }
    }

    @Property(tries = 40, seed = "2")
    @StatisticsReport(StatisticsReport.StatisticsReportMode.OFF)
    void defaultParameters(@ForAll("histories") List<Step> history, @ForAll KeyShape keys) {
        SimulatedDisk disk = new SimulatedDisk(1, 4096, 4096);
        try (ModelRun run = new ModelRun(() -> Fixtures.stepped(disk, StoreOptions.defaults()), keys::key)) {
            run.run(history);
            requireCounted(run, Counter.PACKED_APPENDS, Counter.SHRINKS, Counter.LEAF_SPLITS, Counter.LEAF_MERGES);
        }
    }

    @Property(tries = 40, seed = "4")
    @StatisticsReport(StatisticsReport.StatisticsReportMode.OFF)
    void encrypted(@ForAll("histories") List<Step> history, @ForAll KeyShape keys, @ForAll boolean tiny) {
        SimulatedDisk disk = new SimulatedDisk(1, 512, tiny ? 512 : 4096);
        StoreOptions options = (tiny ? Fixtures.TINY : Fixtures.SMALL).withEncryptionKey(Fixtures.KEY);
        try (ModelRun run = new ModelRun(() -> Fixtures.stepped(disk, options), keys::key)) {
            run.run(history);
            requireCounted(run, Counter.PACKED_APPENDS, Counter.SHRINKS, Counter.BUFFERED_RUNS, Counter.PUSHDOWNS);
        }
    }

    @Property(tries = 18, seed = "3")
    void realFilesWithBackgroundFlushes(
            @ForAll("histories") List<Step> history, @ForAll KeyShape keys, @ForAll IoBackend backend)
            throws IOException {
        Assume.that(RealFiles.isAvailable(backend));
        StoreOptions options =
                Fixtures.SMALL.withBackend(backend).withOpqSize(64 << 10).withLeafSize(2048);
        Path directory = Files.createTempDirectory("piotree");
        try (ModelRun run = new ModelRun(() -> PioStore.open(directory, options), keys::key)) {
            run.run(history);
        } finally {
            RealFiles.delete(directory);
        }
    }

    @Provide
    Arbitrary<List<Step>> histories() {
        Arbitrary<Action> actions = Arbitraries.frequencyOf(
                Tuple.of(3, Arbitraries.of(Action.class)), Tuple.of(1, Arbitraries.just(Action.PUT_MANY)));
        Arbitrary<Integer> valueLengths = Arbitraries.frequencyOf(
                Tuple.of(8, Arbitraries.integers().between(0, 60)),
                Tuple.of(2, Arbitraries.integers().between(0, 9000)),
                Tuple.of(1, Arbitraries.of(8191, 8192, 8193, 65_536, 70_001)));
        return Combinators.combine(actions, uniform(ModelRun.TREES), uniform(ModelRun.KEYS), uniform(500), valueLengths)
                .as(Step::new)
                .list()
                .ofMinSize(1)
                .ofMaxSize(120)
                .withSizeDistribution(RandomDistribution.uniform());
    }

    private static Arbitrary<Integer> uniform(int bound) {
        return Arbitraries.integers().between(0, bound - 1).withDistribution(RandomDistribution.uniform());
    }

    private static void requireCounted(ModelRun run, Counter... counters) {
        for (Counter counter : counters) {
            require(counter.name(), run.count(counter) > 0);
        }
    }

    /** Fails the property unless this happened in several of its histories. */
    private static void require(String what, boolean happened) {
        label(what).collect(happened).coverage(checker -> checker.check(true).count(histories -> histories >= 3));
    }

    private static byte[] edgeKey(int n) {
        ByteArrayOutputStream key = new ByteArrayOutputStream();
        for (int rest = n; rest > 0; rest = (rest - 1) / 4) {
            key.write(EDGE_BYTES[(rest - 1) % 4]);
        }
        return key.toByteArray();
    }

    private static byte[] longKey(int n) {
        byte[] key =
                new byte[n % 97 == 0 ? Operation.MAX_KEY - n % 2 * 50_000 : new int[] {4, 40, 300, 2047, 2048}[n % 5]];
        Arrays.fill(key, (byte) (n % 3));
        ByteBuffer.wrap(key).putInt(key.length - 4, n);
        return key;
    }
}
