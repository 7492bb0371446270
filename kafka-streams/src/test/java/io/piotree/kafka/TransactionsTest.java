package io.piotree.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.piotree.KeyRange;
import io.piotree.PioStore;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Properties;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.kstream.Windowed;
import org.apache.kafka.streams.kstream.internals.SessionWindow;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.processor.TaskId;
import org.apache.kafka.streams.processor.api.MockProcessorContext;
import org.apache.kafka.streams.query.MultiVersionedKeyQuery;
import org.apache.kafka.streams.query.Position;
import org.apache.kafka.streams.query.PositionBound;
import org.apache.kafka.streams.query.Query;
import org.apache.kafka.streams.query.QueryConfig;
import org.apache.kafka.streams.query.QueryResult;
import org.apache.kafka.streams.query.RangeQuery;
import org.apache.kafka.streams.query.WindowRangeQuery;
import org.apache.kafka.streams.state.KeyValueBytesStoreSupplier;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.ReadOnlyKeyValueStore;
import org.apache.kafka.streams.state.SessionStore;
import org.apache.kafka.streams.state.StoreSupplier;
import org.apache.kafka.streams.state.VersionedBytesStore;
import org.apache.kafka.streams.state.VersionedBytesStoreSupplier;
import org.apache.kafka.streams.state.VersionedRecord;
import org.apache.kafka.streams.state.WindowStore;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Stores that hold their writes back until Kafka commits them. */
class TransactionsTest {
    private static final Map<String, Object> CONFIG = Map.of(
            StreamsConfig.PROCESSING_GUARANTEE_CONFIG,
            StreamsConfig.EXACTLY_ONCE_V2,
            StreamsConfig.TRANSACTIONAL_STATE_STORES_CONFIG,
            "true",
            PioStores.MEMORY_BUDGET_CONFIG,
            1 << 20);
    private static final Duration HOUR = Duration.ofHours(1);

    @TempDir
    Path directory;

    /** One kind of store, with a write at a time, and a query that lists what it has. */
    private record Kind(StoreSupplier<?> supplier, Write write, Query<?> query) {}

    private interface Write {
        void to(StateStore store, String value, long time);
    }

    @SuppressWarnings("unchecked")
    static Stream<Kind> kinds() {
        Bytes key = Entries.key("k");
        Instant end = Instant.ofEpochMilli(Long.MAX_VALUE);
        return Stream.of(
                new Kind(
                        PioStores.persistentKeyValueStore("s"),
                        (store, value, time) -> ((KeyValueStore<Bytes, byte[]>) store).put(key, Entries.bytes(value)),
                        RangeQuery.withNoBounds()),
                new Kind(
                        PioStores.persistentWindowStore("s", HOUR, HOUR, false),
                        (store, value, time) ->
                                ((WindowStore<Bytes, byte[]>) store).put(key, Entries.bytes(value), time),
                        WindowRangeQuery.withWindowStartRange(Instant.EPOCH, end)),
                new Kind(
                        PioStores.persistentSessionStore("s", HOUR),
                        (store, value, time) -> ((SessionStore<Bytes, byte[]>) store)
                                .put(new Windowed<>(key, new SessionWindow(time, time)), Entries.bytes(value)),
                        WindowRangeQuery.withKey(key)),
                new Kind(
                        PioStores.persistentVersionedKeyValueStore("s", Duration.ZERO),
                        (store, value, time) -> ((VersionedBytesStore) store).put(key, Entries.bytes(value), time),
                        MultiVersionedKeyQuery.withKey(key)));
    }

    /** The second write is so much later that it expires the first. */
    @ParameterizedTest
    @MethodSource("kinds")
    void aWriteAndWhatItExpiresCountOnlyOnceItIsCommitted(Kind kind) {
        TaskContext context = new TaskContext(directory, CONFIG);
        StateStore store = context.open(kind.supplier());
        context.processing("input", 1);
        kind.write().to(store, "committed", 1000);
        store.commit(Map.of(TaskContext.CHANGELOG, 7L));
        assertThat(store.approximateNumUncommittedBytes()).isZero();

        for (String value : List.of("aborted", "later")) {
            context.processing("input", 2);
            kind.write().to(store, value, 10 * HOUR.toMillis());
            assertThat(store.approximateNumUncommittedBytes()).isPositive();
            assertAnswers(store, kind, IsolationLevel.READ_UNCOMMITTED, value, 2);
            assertAnswers(store, kind, IsolationLevel.READ_COMMITTED, "committed", 1);
            if (value.equals("aborted")) {
                store.close();
                store = context.open(kind.supplier());
                assertThat(store.committedOffset(TaskContext.CHANGELOG)).isEqualTo(7);
                assertAnswers(store, kind, IsolationLevel.READ_UNCOMMITTED, "committed", 1);
            }
        }
        store.commit(Map.of(TaskContext.CHANGELOG, 8L));
        assertAnswers(store, kind, IsolationLevel.READ_COMMITTED, "later", 2);
        store.close();

        String files = kind.supplier() instanceof KeyValueBytesStoreSupplier ? "s" : "s~piotree";
        try (PioStore raw = PioStore.open(directory.resolve(files))) {
            // A version's segment is that of the time when it ended.
            assertThat(raw.tree("entries").approximateCount(KeyRange.all()))
                    .isEqualTo(kind.supplier() instanceof VersionedBytesStoreSupplier ? 2 : 1);
        }
    }

