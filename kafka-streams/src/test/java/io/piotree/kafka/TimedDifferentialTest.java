package io.piotree.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.record.TimestampType;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.common.utils.Utils;
import org.apache.kafka.streams.DslStoreFormat;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.kstream.EmitStrategy;
import org.apache.kafka.streams.kstream.Windowed;
import org.apache.kafka.streams.kstream.internals.SessionWindow;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.query.MultiVersionedKeyQuery;
import org.apache.kafka.streams.query.PositionBound;
import org.apache.kafka.streams.query.Query;
import org.apache.kafka.streams.query.QueryConfig;
import org.apache.kafka.streams.query.QueryResult;
import org.apache.kafka.streams.query.VersionedKeyQuery;
import org.apache.kafka.streams.query.WindowKeyQuery;
import org.apache.kafka.streams.query.WindowRangeQuery;
import org.apache.kafka.streams.state.BuiltInDslStoreSuppliers;
import org.apache.kafka.streams.state.DslSessionParams;
import org.apache.kafka.streams.state.DslWindowParams;
import org.apache.kafka.streams.state.HeadersBytesStore;
import org.apache.kafka.streams.state.HeadersBytesStoreSupplier;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.SessionStore;
import org.apache.kafka.streams.state.StoreSupplier;
import org.apache.kafka.streams.state.Stores;
import org.apache.kafka.streams.state.TimestampedBytesStore;
import org.apache.kafka.streams.state.VersionedBytesStore;
import org.apache.kafka.streams.state.VersionedRecord;
import org.apache.kafka.streams.state.WindowStore;
import org.apache.kafka.streams.state.internals.SessionKeySchema;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** As {@link DifferentialTest}, for the stores whose entries expire. */
class TimedDifferentialTest {
    private static final int STEPS = 3000;
    private static final byte[] ALPHABET = {0, 1, 'a', (byte) 0xff};
    private static final Duration RETENTION = Duration.ofMinutes(5);
    private static final Duration SIZE = Duration.ofMinutes(1);
    private static final long TICK = 5000;

    @TempDir
    Path directory;

    private final List<Side> sides = new ArrayList<>();
    private Random random;
    private long now = 1_700_000_000_000L;
    private long offset;
    private int answers;

    private static final class Side {
        final StoreSupplier<?> supplier;
        final TaskContext context;
        StateStore store;

        Side(StoreSupplier<?> supplier, Path directory, boolean held) {
            this.supplier = supplier;
            context = new TaskContext(
                    directory,
                    Map.of(
                            PioStores.MEMORY_BUDGET_CONFIG,
                            1 << 20,
                            StreamsConfig.TRANSACTIONAL_STATE_STORES_CONFIG,
                            held));
            open(supplier);
        }

        void open(StoreSupplier<?> from) {
            store = context.open(from);
        }

        @SuppressWarnings("unchecked")
        WindowStore<Bytes, byte[]> windows() {
            return (WindowStore<Bytes, byte[]>) store;
        }

        @SuppressWarnings("unchecked")
        SessionStore<Bytes, byte[]> sessions() {
            return (SessionStore<Bytes, byte[]>) store;
        }

        VersionedBytesStore versions() {
            return (VersionedBytesStore) store;
        }
    }

    @AfterEach
    void close() {
        sides.forEach(side -> side.store.close());
    }

    @ParameterizedTest
    @CsvSource({
        "PLAIN, true, false, false",
        "PLAIN, true, false, true",
        "TIMESTAMPED, false, false, true",
        "HEADERS, false, false, false",
        "TIMESTAMPED, false, true, false",
        "HEADERS, false, true, true"
    })
    void windows(DslStoreFormat format, boolean duplicates, boolean onClose, boolean held) {
        DslWindowParams params =
                new DslWindowParams("store", RETENTION, SIZE, duplicates, strategy(onClose), onClose, format);
        run(
                new PioStores().windowStore(params),
                BuiltInDslStoreSuppliers.ROCKS_DB.windowStore(params),
                held,
                () -> windowStep(duplicates, onClose),
                () -> {
                    Bytes key = key();
                    byte[] value = value(false);
                    return side -> done(() -> side.windows().put(key, value, now));
                });
    }

