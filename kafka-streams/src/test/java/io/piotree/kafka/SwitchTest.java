package io.piotree.kafka;

import static io.piotree.kafka.Entries.bytes;
import static org.apache.kafka.streams.StoreQueryParameters.fromNameAndType;
import static org.assertj.core.api.Assertions.assertThat;

import io.piotree.PioStore;
import io.piotree.kafka.state.Layout;
import io.piotree.kafka.state.Ledger;
import io.piotree.kafka.state.ValueFormat;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.utils.Utils;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.errors.StreamsException;
import org.apache.kafka.streams.errors.StreamsUncaughtExceptionHandler.StreamThreadExceptionResponse;
import org.apache.kafka.streams.processor.api.ContextualProcessor;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.QueryableStoreTypes;
import org.apache.kafka.streams.state.StoreBuilder;
import org.apache.kafka.streams.state.Stores;
import org.apache.kafka.streams.state.ValueTimestampHeaders;
import org.apache.kafka.streams.state.WindowStore;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.function.ThrowingConsumer;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * State with no changelog, among stores that change hands under exactly-once, on a real broker. The input is read once,
 * so whatever Kafka wipes stays lost.
 *
 * <p>An application is written as its stores, each KIND:NAME, in the order in which they open. A + marks one with a
 * changelog, and a / starts another subtopology, whose tasks run on the same thread.
 */