    private static void assertAnswers(StateStore store, Kind kind, IsolationLevel level, String value, long offset) {
        QueryResult<?> result = store.query(kind.query(), PositionBound.unbounded(), new QueryConfig(false, level));
        List<String> values = new ArrayList<>();
        ((Iterator<?>) result.getResult())
                .forEachRemaining(entry -> values.add(new String(
                        (byte[])
                                (entry instanceof KeyValue<?, ?> pair
                                        ? pair.value
                                        : ((VersionedRecord<?>) entry).value()),
                        UTF_8)));
        assertThat(values).containsExactly(value);
        assertThat(result.getPosition())
                .isEqualTo(Position.emptyPosition().withComponent("input", TaskContext.PARTITION, offset));
    }

    @Test
    void aTaskThatKafkaGivesUpOnKeepsNothingThatWasHeld() {
        TaskContext context = new TaskContext(directory, CONFIG);
        KeyValueStore<Bytes, byte[]> store = context.open(PioStores.persistentKeyValueStore("s"));
        store.put(Entries.key("a"), Entries.bytes("aborted"));
        store.commit(Map.of());
        store.close();

        store = context.open(PioStores.persistentKeyValueStore("s"));
        assertThat(Entries.of(store)).isEmpty();
        store.close();
    }

    /** Each iterator is read only after more writes and commits, and must give what there was when it was made. */
    @Test
    void iteratorsAreOfOneMomentAtEitherLevel() {
        Random random = new Random(1);
        KeyValueStore<Bytes, byte[]> store =
                new TaskContext(directory, CONFIG).open(PioStores.persistentKeyValueStore("s"));
        NavigableMap<String, String> all = new TreeMap<>();
        NavigableMap<String, String> committed = new TreeMap<>();
        Deque<Runnable> checks = new ArrayDeque<>();
        for (long step = 0; step < 20_000; step++) {
            String key = "k" + random.nextInt(300);
            String value = random.nextInt(3) == 0 ? null : "v" + step;
            byte[] reused = value == null ? null : Entries.bytes(value);
            store.put(Entries.key(key), reused);
            all.compute(key, (same, old) -> value);
            if (reused != null) {
                Arrays.fill(reused, (byte) 0);
            }
            if (random.nextInt(200) == 0) {
                store.commit(Map.of(TaskContext.CHANGELOG, step));
                committed = new TreeMap<>(all);
            } else if (random.nextInt(10) == 0) {
                boolean onlyCommitted = random.nextBoolean();
                checks.add(scan(
                        store.readOnly(onlyCommitted ? IsolationLevel.READ_COMMITTED : IsolationLevel.READ_UNCOMMITTED),
                        onlyCommitted ? committed : all,
                        random));
            }
            if (checks.size() > 20) {
                checks.remove().run();
            }
        }
        store.close();
    }

    private static Runnable scan(
            ReadOnlyKeyValueStore<Bytes, byte[]> store, NavigableMap<String, String> model, Random random) {
        String low = "k" + random.nextInt(300);
        String high = low.substring(0, Math.min(low.length(), 1 + random.nextInt(3))) + "z";
        boolean descending = random.nextBoolean();
        NavigableMap<String, String> within = model.subMap(low, true, high, true);
        List<String> expected = (descending ? within.descendingMap() : within)
                .entrySet().stream().map(Object::toString).toList();
        KeyValueIterator<Bytes, byte[]> iterator = descending
                ? store.reverseRange(Entries.key(low), Entries.key(high))
                : store.range(Entries.key(low), Entries.key(high));
        assertThat(store.get(Entries.key(low)))
                .isEqualTo(model.containsKey(low) ? Entries.bytes(model.get(low)) : null);
        return () -> {
            try (iterator) {
                assertThat(iterator)
                        .toIterable()
                        .map(entry -> entry.key + "=" + new String(entry.value, UTF_8))
                        .isEqualTo(expected);
            }
        };
    }

    @Test
    void aGlobalStoreHoldsNothingBack() {
        Properties config = new Properties();
        config.putAll(CONFIG);
        KeyValueStore<Bytes, byte[]> store =
                PioStores.persistentKeyValueStore("s").get();
        store.init(
                new MockProcessorContext<>(config, new TaskId(-1, -1), directory.toFile()).getStateStoreContext(),
                store);
        store.put(Entries.key("a"), Entries.bytes("v"));
        assertThat(store.approximateNumUncommittedBytes()).isZero();
        store.close();
    }
}
