package io.piotree.kafka.benchmark;

import io.piotree.instruments.memory.Reclaims;
import io.piotree.kafka.PioStores;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.kafka.common.utils.Utils;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.state.RocksDBConfigSetter;
import org.apache.kafka.streams.state.Stores;
import org.rocksdb.Options;

/** Times the store's part of restoring and running a count, beside Kafka's RocksDB store. See docs/kafka-streams.md. */
public final class CountingBenchmark {
    /** What Kafka gives a RocksDB store: a cache of 50 MiB, and three write buffers of 16. */
    private static final long MEMORY = (50L + 3 * 16) << 20;

    private static final int KEYS = (int) (5 * MEMORY / Counts.ENTRY_BYTES);
    private static final int TURNS = 10;
    private static final int WARM_UP_TURNS = 3;
    private static final String NAME = "counts";

    /** Leaves RocksDB only the memory that it is given, by keeping its files out of the kernel's cache. */
    public static final class DirectIo implements RocksDBConfigSetter {
        @Override
        public void setConfig(String store, Options options, Map<String, Object> config) {
            options.setUseDirectReads(true);
            options.setUseDirectIoForFlushAndCompaction(true);
        }

        @Override
        public void close(String store, Options options) {}
    }

    /** Records a second: both stores on their defaults, and then both held to the same memory. */
    record Row(String work, double ours, double theirs, double oursHeld, double theirsHeld) {
        static Row of(String work, double[] rates) {
            return new Row(work, rates[0], rates[1], rates[2], rates[3]);
        }
    }

    private record Turn(long records, long nanos) {}

    private CountingBenchmark() {}

    public static void main(String[] arguments) throws IOException {
        if (arguments.length != 1) {
            System.err.println("usage: CountingBenchmark DIRECTORY   (on the disk to measure, with 6 GiB free)");
            System.exit(2);
        }
        System.out.printf(
                Locale.ROOT,
                "%,d keys, %d MiB of state, %d MiB of memory, %d cores, Java %s%n%n",
                KEYS,
                ((long) KEYS * Counts.ENTRY_BYTES) >> 20,
                MEMORY >> 20,
                Runtime.getRuntime().availableProcessors(),
                Runtime.version());
        System.out.print(table(run(Path.of(arguments[0]), KEYS, 500_000_000)));
    }

    static List<Row> run(Path parent, int keys, long turnNanos) throws IOException {
        Path scratch = Files.createTempDirectory(Files.createDirectories(parent), "counting-");
        List<Counts> stores = new ArrayList<>();
        try {
            for (Counts small : lineUp(scratch.resolve("warm-up"), keys / 40)) {
                small.restore();
            }
            stores.addAll(lineUp(scratch, keys));
            // One after the other: in turns, each would do its background work in the others' time.
            Row restore = Row.of(
                    "Restore", stores.stream().mapToDouble(Counts::restore).toArray());
            stores.forEach(Counts::open);
            // More than either write buffer holds, so the counts meet the flushes and caches of a long-running store.
            stores.forEach(store -> store.overwrite(keys / 8));
            stores.forEach(Counts::checkAll);
            return List.of(
                    restore,
                    Row.of("Count, uniform keys", race(stores, false, turnNanos)),
                    Row.of("Count, Zipf keys", race(stores, true, turnNanos)));
        } finally {
            stores.forEach(Counts::close);
            Utils.delete(scratch.toFile());
        }
    }

    private static List<Counts> lineUp(Path directory, int keys) {
        return List.of(
                new Counts(
                        PioStores.persistentTimestampedKeyValueStore(NAME), directory.resolve("ours"), Map.of(), keys),
                new Counts(
                        Stores.persistentTimestampedKeyValueStore(NAME), directory.resolve("theirs"), Map.of(), keys),
                new Counts(
                        PioStores.persistentTimestampedKeyValueStore(NAME),
                        directory.resolve("budget"),
                        Map.of(PioStores.MEMORY_BUDGET_CONFIG, MEMORY),
                        keys),
                new Counts(
                        Stores.persistentTimestampedKeyValueStore(NAME),
                        directory.resolve("direct"),
                        Map.of(StreamsConfig.ROCKSDB_CONFIG_SETTER_CLASS_CONFIG, DirectIo.class),
                        keys));
    }

    /** The stores take turns, so that a slow spell of the machine falls on all alike. */
    private static double[] race(List<Counts> stores, boolean skewed, long turnNanos) {
        long[] records = new long[stores.size()];
        long[] nanos = new long[stores.size()];
        List<Reclaims> onDefaults =
                stores.stream().limit(2).map(store -> new Reclaims(store::warm)).toList();
        for (int turn = -WARM_UP_TURNS; turn < TURNS; turn++) {
            for (int i = 0; i < stores.size(); i++) {
                Counts store = stores.get(i);
                Supplier<Turn> count = () -> {
                    long start = System.nanoTime();
                    return new Turn(store.count(skewed, turnNanos), System.nanoTime() - start);
                };
                Turn taken = i < onDefaults.size() ? onDefaults.get(i).undisturbed(count) : count.get();
                if (turn >= 0) {
                    records[i] += taken.records();
                    nanos[i] += taken.nanos();
                }
            }
        }
        double[] rates = new double[stores.size()];
        Arrays.setAll(rates, i -> records[i] * 1e9 / nanos[i]);
        return rates;
    }

    static String table(List<Row> rows) {
        StringBuilder table = new StringBuilder("""
                | Records a second    | piotree | RocksDB | Ratio | piotree, budget | RocksDB, direct I/O | Ratio |
                |---------------------|--------:|--------:|------:|----------------:|--------------------:|------:|
                """);
        for (Row row : rows) {
            table.append(String.format(
                    Locale.ROOT,
                    "| %-19s | %,7.0f | %,7.0f | %5.2f | %,15.0f | %,19.0f | %5.2f |%n",
                    row.work(),
                    row.ours(),
                    row.theirs(),
                    row.ours() / row.theirs(),
                    row.oursHeld(),
                    row.theirsHeld(),
                    row.oursHeld() / row.theirsHeld()));
        }
        return table.toString();
    }
}