    @ParameterizedTest
    @CsvSource({"PLAIN, false, false", "HEADERS, false, true", "PLAIN, true, true", "HEADERS, true, false"})
    void sessions(DslStoreFormat format, boolean onClose, boolean held) {
        DslSessionParams params = new DslSessionParams("store", RETENTION, strategy(onClose), format);
        run(
                new PioStores().sessionStore(params),
                BuiltInDslStoreSuppliers.ROCKS_DB.sessionStore(params),
                held,
                () -> sessionStep(onClose),
                () -> {
                    Windowed<Bytes> session = new Windowed<>(key(), new SessionWindow(now, now));
                    byte[] value = value(false);
                    return side -> done(() -> side.sessions().put(session, value));
                });
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void versions(boolean held) {
        run(
                PioStores.persistentVersionedKeyValueStore("store", RETENTION),
                Stores.persistentVersionedKeyValueStore("store", RETENTION),
                held,
                this::versionStep,
                () -> {
                    Bytes key = key();
                    byte[] value = value(false);
                    return side -> side.versions().put(key, value, now);
                });
    }

    /**
     * Our side is RocksDB too for the first third, and then takes over its state. The other is never reopened, since
     * RocksDB's stores then forget their time, and the versioned one its history.
     */
    private void run(
            StoreSupplier<?> ours,
            StoreSupplier<?> theirs,
            boolean held,
            Supplier<Function<Side, Object>> steps,
            Supplier<Function<Side, Object>> putsNow) {
        random = new Random(held ? 1 : 2);
        assertThat(markers(ours)).isEqualTo(markers(theirs));
        sides.add(new Side(theirs, directory.resolve("ours"), held));
        sides.add(new Side(theirs, directory.resolve("theirs"), held));
        for (int i = 0; i < STEPS; i++) {
            now += random.nextInt(400) == 0 ? 100 * TICK : random.nextInt(8) == 0 ? TICK : 0;
            offset++;
            sides.forEach(side -> side.context.processing("input", offset));
            if (i % 500 == 0 || random.nextInt(40) == 0) {
                compare(i, putsNow.get());
                sides.forEach(side -> side.context.commit(side.store, offset));
            }
            if (i % 500 == 0 && i >= STEPS / 3) {
                reopen(sides.get(0), ours);
                compare(i, putsNow.get());
            }
            compare(i, steps.get());
        }
        assertThat(answers).isGreaterThan(STEPS / 10);
    }

    private static void reopen(Side side, StoreSupplier<?> ours) {
        if (!side.store.getClass().getName().startsWith("io.piotree")) {
            // What counts is what RocksDB would have had after a restart.
            side.store.close();
            side.open(side.supplier);
        }
        List<?> before = List.of(side.store.committedOffset(TaskContext.CHANGELOG), side.store.getPosition());
        side.store.close();
        side.open(ours);
        assertThat(List.of(side.store.committedOffset(TaskContext.CHANGELOG), side.store.getPosition()))
                .isEqualTo(before);
    }

    private void compare(int step, Function<Side, Object> action) {
        assertThat(action.apply(sides.get(0))).as("step %d", step).isEqualTo(action.apply(sides.get(1)));
    }

    private static List<Boolean> markers(StoreSupplier<?> supplier) {
        StateStore store = supplier.get();
        return List.of(
                supplier instanceof HeadersBytesStoreSupplier,
                store instanceof HeadersBytesStore,
                store instanceof TimestampedBytesStore);
    }

    private Function<Side, Object> windowStep(boolean duplicates, boolean onClose) {
        Bytes key = key();
        Bytes low = bound();
        Bytes high = bound();
        long time = past();
        long from = past();
        long to = from + (random.nextInt(80) - 5) * TICK;
        byte[] value = value(true);
        boolean backward = random.nextBoolean();
        // Duplicates are numbered afresh at each open.
        boolean sorted = duplicates;
        return switch (random.nextInt(11)) {
            case 0, 1, 2, 3 -> side -> done(() -> side.windows().put(key, value, time));
            case 10 ->
                restore(
                        ByteBuffer.allocate(key.get().length + 12)
                                .put(key.get())
                                .putLong(time)
                                .putInt(duplicates ? 1_000_000 + (int) offset : 0)
                                .array(),
                        value,
                        time);
            case 4 -> side -> duplicates ? "" : show(side.windows().fetch(key, time));
            case 5 ->
                side -> read(
                        backward
                                ? side.windows().backwardFetch(key, from, to)
                                : side.windows().fetch(key, from, to),
                        sorted);
            case 6 ->
                side -> read(
                        between(
                                side,
                                low,
                                high,
                                (first, last) -> backward
                                        ? side.windows().backwardFetch(first, last, from, to)
                                        : side.windows().fetch(first, last, from, to)),
                        sorted || onClose);
            case 7 ->
                side -> read(
                        backward
                                ? side.windows().backwardFetchAll(from, to)
                                : side.windows().fetchAll(from, to),
                        sorted || onClose);
            case 8 ->
                query(
                        WindowKeyQuery.withKeyAndWindowStartRange(
                                key, Instant.ofEpochMilli(from), Instant.ofEpochMilli(to)),
                        sorted);
            default ->
                query(
                        backward
                                ? WindowRangeQuery.withKey(key)
                                : WindowRangeQuery.withWindowStartRange(
                                        Instant.ofEpochMilli(from), Instant.ofEpochMilli(to)),
                        sorted || onClose);
        };
    }

    private Function<Side, Object> sessionStep(boolean onClose) {
        Bytes key = key();
        Bytes low = bound();
        Bytes high = bound();
        long end = past();
        long start = end - random.nextInt(2) * TICK;
        long latest = end + (random.nextInt(80) - 5) * TICK;
        Windowed<Bytes> session = new Windowed<>(key, new SessionWindow(start, end));
        byte[] value = value(true);
        boolean backward = random.nextBoolean();
        return switch (random.nextInt(11)) {
            case 0, 1, 2, 3 -> side -> done(() -> side.sessions().put(session, value));
            case 10 -> restore(SessionKeySchema.toBinary(session).get(), value, end);
            case 4 -> side -> done(() -> side.sessions().remove(session));
            case 5 -> side -> show(side.sessions().fetchSession(key, start, end));
            case 6 ->
                side -> read(
                        backward
                                ? side.sessions().backwardFindSessions(key, end, latest)
                                : side.sessions().findSessions(key, end, latest),
                        false);
            case 7 ->
                side -> read(
                        between(
                                side,
                                low,
                                high,
                                (first, last) -> backward
                                        ? side.sessions().backwardFindSessions(first, last, end, latest)
                                        : side.sessions().findSessions(first, last, end, latest)),
                        false);
            case 8 ->
                side -> onClose && latest >= end
                        ? List.of(
                                read(side.sessions().findSessions(end, latest), true),
                                listOf(side.sessions().findSessions(end, latest)).stream()
                                        .map(entry -> entry.key.window().end())
                                        .toList())
                        : "";
            default -> query(WindowRangeQuery.withKey(key), false);
        };
    }

    private Function<Side, Object> versionStep() {
        Bytes key = key();
        long time = past();
        byte[] value = value(true);
        // Before that, RocksDB also gives what has expired and is still there.
        Instant from = Instant.ofEpochMilli(Math.max(time, now - RETENTION.toMillis()));
        MultiVersionedKeyQuery<Bytes, byte[]> since = MultiVersionedKeyQuery.<Bytes, byte[]>withKey(key)
                .fromTime(from)
                .toTime(Instant.ofEpochMilli(Long.MAX_VALUE));
        return switch (random.nextInt(11)) {
            case 0, 1, 2, 3 ->
                side -> value == null && isDeleted(side, key)
                        ? ""
                        : side.versions().put(key, value, time);

            case 10 -> restore(key.get(), value(false), time);
            case 4 -> side -> isDeleted(side, key) ? "" : show(side.versions().delete(key, time));
            case 5 -> side -> show(side.versions().get(key));
            case 6 -> side -> show(side.versions().get(key, time));
            case 7 -> query(VersionedKeyQuery.withKey(key).asOf(Instant.ofEpochMilli(time)), false);
            case 8 -> query(since.withAscendingTimestamps(), false);
            default -> query(since.withDescendingTimestamps(), false);
        };
    }

    /** RocksDB can forget the first of two deletes in a row, so those are left to {@link VersionsTest}. */
    private static boolean isDeleted(Side side, Bytes key) {
        return side.versions().get(key) == null;
    }

    /** After a commit, as for a task that has become a standby. */
    private Function<Side, Object> restore(byte[] key, byte[] value, long time) {
        ConsumerRecord<byte[], byte[]> record = new ConsumerRecord<>(
                "changelog",
                0,
                offset,
                time,
                TimestampType.CREATE_TIME,
                0,
                0,
                key,
                value,
                new RecordHeaders(),
                Optional.empty());
        return side -> done(() -> {
            side.context.commit(side.store, offset);
            side.context.restore(List.of(record));
            side.context.commit(side.store, offset);
        });
    }

    private Function<Side, Object> query(Query<?> query, boolean sorted) {
        return side -> {
            QueryResult<?> result = side.store.query(query, PositionBound.unbounded(), new QueryConfig(false));
            if (result.isFailure()) {
                return result.getFailureReason();
            }
            return result.getResult() instanceof Iterator<?> iterator
                    ? read(iterator, sorted)
                    : show(result.getResult());
        };
    }

    /** RocksDB's bounds lose some keys that are prefixes of others, so it is asked for all. */
    private Iterator<?> between(
            Side side,
            Bytes low,
            Bytes high,
            BiFunction<Bytes, Bytes, KeyValueIterator<Windowed<Bytes>, byte[]>> fetch) {
        if (side.store.getClass().getName().startsWith("io.piotree")) {
            return fetch.apply(low, high);
        }
        return listOf(fetch.apply(null, null)).stream()
                .filter(entry -> low == null || entry.key.key().compareTo(low) >= 0)
                .filter(entry -> high == null || entry.key.key().compareTo(high) <= 0)
                .iterator();
    }

    private static <K> List<KeyValue<K, byte[]>> listOf(KeyValueIterator<K, byte[]> iterator) {
        try (iterator) {
            return Utils.toList(iterator);
        }
    }

    private static EmitStrategy strategy(boolean onClose) {
        return onClose ? EmitStrategy.onWindowClose() : EmitStrategy.onWindowUpdate();
    }

    /** A quarter have expired. */
    private long past() {
        return now - random.nextInt(random.nextBoolean() ? 3 : 120) * TICK;
    }

    /** Many are prefixes of others. */
    private Bytes key() {
        byte[] key = new byte[1 + random.nextInt(2)];
        for (int i = 0; i < key.length; i++) {
            key[i] = ALPHABET[random.nextInt(ALPHABET.length)];
        }
        return Bytes.wrap(key);
    }

    private Bytes bound() {
        return random.nextInt(5) == 0 ? null : key();
    }

    private byte[] value(boolean mayDelete) {
        byte[] value = new byte[random.nextInt(4) * random.nextInt(200)];
        random.nextBytes(value);
        return mayDelete && random.nextInt(6) == 0 ? null : value;
    }

    private List<String> read(Iterator<?> iterator, boolean sorted) {
        List<String> entries = new ArrayList<>();
        iterator.forEachRemaining(entry -> entries.add(show(entry)));
        if (iterator instanceof AutoCloseable open) {
            Utils.closeQuietly(open, "an iterator");
        }
        return sorted ? entries.stream().sorted().toList() : entries;
    }

    private String show(Object answer) {
        if (answer instanceof KeyValue<?, ?> entry) {
            return entry.key + "=" + show(entry.value);
        } else if (answer instanceof VersionedRecord<?> version) {
            return version.timestamp() + " to " + version.validTo() + "=" + show(version.value());
        }
        answers += answer == null ? 0 : 1;
        return answer == null ? "null" : Integer.toString(Arrays.hashCode((byte[]) answer));
    }

    private static Object done(Runnable action) {
        action.run();
        return "done";
    }
}
