package io.piotree.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.kstream.EmitStrategy;
import org.apache.kafka.streams.kstream.JoinWindows;
import org.apache.kafka.streams.kstream.KGroupedStream;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.SessionWindows;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.processor.StateRestoreListener;
import org.apache.kafka.streams.processor.api.ContextualProcessor;
import org.apache.kafka.streams.query.KeyQuery;
import org.apache.kafka.streams.query.StateQueryRequest;
import org.apache.kafka.streams.state.Stores;
import org.apache.kafka.streams.state.TimestampedKeyValueStore;
import org.apache.kafka.streams.state.ValueAndTimestamp;
import org.apache.kafka.streams.state.WindowStore;

/**
 * An application with every kind of store, from APP-in to APP-out. It uses only what Kafka Streams 3.9 has. As a
 * process it answers a line for each line of its input, and stops when that ends.
 */
final class EveryStoreApp {
    /** With these, what is emitted does not depend on the wall clock. */
    static final Map<String, Object> COMMON = Map.of(
            StreamsConfig.DEFAULT_KEY_SERDE_CLASS_CONFIG,
            Serdes.StringSerde.class,
            StreamsConfig.DEFAULT_VALUE_SERDE_CLASS_CONFIG,
            Serdes.StringSerde.class,
            StreamsConfig.InternalConfig.EMIT_INTERVAL_MS_KSTREAMS_OUTER_JOIN_SPURIOUS_RESULTS_FIX,
            0L,
            StreamsConfig.InternalConfig.EMIT_INTERVAL_MS_KSTREAMS_WINDOWED_AGGREGATION,
            0L);

    static final String GHOST = "ghost";

    private static final Duration MINUTE = Duration.ofMinutes(1);
    private static final AtomicLong RESTORED = new AtomicLong();
    private static volatile boolean armed;
    private static volatile boolean trapped;

    /** Once armed, it writes a key that no input has, and hangs with its transaction open. */
    private static final class Trap extends ContextualProcessor<String, String, String, String> {
        @Override
        public void process(org.apache.kafka.streams.processor.api.Record<String, String> record) {
            if (armed) {
                TimestampedKeyValueStore<String, Long> store = context().getStateStore("counts");
                store.put(GHOST, ValueAndTimestamp.make(1L, record.timestamp()));
                trapped = true;
                while (true) {
                    LockSupport.park();
                }
            }
        }
    }

    private static final class RestoreCounter implements StateRestoreListener {
        @Override
        public void onRestoreStart(TopicPartition changelog, String store, long start, long end) {}

        @Override
        public void onBatchRestored(TopicPartition changelog, String store, long end, long records) {
            RESTORED.addAndGet(records);
        }

        @Override
        public void onRestoreEnd(TopicPartition changelog, String store, long records) {}
    }

    private EveryStoreApp() {}

    static Topology topology(String app, boolean ours) {
        StreamsBuilder builder = new StreamsBuilder();
        KStream<String, String> all = builder.stream(app + "-in");
        KStream<String, String> left = all.filter((key, value) -> value.hashCode() % 2 == 0);
        KStream<String, String> right = all.filter((key, value) -> value.hashCode() % 2 != 0);
        KGroupedStream<String, String> grouped = all.groupByKey();
        TimeWindows minutes = TimeWindows.ofSizeWithNoGrace(MINUTE);
        // RocksDB's versioned store forgets its history at a restart, so only the latest is asked for.
        KTable<String, String> versions = right.toTable(Materialized.as(
                ours
                        ? PioStores.persistentVersionedKeyValueStore("versions", MINUTE)
                        : Stores.persistentVersionedKeyValueStore("versions", MINUTE)));
        List<KStream<?, ?>> outputs = List.of(
                grouped.count(Materialized.as("counts")).toStream(),
                grouped.windowedBy(minutes).count(Materialized.as("windows")).toStream(),
                grouped.windowedBy(TimeWindows.ofSizeAndGrace(MINUTE, MINUTE))
                        .emitStrategy(EmitStrategy.onWindowClose())
                        .count(Materialized.<String, Long, WindowStore<Bytes, byte[]>>as("closed")
                                .withRetention(Duration.ofHours(1)))
                        .toStream(),
                grouped.windowedBy(SessionWindows.ofInactivityGapWithNoGrace(Duration.ofSeconds(20)))
                        .count(Materialized.as("sessions"))
                        .toStream(),
                left.outerJoin(
                        right,
                        (one, other) -> one + "&" + other,
                        JoinWindows.ofTimeDifferenceWithNoGrace(Duration.ofSeconds(20))),
                left.leftJoin(versions, (one, other) -> one + "&" + other));
        for (int i = 0; i < outputs.size(); i++) {
            String name = "output" + i;
            outputs.get(i)
                    .map((key, value) -> KeyValue.pair(name, key + "=" + value))
                    .to(app + "-out");
        }
        all.process(Trap::new, "counts");
        return builder.build();
    }

    /** Takes the application, the broker, the directory, "piotree" or "rocksdb", and whether writes are held back. */
    public static void main(String[] arguments) throws IOException {
        boolean ours = arguments[3].equals("piotree");
        Properties config = new Properties();
        config.putAll(COMMON);
        config.putAll(CountingApp.config(arguments[0], arguments[1], arguments[2]));
        config.put(StreamsConfig.NUM_STANDBY_REPLICAS_CONFIG, 0);
        config.put(StreamsConfig.TRANSACTIONAL_STATE_STORES_CONFIG, arguments[4]);
        config.put("transaction.timeout.ms", 10_000);
        if (!ours) {
            config.remove(StreamsConfig.DSL_STORE_SUPPLIERS_CLASS_CONFIG);
        }
        KafkaStreams streams = new KafkaStreams(topology(arguments[0], ours), config);
        streams.setGlobalStateRestoreListener(new RestoreCounter());
        streams.start();
        BufferedReader commands = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        for (String command; (command = commands.readLine()) != null; ) {
            armed |= command.equals("arm");
            System.out.println(answer(command, streams));
        }
        if (!trapped) {
            streams.close();
        }
        Runtime.getRuntime().halt(0);
    }

    private static Object answer(String command, KafkaStreams streams) {
        return switch (command) {
            case "restored" -> RESTORED.get();
            case "tasks" ->
                streams.state() != KafkaStreams.State.RUNNING
                        ? -1
                        : streams.metadataForLocalThreads().stream()
                                .mapToInt(thread -> thread.activeTasks().size())
                                .sum();
            case "ghost" -> hasGhost(streams, ghostQuery());
            case "committed ghost" -> hasGhost(streams, ghostQuery().withIsolationLevel(IsolationLevel.READ_COMMITTED));
            default -> trapped;
        };
    }

    private static StateQueryRequest<Long> ghostQuery() {
        return StateQueryRequest.inStore("counts").withQuery(KeyQuery.<String, Long>withKey(GHOST));
    }

    private static boolean hasGhost(KafkaStreams streams, StateQueryRequest<Long> query) {
        return streams.query(query).getPartitionResults().values().stream().anyMatch(part -> part.getResult() != null);
    }
}
