package io.piotree.kafka;

import static io.piotree.kafka.TaskContext.CHANGELOG;
import static io.piotree.kafka.TaskContext.PARTITION;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.DslStoreFormat;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsConfig.InternalConfig;
import org.apache.kafka.streams.query.KeyQuery;
import org.apache.kafka.streams.query.Position;
import org.apache.kafka.streams.query.PositionBound;
import org.apache.kafka.streams.query.Query;
import org.apache.kafka.streams.query.QueryConfig;
import org.apache.kafka.streams.query.QueryResult;
import org.apache.kafka.streams.query.RangeQuery;
import org.apache.kafka.streams.query.TimestampedKeyQuery;
import org.apache.kafka.streams.state.BuiltInDslStoreSuppliers;
import org.apache.kafka.streams.state.DslKeyValueParams;
import org.apache.kafka.streams.state.HeadersBytesStore;
import org.apache.kafka.streams.state.HeadersBytesStoreSupplier;
import org.apache.kafka.streams.state.KeyValueBytesStoreSupplier;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.TimestampedBytesStore;
import org.apache.kafka.streams.state.internals.PositionSerde;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** One random history goes to our store and to Kafka's RocksDB store, and every answer must be the same. */
class DifferentialTest {
    private static final int STEPS = 4000;
    private static final byte[] ALPHABET = {0, 1, 0x7f, (byte) 0x80, (byte) 0xff};
    private static final TopicPartition OTHER_CHANGELOG = new TopicPartition("changelog", 9);

    // So little memory that the entries are spread over the queue and the leaves.
    private static final Map<String, Object> CONFIG =
            Map.of(PioStores.MEMORY_BUDGET_CONFIG, 1 << 20, InternalConfig.IQ_CONSISTENCY_OFFSET_VECTOR_ENABLED, true);

    private Random random;
    private long offset;

    private static final class Side {
        final KeyValueBytesStoreSupplier supplier;
        final TaskContext context;
        final KeyValueStore<Bytes, byte[]> store;

        Side(KeyValueBytesStoreSupplier supplier, Path directory) {
            this.supplier = supplier;
            context = new TaskContext(directory, CONFIG);
            store = context.open(supplier);
        }

        Object state() {
            return Arrays.asList(
                    store.getPosition(), store.committedOffset(CHANGELOG), store.committedOffset(OTHER_CHANGELOG));
        }
    }

    @ParameterizedTest
    @CsvSource({"PLAIN, 1", "TIMESTAMPED, 2", "HEADERS, 3"})
    void everyAnswerIsRocksDbs(DslStoreFormat format, long seed, @TempDir Path directory) {
        random = new Random(seed);
        DslKeyValueParams params = new DslKeyValueParams("store", format);
        Side ours = new Side(new PioStores().keyValueStore(params), directory.resolve("ours"));
        Side theirs = new Side(BuiltInDslStoreSuppliers.ROCKS_DB.keyValueStore(params), directory.resolve("theirs"));
        try {
            assertThat(markers(ours)).isEqualTo(markers(theirs));
            for (int i = 0; i < STEPS; i++) {
                Function<Side, Object> step = i % 500 == 499 ? reopen() : randomStep();
                assertThat(step.apply(ours)).as("step %d", i).isEqualTo(step.apply(theirs));
                assertThat(ours.state()).as("after step %d", i).isEqualTo(theirs.state());
            }
            assertThat(read(ours.store.all(), STEPS))
                    .hasSizeGreaterThan(1000)
                    .isEqualTo(read(theirs.store.all(), STEPS));
        } finally {
            ours.store.close();
            theirs.store.close();
        }
    }

    private static List<Boolean> markers(Side side) {
        return List.of(
                side.supplier instanceof HeadersBytesStoreSupplier,
                side.store instanceof HeadersBytesStore,
                side.store instanceof TimestampedBytesStore,
                side.store.persistent());
    }

    private Function<Side, Object> randomStep() {
        Bytes key = key();
        byte[] value = value();
        Bytes from = bound();
        Bytes to = bound();
        int limit = random.nextInt(40);
        return switch (random.nextInt(16)) {
            case 0, 1, 2 -> processing(side -> run(() -> side.store.put(key, value)));
            case 3 -> processing(side -> show(side.store.putIfAbsent(key, value)));
            case 4 -> processing(side -> show(side.store.delete(key)));
            case 5 -> putAll();
            case 6 -> restore();
            case 7 -> side -> show(side.store.get(key));
            case 8 -> side -> read(side.store.range(from, to), limit);
            case 9 -> side -> read(side.store.reverseRange(from, to), limit);
            case 10 -> side -> List.of(read(side.store.all(), limit), read(side.store.reverseAll(), limit));
            case 11 -> prefixScan(key.get(), limit);
            case 12 -> query(random.nextInt(8) == 0 ? TimestampedKeyQuery.withKey(key) : KeyQuery.withKey(key), limit);
            case 13 -> {
                RangeQuery<Bytes, byte[]> range = RangeQuery.withRange(from, to);
                List<Query<?>> orders = List.of(range, range.withAscendingKeys(), range.withDescendingKeys());
                yield query(orders.get(random.nextInt(3)), limit);
            }
            case 14 ->
                processing(side -> {
                    KeyValueIterator<Bytes, byte[]> before = side.store.range(key, null);
                    side.store.put(key, value);
                    return read(before, limit);
                });
            default -> commit();
        };
    }

