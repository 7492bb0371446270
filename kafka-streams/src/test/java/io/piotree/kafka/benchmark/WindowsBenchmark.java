package io.piotree.kafka.benchmark;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.piotree.kafka.PioStores;
import io.piotree.kafka.TaskContext;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.common.utils.Utils;
import org.apache.kafka.streams.DslStoreFormat;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.kstream.EmitStrategy;
import org.apache.kafka.streams.kstream.Windowed;
import org.apache.kafka.streams.kstream.internals.SessionWindow;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.state.BuiltInDslStoreSuppliers;
import org.apache.kafka.streams.state.DslSessionParams;
import org.apache.kafka.streams.state.DslStoreSuppliers;
import org.apache.kafka.streams.state.DslWindowParams;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.SessionStore;
import org.apache.kafka.streams.state.StoreSupplier;
import org.apache.kafka.streams.state.WindowStore;
import org.apache.kafka.streams.state.WindowStoreIterator;

/** Times the store's part of three windowed operators, beside Kafka's RocksDB stores. See docs/kafka-streams.md. */
public final class WindowsBenchmark {
    private static final int RECORDS = 4_000_000;

    /** A record comes each millisecond, and each key about this often. */
    private static final int RECORDS_A_KEY = 4;

    private static final long EPOCH = 1_700_000_000_000L;

    /** Makes an operator's stores and drives them as Kafka does. */
    enum Work {
        WINDOWED_COUNTS("Windowed counts") {
            @Override
            Step open(Task task, Duration span) {
                WindowStore<Bytes, byte[]> store = task.windows("counts", span.multipliedBy(2), false);
                return (key, time) -> {
                    long start = time - time % (2 * span.toMillis());
                    byte[] old = store.fetch(key, start);
                    long count = old == null ? 1 : ByteBuffer.wrap(old).getLong(Long.BYTES) + 1;
                    store.put(
                            key,
                            ByteBuffer.allocate(16).putLong(time).putLong(count).array(),
                            start);
                    return count;
                };
            }
        },
        SESSIONS("Session windows") {
            @Override
            Step open(Task task, Duration span) {
                SessionStore<Bytes, byte[]> store = task.sessions(span);
                return (key, time) -> {
                    long start = time;
                    long count = 1;
                    List<Windowed<Bytes>> merged = new ArrayList<>();
                    try (KeyValueIterator<Windowed<Bytes>, byte[]> near =
                            store.findSessions(key, time - span.toMillis(), time + span.toMillis())) {
                        while (near.hasNext()) {
                            KeyValue<Windowed<Bytes>, byte[]> session = near.next();
                            start = Math.min(start, session.key.window().start());
                            count += ByteBuffer.wrap(session.value).getLong();
                            merged.add(session.key);
                        }
                    }
                    merged.forEach(store::remove);
                    store.put(
                            new Windowed<>(key, new SessionWindow(start, time)),
                            ByteBuffer.allocate(8).putLong(count).array());
                    return count;
                };
            }
        },
        JOIN("Stream-stream join") {
            @Override
            Step open(Task task, Duration span) {
                List<WindowStore<Bytes, byte[]>> sides = Stream.of("left", "right")
                        .map(name -> task.windows(name, span.multipliedBy(2), true))
                        .toList();
                return (key, time) -> {
                    int side = (int) (time % 2);
                    sides.get(side).put(key, event(time), time);
                    long matched = 0;
                    try (WindowStoreIterator<byte[]> others =
                            sides.get(1 - side).fetch(key, time - span.toMillis(), time + span.toMillis())) {
                        while (others.hasNext()) {
                            matched += Arrays.hashCode(others.next().value);
                        }
                    }
                    return matched;
                };
            }
        };

        final String label;

        Work(String label) {
            this.label = label;
        }

        /** The span is a session's gap, a join's reach, and half a window. */
        abstract Step open(Task task, Duration span);
    }

    /** Processes a record, and returns a digest of its result. */
    interface Step {
        long process(Bytes key, long time);
    }

