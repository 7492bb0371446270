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
import java.util.stream.Stream;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.TestInputTopic;
import org.apache.kafka.streams.TopologyTestDriver;
import org.apache.kafka.streams.kstream.JoinWindows;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.SessionWindows;
import org.apache.kafka.streams.query.PositionBound;
import org.apache.kafka.streams.query.QueryConfig;
import org.apache.kafka.streams.query.RangeQuery;
import org.apache.kafka.streams.query.TimestampedKeyQuery;
import org.apache.kafka.streams.state.BuiltInDslStoreSuppliers.RocksDBDslStoreSuppliers;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.ValueAndTimestamp;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The stores inside Kafka's own wrappers and operators. */
class DslTest {
    @TempDir
    Path directory;

    @ParameterizedTest
    @ValueSource(strings = {"DEFAULT", "HEADERS"})
    void theOneSettingChangesTheStoresAndNoResult(String format) throws IOException {
        // Two tables, a count, the sessions, a global table, the outer join's three, and the foreign-key join's.
        assertThat(run(PioStores.class, format, 9))
                .hasSizeGreaterThan(200)
                .isEqualTo(run(RocksDBDslStoreSuppliers.class, format, 0));
    }

    private List<String> run(Class<?> suppliers, String format, int piotreeStores) throws IOException {
        List<String> results = new ArrayList<>();
        StreamsBuilder builder = new StreamsBuilder();
        KStream<String, String> left = builder.stream("left");
        KTable<String, String> orders = builder.table("orders", Materialized.as("orders"));
        KTable<String, String> customers = builder.table("customers", Materialized.as("customers"));
        Duration window = Duration.ofMillis(5);
        List<KStream<?, ?>> outputs = List.of(
                left.groupByKey().count(Materialized.as("counts")).toStream(),
                left.groupByKey()
                        .windowedBy(SessionWindows.ofInactivityGapWithNoGrace(window))
                        .count()
                        .toStream(),
                left.outerJoin(
                        builder.<String, String>stream("right"),
                        (a, b) -> a + "&" + b,
                        JoinWindows.ofTimeDifferenceWithNoGrace(window)),
                left.join(builder.<String, String>globalTable("global"), (key, value) -> value, (a, b) -> a + b),
                orders.join(customers, order -> order, (a, b) -> a + b).toStream());
        outputs.forEach(output -> output.foreach((key, value) -> results.add(key + "=" + value)));

        Properties config = config();
        config.put(StreamsConfig.DSL_STORE_SUPPLIERS_CLASS_CONFIG, suppliers);
        config.put(StreamsConfig.DSL_STORE_FORMAT_CONFIG, format);
        config.put(StreamsConfig.InternalConfig.EMIT_INTERVAL_MS_KSTREAMS_OUTER_JOIN_SPURIOUS_RESULTS_FIX, 0L);
        try (TopologyTestDriver driver = new TopologyTestDriver(builder.build(), config)) {
            List<String> topics = List.of("left", "right", "orders", "customers", "global");
            Random random = new Random(1);
            for (long time = 0; time < 300; time++) {
                String value = random.nextInt(8) == 0 ? null : "k" + random.nextInt(6);
                input(driver, topics.get(random.nextInt(topics.size())))
                        .pipeInput("k" + random.nextInt(6), value, time);
            }
            try (KeyValueIterator<String, ValueAndTimestamp<Long>> counts =
                    driver.<String, Long>getTimestampedKeyValueStore("counts").all()) {
                counts.forEachRemaining(count -> results.add(count.toString()));
            }
            try (Stream<Path> files = Files.walk(directory)) {
                assertThat(files.filter(file -> file.endsWith("piotree.data"))).hasSize(piotreeStores);
            }
        }
        return results;
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void eitherSupplierServesATableAndItsQueries(boolean timestamped) {
        StreamsBuilder builder = new StreamsBuilder();
        builder.table(
                "left",
                Materialized.<String, String>as(
                                timestamped
                                        ? PioStores.persistentTimestampedKeyValueStore("table")
                                        : PioStores.persistentKeyValueStore("table"))
                        .withCachingDisabled());
        try (TopologyTestDriver driver = new TopologyTestDriver(builder.build(), config())) {
            input(driver, "left").pipeInput("a", "1", 77L);
            var store = driver.getAllStateStores().get("table");
            QueryConfig config = new QueryConfig(false);

            assertThat(store.query(TimestampedKeyQuery.<String, String>withKey("a"), PositionBound.unbounded(), config)
                            .getResult())
                    .isEqualTo(ValueAndTimestamp.make("1", timestamped ? 77 : -1));
            try (KeyValueIterator<String, String> all = store.query(
                            RangeQuery.<String, String>withNoBounds(), PositionBound.unbounded(), config)
                    .getResult()) {
                assertThat(all).toIterable().containsExactly(KeyValue.pair("a", "1"));
            }
        }
    }

    @ParameterizedTest
    @CsvSource({"0, DEFAULT, false", "10, HEADERS, false", "20, DEFAULT, true"})
    void randomTopologiesGiveRocksDbsResults(long first, String format, boolean held) throws IOException {
        for (long seed = first; seed < first + Long.getLong("seeds", 6); seed++) {
            RandomTopologies.compare(
                    directory,
                    seed,
                    Map.of(
                            StreamsConfig.DSL_STORE_FORMAT_CONFIG,
                            format,
                            StreamsConfig.TRANSACTIONAL_STATE_STORES_CONFIG,
                            held,
                            StreamsConfig.PROCESSING_GUARANTEE_CONFIG,
                            held ? StreamsConfig.EXACTLY_ONCE_V2 : StreamsConfig.AT_LEAST_ONCE));
        }
    }

    private Properties config() {
        Properties config = new Properties();
        config.put(StreamsConfig.APPLICATION_ID_CONFIG, "dsl");
        config.put(StreamsConfig.STATE_DIR_CONFIG, directory.toString());
        config.put(StreamsConfig.DEFAULT_KEY_SERDE_CLASS_CONFIG, Serdes.StringSerde.class);
        config.put(StreamsConfig.DEFAULT_VALUE_SERDE_CLASS_CONFIG, Serdes.StringSerde.class);
        return config;
    }

    private static TestInputTopic<String, String> input(TopologyTestDriver driver, String topic) {
        return driver.createInputTopic(topic, new StringSerializer(), new StringSerializer());
    }
}