    private Function<Side, Object> processing(Function<Side, Object> write) {
        String topic = Arrays.asList("left", "right", null).get(random.nextInt(3));
        long at = ++offset - random.nextInt(3);
        return side -> {
            side.context.processing(topic, at);
            return write.apply(side);
        };
    }

    private Function<Side, Object> putAll() {
        List<KeyValue<Bytes, byte[]>> entries = new ArrayList<>();
        for (int i = batchSize(); i > 0; i--) {
            entries.add(KeyValue.pair(key(), value()));
        }
        return processing(side -> run(() -> side.store.putAll(entries)));
    }

    private Function<Side, Object> restore() {
        List<ConsumerRecord<byte[], byte[]>> records = new ArrayList<>();
        for (int i = batchSize(); i > 0; i--) {
            ConsumerRecord<byte[], byte[]> record = TaskContext.change(++offset, key().get(), value());
            Position position = Position.emptyPosition().withComponent("left", PARTITION, offset);
            record.headers()
                    .add("v", new byte[] {0})
                    .add("c", PositionSerde.serialize(position).array());
            records.add(record);
        }
        return side -> run(() -> side.context.restore(records));
    }

    private Function<Side, Object> prefixScan(byte[] key, int limit) {
        // Kafka finds a prefix's end by adding one with carry, so it strays past a prefix such as 01 FF.
        int length = key.length;
        while (length > 0 && key[length - 1] == (byte) 0xff) {
            length--;
        }
        byte[] prefix = Arrays.copyOf(key, length == 0 ? key.length : length);
        return side -> read(side.store.prefixScan(prefix, new ByteArraySerializer()), limit);
    }

    private Function<Side, Object> query(Query<?> query, int limit) {
        String topic = List.of("left", "right", "unseen").get(random.nextInt(3));
        PositionBound bound = PositionBound.at(Position.emptyPosition()
                .withComponent(topic, PARTITION + random.nextInt(2), offset - random.nextInt(10)));
        QueryConfig config = new QueryConfig(random.nextBoolean());
        return side -> {
            QueryResult<?> result = side.store.query(query, bound, config);
            Object answer = result.isFailure()
                    ? result.getFailureReason()
                    : result.getResult() instanceof KeyValueIterator<?, ?> iterator
                            ? read(iterator, limit)
                            : show((byte[]) result.getResult());
            return List.of(
                    answer, result.getPosition(), result.getExecutionInfo().size());
        };
    }

    /** After a write, since our store does not move an offset on until it has had one. */
    private Function<Side, Object> commit() {
        Map<TopicPartition, Long> offsets = switch (random.nextInt(6)) {
            case 0 -> Map.of();
            case 1 -> Collections.singletonMap(CHANGELOG, null);
            case 2 -> Map.of(OTHER_CHANGELOG, offset);
            default -> Map.of(CHANGELOG, offset);
        };
        Bytes key = key();
        return processing(side -> run(() -> {
            side.store.put(key, key.get());
            side.store.commit(offsets);
        }));
    }

    private Function<Side, Object> reopen() {
        Function<Side, Object> commit = commit();
        return side -> {
            Object unused = commit.apply(side);
            side.store.close();
            side.store.init(side.context.withChangelog(CHANGELOG.topic()), side.store);
            return read(side.store.all(), STEPS);
        };
    }

    private int batchSize() {
        return random.nextInt(40) == 0 ? 1500 : random.nextInt(20);
    }

    private Bytes key() {
        byte[] key = new byte[random.nextInt(100) == 0 ? 2047 + random.nextInt(2) : random.nextInt(6)];
        for (int i = 0; i < key.length; i++) {
            key[i] = ALPHABET[random.nextInt(ALPHABET.length)];
        }
        return Bytes.wrap(key);
    }

    /** It may be open, or longer than any key. */
    private Bytes bound() {
        return switch (random.nextInt(10)) {
            case 0, 1 -> null;
            case 2 -> Bytes.wrap(Arrays.copyOf(key().get(), 3000));
            default -> key();
        };
    }

    private byte[] value() {
        if (random.nextInt(6) == 0) {
            return null;
        }
        byte[] value = new byte[random.nextInt(300) == 0 ? 20_000 : random.nextInt(8) * random.nextInt(100)];
        random.nextBytes(value);
        return value;
    }

    private static List<String> read(KeyValueIterator<?, ?> iterator, int limit) {
        try (iterator) {
            List<String> entries = new ArrayList<>();
            while (entries.size() < limit && iterator.hasNext()) {
                Object peeked = iterator.peekNextKey();
                KeyValue<?, ?> entry = iterator.next();
                assertThat(entry.key).isEqualTo(peeked);
                entries.add(HexFormat.of().formatHex(((Bytes) entry.key).get()) + "=" + show((byte[]) entry.value));
            }
            return entries;
        }
    }

    private static String show(byte[] value) {
        return value == null ? "null" : value.length + " bytes with hash " + Arrays.hashCode(value);
    }

    private static Object run(Runnable action) {
        action.run();
        return "done";
    }
}