    /** One side's stores, as the DSL asks for them with no grace. */
    private record Task(DslStoreSuppliers suppliers, TaskContext context, List<StateStore> stores) {
        WindowStore<Bytes, byte[]> windows(String name, Duration size, boolean duplicates) {
            DslStoreFormat format = duplicates ? DslStoreFormat.PLAIN : DslStoreFormat.TIMESTAMPED;
            return open(suppliers.windowStore(
                    new DslWindowParams(name, size, size, duplicates, EmitStrategy.onWindowUpdate(), false, format)));
        }

        SessionStore<Bytes, byte[]> sessions(Duration gap) {
            return open(suppliers.sessionStore(
                    new DslSessionParams("sessions", gap, EmitStrategy.onWindowUpdate(), DslStoreFormat.PLAIN)));
        }

        private <S extends StateStore> S open(StoreSupplier<S> supplier) {
            S store = context.open(supplier);
            stores.add(store);
            return store;
        }
    }

    private record Outcome(double rate, long digest) {}

    private WindowsBenchmark() {}

    public static void main(String[] arguments) throws IOException {
        if (arguments.length == 0) {
            System.err.println("usage: WindowsBenchmark DIRECTORY [WORK...]   (of " + List.of(Work.values()) + ")");
            System.exit(2);
        }
        List<Work> chosen = Stream.of(arguments).skip(1).map(Work::valueOf).toList();
        for (Work work : chosen.isEmpty() ? List.of(Work.values()) : chosen) {
            System.out.println(row(Path.of(arguments[0]), work, RECORDS));
        }
    }

    static String row(Path parent, Work work, int records) throws IOException {
        List<Outcome> outcomes = new ArrayList<>();
        for (DslStoreSuppliers suppliers : List.of(new PioStores(), BuiltInDslStoreSuppliers.ROCKS_DB)) {
            // A shorter rehearsal never flushes, and would leave the JIT compiler a third of the timed run's CPU.
            run(parent, suppliers, work, records);
            outcomes.add(run(parent, suppliers, work, records));
        }
        if (outcomes.get(0).digest() != outcomes.get(1).digest()) {
            throw new IllegalStateException("the two stores' results differ for " + work);
        }
        return Rows.of(work.label, outcomes.get(0).rate(), outcomes.get(1).rate());
    }

    /** The time includes closing, so that no work is left over. */
    private static Outcome run(Path parent, DslStoreSuppliers suppliers, Work work, int records) throws IOException {
        Path scratch = Files.createTempDirectory(Files.createDirectories(parent), "windows-");
        Task task = new Task(suppliers, new TaskContext(scratch.resolve("0_3"), Map.of()), new ArrayList<>());
        try {
            SplittableRandom random = new SplittableRandom(1);
            long start = System.nanoTime();
            Step step = work.open(task, Duration.ofMillis(records / RECORDS_A_KEY));
            long digest = 0;
            for (int i = 0; i < records; i++) {
                task.context().processing("input", i);
                digest = 31 * digest
                        + step.process(Bytes.wrap(Counts.key(random.nextInt(records / RECORDS_A_KEY))), EPOCH + i);
            }
            task.stores().forEach(store -> task.context().commit(store, records));
            task.stores().forEach(StateStore::close);
            return new Outcome(records * 1e9 / (double) (System.nanoTime() - start), digest);
        } finally {
            task.stores().forEach(StateStore::close);
            Utils.delete(scratch.toFile());
        }
    }

    /** About 100 bytes of JSON. */
    static byte[] event(long time) {
        SplittableRandom random = new SplittableRandom(time);
        return ("{\"order\":\"" + Long.toHexString(random.nextLong()) + "\",\"at\":" + time + ",\"cents\":"
                        + random.nextInt(100_000) + ",\"status\":\"accepted\",\"shop\":" + random.nextInt(500) + "}")
                .getBytes(US_ASCII);
    }
}