@Timeout(value = 240, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class SwitchTest {
    private static final List<String> KEYS = List.of("a", "b", "c", "d", "e", "f");
    private static final List<String> TASKS = List.of("0_0", "0_1");
    private static final Logger LOG = Logger.getLogger("io.piotree.kafka");
    private static final AtomicInteger APPS = new AtomicInteger();

    private static Broker broker;

    @TempDir
    Path directory;

    private final String app = "switch" + APPS.incrementAndGet();
    private final Properties settings = new Properties();
    private final Queue<String> complaints = new ConcurrentLinkedQueue<>();
    private final Handler errors = new Handler() {
        @Override
        public void publish(LogRecord record) {
            if (record.getLevel().equals(Level.SEVERE)) {
                complaints.add(record.getMessage());
            }
        }

        @Override
        public void flush() {}

        @Override
        public void close() {}
    };

    @BeforeAll
    static void startBroker(@TempDir Path data) throws IOException {
        broker = new Broker(data);
    }

    @AfterAll
    static void stopBroker() {
        broker.close();
    }

    @BeforeEach
    void listen() {
        LOG.addHandler(errors);
    }

    @AfterEach
    void stopListening() {
        LOG.removeHandler(errors);
    }

    @ParameterizedTest
    @CsvSource({
        "rocks:a rocks:b window:w,          pio:a stamped:b pio-window:w",
        "window:w rocks:a rocks:b,          window:w rocks:a pio:b",
        "rocks:a+ rocks:b window:w+ rocks:d, pio:a+ pio:b pio-window:w+ pio:d",
        "rocks:a+ window:w / rocks:b,       pio:a+ pio-window:w / pio:b"
    })
    void aSwitchKeepsStateThatHasNoChangelog(String before, String after) throws Throwable {
        fill(before);
        assertWhole(after);
        assertWhole(after);
    }

    @ParameterizedTest
    @CsvSource({
        "window:w rocks:a headers:b, window:w rocks:a pio:b",
        "pio:a pio:b pio:c / rocks:d, pio:a stamped:b pio:c / rocks:d"
    })
    void aRefusedSwitchCanBeTriedAgainAndTakenBack(String before, String after) throws Throwable {
        fill(before);
        assertRefused(after, "no changelog", () -> {});
        assertRefused(after, "no changelog", () -> {});
        assertWhole(before);
    }

    @Test
    void aKillDuringARefusalLosesNothing(@TempDir Path elsewhere) throws Throwable {
        Path killed = elsewhere.resolve("killed");
        String before = "rocks:a window:w pio:b headers:c";
        fill(before);
        assertRefused(
                "rocks:a window:w pio:b pio:c", "no changelog", () -> Directories.copyWhenStill(directory, killed));
        directory = killed;
        assertWhole(before);
    }

    @ParameterizedTest
    @CsvSource({"lots, piotree.memory.budget.bytes", "1048576, serves at most 2 open stores"})
    void aBudgetThatIsWrongOrTooSmallLosesNothing(String budget, String reason) throws Throwable {
        String stores = "window:w pio:a pio:b";
        fill(stores);
        settings.put(PioStores.MEMORY_BUDGET_CONFIG, budget);
        assertRefused(stores, reason, () -> {});
        settings.clear();
        assertWhole(stores);
    }

    @Test
    void aTaskWaitsForADamagedStoreAndStartsOnceItIsMended() throws Throwable {
        String stores = "rocks:a pio:b pio:c";
        fill(stores);
        Path file = task("0_1").resolve("c/piotree.data");
        byte[] sound = Files.readAllBytes(file);
        Files.write(file, new byte[sound.length]);
        run(stores, streams -> {
            awaitComplaint(file.toString());
            Files.write(file, sound);
            awaitKeys(streams, stores);
        });
    }

    @ParameterizedTest
    @CsvSource({
        "rocks:a+ rocks:b window:w, pio:a+ rocks:b window:w",
        "pio:a+ pio:b window:w,     rocks:a+ pio:b window:w",
        "window:w headers:a+,       window:w pio:a+",
        "pio:b memory:a+,           pio:b pio:a+"
    })
    void aStoreWithAChangelogGoesToAndFroAlone(String one, String other) throws Throwable {
        fill(one);
        assertWhole(other);
        assertWhole(one);
        assertWhole(other);
    }

    /** The ledgers are those that a kill leaves while entries are discarded, and that a task's first run once did. */
    @ParameterizedTest
    @CsvSource({"IN_DOUBT", "COMMITTED"})
    void aStoreThatHasLostItsOffsetIsRebuiltAlone(Ledger.Status status) throws Throwable {
        String stores = "rocks:b pio:a+ pio:c";
        fill(stores);
        for (String task : TASKS) {
            try (PioStore raw = PioStore.open(task(task).resolve("a"))) {
                Ledger ledger = Ledger.empty(Layout.ofKeys(ValueFormat.PLAIN)).with(status);
                raw.tree("kafka-streams").put(bytes("ledger"), ledger.encode());
                raw.tree("entries").put(bytes("stale"), bytes("stale"));
            }
        }
        assertWhole(stores);
    }

    @Test
    void stateThatTheFirstReleaseMovedOutComesBackAndSurvivesGoingBack() throws Throwable {
        String before = "rocks:a+ rocks:b";
        fill(before);
        for (String name : TASKS) {
            Files.move(task(name).resolve("rocksdb/a"), task(name).resolve("rocksdb/a~replaced"));
            Files.move(task(name).resolve("rocksdb/b"), task(name + "~b~refused"));
        }
        assertWhole("pio:a+ rocks:b");
        assertWhole(before);
    }

    private Path task(String name) {
        return directory.resolve(app).resolve(name);
    }

    private void fill(String stores) throws Throwable {
        for (int i = 0; i < stores.split("/", -1).length; i++) {
            broker.createTopics(app + "-" + i);
            broker.send(app + "-" + i, KEYS);
        }
        assertWhole(stores);
    }

    private void assertWhole(String stores) throws Throwable {
        run(stores, streams -> awaitKeys(streams, stores));
    }

    private void assertRefused(String stores, String reason, Executable meanwhile) throws Throwable {
        run(stores, streams -> {
            awaitComplaint(reason);
            meanwhile.execute();
        });
    }

    private void awaitComplaint(String reason) throws Throwable {
        Eventually.holds(() -> assertThat(complaints).anyMatch(complaint -> complaint.contains(reason)));
    }

    private static void awaitKeys(KafkaStreams streams, String stores) throws Throwable {
        Eventually.holds(() -> assertThat(streams.state()).isEqualTo(KafkaStreams.State.RUNNING));
        for (String store : stores.split("[ /]+", -1)) {
            Eventually.holds(() -> assertThat(keys(streams, store)).as(store).hasSameElementsAs(KEYS));
        }
    }

    private static List<String> keys(KafkaStreams streams, String store) {
        List<String> keys = new ArrayList<>();
        if (store.contains("window:")) {
            try (var all = streams.store(
                            fromNameAndType(nameOf(store), QueryableStoreTypes.<String, String>windowStore()))
                    .all()) {
                all.forEachRemaining(entry -> keys.add(entry.key.key()));
            }
        } else {
            keys.addAll(CountingApp.entries(streams, nameOf(store)).keySet());
        }
        return keys;
    }

    private void run(String stores, ThrowingConsumer<KafkaStreams> body) throws Throwable {
        Properties config = CountingApp.config(app, broker.address(), directory.toString());
        config.put(StreamsConfig.NUM_STANDBY_REPLICAS_CONFIG, 0);
        config.putAll(settings);
        complaints.clear();
        KafkaStreams streams = new KafkaStreams(topology(stores), config);
        streams.setUncaughtExceptionHandler(e -> {
            complaints.add(Utils.stackTrace(e));
            return StreamThreadExceptionResponse.SHUTDOWN_CLIENT;
        });
        try {
            try {
                streams.start();
            } catch (StreamsException e) {
                complaints.add(Utils.stackTrace(e));
            }
            body.accept(streams);
        } finally {
            CountingApp.stop(streams);
        }
    }

    private Topology topology(String stores) {
        Topology topology = new Topology();
        String[] parts = stores.split(" / ", -1);
        for (int i = 0; i < parts.length; i++) {
            topology.addSource("source" + i, app + "-" + i);
            for (String store : parts[i].split(" ", -1)) {
                // Kafka opens stores in the order of their processors.
                topology.addProcessor("keep-" + nameOf(store), () -> new Keep(store), "source" + i);
                StoreBuilder<?> builder = builder(store);
                if (!store.endsWith("+")) {
                    builder.withLoggingDisabled();
                }
                topology.addStateStore(builder, "keep-" + nameOf(store));
            }
        }
        return topology;
    }

    private static StoreBuilder<?> builder(String store) {
        String name = nameOf(store);
        Serde<String> text = Serdes.String();
        Duration day = Duration.ofDays(1);
        return switch (store.substring(0, store.indexOf(':'))) {
            case "pio" -> Stores.keyValueStoreBuilder(PioStores.persistentKeyValueStore(name), text, text);
            case "rocks" -> Stores.keyValueStoreBuilder(Stores.persistentKeyValueStore(name), text, text);
            case "memory" -> Stores.keyValueStoreBuilder(Stores.inMemoryKeyValueStore(name), text, text);
            case "stamped" ->
                Stores.timestampedKeyValueStoreBuilder(PioStores.persistentTimestampedKeyValueStore(name), text, text);
            case "headers" ->
                Stores.timestampedKeyValueStoreWithHeadersBuilder(
                        Stores.persistentTimestampedKeyValueStoreWithHeaders(name), text, text);
            case "window" -> Stores.windowStoreBuilder(Stores.persistentWindowStore(name, day, day, false), text, text);
            case "pio-window" ->
                Stores.windowStoreBuilder(PioStores.persistentWindowStore(name, day, day, false), text, text);
            default -> throw new IllegalArgumentException(store);
        };
    }

    private static String nameOf(String store) {
        return store.substring(store.indexOf(':') + 1).replace("+", "");
    }

    private static final class Keep extends ContextualProcessor<String, String, Void, Void> {
        private final String store;

        Keep(String store) {
            this.store = store;
        }

        @Override
        public void process(Record<String, String> record) {
            if (store.contains("window:")) {
                WindowStore<String, String> windows = context().getStateStore(nameOf(store));
                windows.put(record.key(), record.value(), record.timestamp());
            } else {
                KeyValueStore<String, Object> entries = context().getStateStore(nameOf(store));
                entries.put(
                        record.key(),
                        store.startsWith("headers")
                                ? ValueTimestampHeaders.make(record.value(), record.timestamp(), record.headers())
                                : record.value());
            }
        }
    }
}
