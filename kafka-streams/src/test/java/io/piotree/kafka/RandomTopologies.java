package io.piotree.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.TopologyTestDriver;
import org.apache.kafka.streams.kstream.EmitStrategy;
import org.apache.kafka.streams.kstream.JoinWindows;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Reducer;
import org.apache.kafka.streams.kstream.SessionWindows;
import org.apache.kafka.streams.kstream.SlidingWindows;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.kstream.ValueJoiner;
import org.apache.kafka.streams.kstream.Windowed;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.state.Stores;

/** Runs one random topology and input with Kafka's stores and with ours. It uses only what Kafka Streams 3.9 has. */
final class RandomTopologies {
    private static final int RECORDS = 300;
    private static final int KINDS = 7;

    private final long seed;
    private final boolean ours;
    private final Random random;
    private final StreamsBuilder builder = new StreamsBuilder();

    /** By operator and key. The order among the keys of windows that close together is each store's own. */
    private final Map<String, List<String>> results = new TreeMap<>();

    private RandomTopologies(long seed, boolean ours) {
        this.seed = seed;
        this.ours = ours;
        this.random = new Random(seed);
    }

    /** Takes a directory, the first seed, and how many. */
    public static void main(String[] arguments) throws IOException {
        long first = Long.parseLong(arguments[1]);
        for (long seed = first; seed < first + Long.parseLong(arguments[2]); seed++) {
            compare(Path.of(arguments[0]), seed, Map.of());
        }
        System.out.println("the same");
    }

    static void compare(Path directory, long seed, Map<String, ?> settings) throws IOException {
        Map<String, List<String>> expected = new RandomTopologies(seed, false).run(directory, settings);
        Map<String, List<String>> found = new RandomTopologies(seed, true).run(directory, settings);
        assertThat(found.keySet()).as("seed %d", seed).hasSizeGreaterThan(5).isEqualTo(expected.keySet());
        expected.forEach((key, values) ->
                assertThat(found.get(key)).as("seed %d, %s", seed, key).isEqualTo(values));
    }

    private Map<String, List<String>> run(Path directory, Map<String, ?> settings) throws IOException {
        List<KStream<String, String>> streams =
                new ArrayList<>(List.of(builder.stream("left"), builder.stream("right")));
        for (int i = 0; i < 4; i++) {
            String name = "op" + i;
            // Every kind comes up within two seeds.
            KStream<String, String> output = operator(
                    name,
                    (int) ((4 * seed + i) % KINDS),
                    streams.get(random.nextInt(2)),
                    streams.get(0),
                    streams.get(1));
            output.foreach((key, value) -> results.computeIfAbsent(name + " " + key, absent -> new ArrayList<>())
                    .add(value));
        }
        Properties config = new Properties();
        config.putAll(EveryStoreApp.COMMON);
        config.put(StreamsConfig.APPLICATION_ID_CONFIG, "random");
        config.put(StreamsConfig.BOOTSTRAP_SERVERS_CONFIG, "unused:1");
        config.put(StreamsConfig.STATE_DIR_CONFIG, directory.toString());
        config.putAll(settings);
        if (ours) {
            config.put(StreamsConfig.DSL_STORE_SUPPLIERS_CLASS_CONFIG, PioStores.class);
        }
        try (TopologyTestDriver driver = new TopologyTestDriver(builder.build(), config)) {
            long now = 1_000_000;
            for (int i = 0; i < RECORDS; i++) {
                now += random.nextInt(100) == 0 ? 200_000 : random.nextInt(3000);
                driver.createInputTopic(
                                random.nextBoolean() ? "left" : "right", new StringSerializer(), new StringSerializer())
                        .pipeInput(
                                "k" + random.nextInt(12),
                                random.nextInt(12) == 0 ? null : "v" + i,
                                now - (random.nextInt(5) == 0 ? random.nextInt(60_000) : 0));
            }
            try (Stream<Path> files = Files.walk(directory)) {
                assertThat(files.anyMatch(file -> file.endsWith("CURRENT")))
                        .as("RocksDB's files")
                        .isEqualTo(!ours);
            }
        }
        return results;
    }

    private KStream<String, String> operator(
            String name,
            int kind,
            KStream<String, String> input,
            KStream<String, String> left,
            KStream<String, String> right) {
        Duration size = Duration.ofSeconds(5L << random.nextInt(5));
        Duration grace = Duration.ofSeconds(20L * random.nextInt(3));
        EmitStrategy emit = random.nextBoolean() ? EmitStrategy.onWindowClose() : EmitStrategy.onWindowUpdate();
        ValueJoiner<String, String, String> pair = (one, other) -> one + "&" + other;
        Reducer<String> mix = (one, other) -> Integer.toString((one + other).hashCode());
        JoinWindows near = JoinWindows.ofTimeDifferenceAndGrace(size, grace);
        return switch (kind) {
            case 0 -> input.groupByKey().reduce(mix, materialized(name)).toStream();
            case 1 ->
                flat(input.groupByKey()
                        .windowedBy(TimeWindows.ofSizeAndGrace(size, grace)
                                .advanceBy(size.dividedBy(1L + random.nextInt(3))))
                        .emitStrategy(emit)
                        .reduce(mix, materialized(name)));
            case 2 ->
                flat(input.groupByKey()
                        .windowedBy(SlidingWindows.ofTimeDifferenceAndGrace(size, grace))
                        .emitStrategy(emit)
                        .reduce(mix, materialized(name)));
            case 3 ->
                flat(input.groupByKey()
                        .windowedBy(SessionWindows.ofInactivityGapAndGrace(size, grace))
                        .emitStrategy(emit)
                        .reduce(mix, materialized(name)));
            case 4 -> left.join(right, pair, near);
            case 5 -> random.nextBoolean() ? left.leftJoin(right, pair, near) : left.outerJoin(right, pair, near);
            default ->
                left.leftJoin(
                        right.toTable(Materialized.as(
                                ours
                                        ? PioStores.persistentVersionedKeyValueStore(name, size.plus(grace))
                                        : Stores.persistentVersionedKeyValueStore(name, size.plus(grace)))),
                        pair);
        };
    }

    private <S extends StateStore> Materialized<String, String, S> materialized(String name) {
        Materialized<String, String, S> store = Materialized.as(name);
        return random.nextBoolean() ? store : store.withCachingDisabled();
    }

    private static KStream<String, String> flat(KTable<Windowed<String>, String> table) {
        return table.toStream().map((key, value) -> KeyValue.pair(key.key(), key.window() + "=" + value));
    }
}
