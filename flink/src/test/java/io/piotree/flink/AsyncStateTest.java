package io.piotree.flink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.StreamSupport;
import org.apache.flink.api.common.state.StateTtlConfig;
import org.apache.flink.api.common.state.v2.ListState;
import org.apache.flink.api.common.state.v2.ListStateDescriptor;
import org.apache.flink.api.common.state.v2.MapState;
import org.apache.flink.api.common.state.v2.MapStateDescriptor;
import org.apache.flink.api.common.state.v2.ReducingState;
import org.apache.flink.api.common.state.v2.ReducingStateDescriptor;
import org.apache.flink.api.common.state.v2.StateDescriptor;
import org.apache.flink.api.common.state.v2.StateFuture;
import org.apache.flink.api.common.state.v2.StateIterator;
import org.apache.flink.api.common.state.v2.ValueState;
import org.apache.flink.api.common.state.v2.ValueStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.common.typeutils.base.StringSerializer;
import org.apache.flink.core.state.StateFutureUtils;
import org.apache.flink.runtime.state.CheckpointableKeyedStateBackend;
import org.apache.flink.runtime.state.KeyedStateHandle;
import org.apache.flink.runtime.state.SharedStateRegistryImpl;
import org.apache.flink.runtime.state.v2.internal.InternalListState;
import org.apache.flink.runtime.state.v2.internal.InternalReducingState;
import org.apache.flink.state.rocksdb.EmbeddedRocksDBStateBackend;
import org.apache.flink.util.function.ThrowingRunnable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(120)
class AsyncStateTest {
    private static final long TTL = 1000;

    private record Timed(long value, long written) {}

    private final SplittableRandom random = new SplittableRandom(1);

    private Slot slot;

    @BeforeEach
    void open(@TempDir Path directory) throws IOException {
        slot = new Slot(directory, 2 << 20);
    }

    @AfterEach
    void close() throws IOException {
        slot.close();
    }

    /**
     * No call is chained to another, some are synchronous, and each must see all that came before it. The clock moves
     * between bursts.
     */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aRecordsCallsTakeEffectInTheirOrder(boolean expires) throws Exception {
        try (AsyncTask task = new AsyncTask(slot, 16)) {
            Checked states = new Checked(task, expires);
            for (int burst = 0; burst < 60; burst++) {
                for (int i = 0; i < 100; i++) {
                    int key = random.nextInt(30);

                    task.process(key, () -> {
                        for (int calls = 1 + random.nextInt(6); calls > 0; calls--) {
                            states.call(key, random.nextInt(5) == 0);
                        }
                    });
                }
                task.drain();
                slot.now.addAndGet(random.nextInt(400));
            }
            slot.checkpoint(task.backend, 1, new SharedStateRegistryImpl());
            assertThat(slot.metric("openReaders"))
                    .as("the cursors over long maps")
                    .isZero();
            assertThat(states.answered).isEqualTo(states.asked).isGreaterThan(5000);
        }
    }

    @Test
    void readsGoToTheDiskInBatches() throws Exception {
        try (AsyncTask task = new AsyncTask(slot, 1000)) {
            ValueState<byte[]> value = task.state(new ValueStateDescriptor<>("value", byte[].class));
            MapState<Integer, byte[]> map = task.state(new MapStateDescriptor<>("map", Integer.class, byte[].class));
            byte[] bytes = new byte[200];
            for (int key = 0; key < 50_000; key++) {
                task.process(key, () -> {
                    random.nextBytes(bytes);
                    value.asyncUpdate(bytes);
                    map.asyncPut(1, bytes);
                });
            }
            task.drain();
            AtomicInteger found = new AtomicInteger();
            List<ThrowingRunnable<Exception>> reads = List.of(
                    () -> value.asyncValue().thenAccept(stored -> found.addAndGet(stored.length / 200)),
                    () -> map.asyncKeys()
                            .thenAccept(keys -> keys.onNext(one -> {
                                found.addAndGet(one);
                            })));
            for (ThrowingRunnable<Exception> read : reads) {
                long requests = slot.metric("reads");
                long batches = slot.metric("readBatches");
                random.ints(3000, 0, 50_000).forEach(key -> task.process(key, read));
                task.drain();
                assertThat(slot.metric("reads") - requests)
                        .isGreaterThan(1000)
                        .isGreaterThan(8 * (slot.metric("readBatches") - batches));
            }
            assertThat(found).hasValue(6000);
        }
    }

    @Test
    void aCheckpointOfEitherApiRestoresIntoTheOther() throws Exception {
        StateTtlConfig ttl = StateTtlConfig.newBuilder(Duration.ofMillis(TTL)).build();
        var syncList = new org.apache.flink.api.common.state.ListStateDescriptor<>("list", Types.LONG);
        var syncMap = new org.apache.flink.api.common.state.MapStateDescriptor<>("map", Types.INT, Types.LONG);
        syncList.enableTimeToLive(ttl);
        syncMap.enableTimeToLive(ttl);
        CheckpointableKeyedStateBackend<Integer> rocksDb =
                slot.open(new EmbeddedRocksDBStateBackend(), Slot.ALL, List.of());
        Slot.state(rocksDb, 1, syncList).add(1L);
        Slot.state(rocksDb, 1, syncMap).put(1, 1L);
        KeyedStateHandle savepoint = slot.savepoint(rocksDb, 1);
        rocksDb.dispose();

        slot.now.addAndGet(TTL / 2);
        KeyedStateHandle checkpoint;
        try (AsyncTask task = new AsyncTask(slot, 10, savepoint)) {
            Checked states = new Checked(task, true);
            task.process(
                    1,
                    () -> states.map.asyncGet(1).thenAccept(one -> {
                        states.list.asyncAdd(one + 1);
                        states.map.asyncPut(2, one + 1);
                    }));
            task.drain();
            checkpoint = slot.checkpoint(task.backend, 2, new SharedStateRegistryImpl());
        }
        CheckpointableKeyedStateBackend<Integer> sync = slot.open(checkpoint);
        assertThat(Slot.state(sync, 1, syncList).get()).containsExactly(1L, 2L);
        slot.now.addAndGet(TTL / 2);
        assertThat(Slot.state(sync, 1, syncList).get()).containsExactly(2L);
        assertThat(Slot.state(sync, 1, syncMap).keys()).containsExactly(2);
        sync.dispose();
    }

    @Test
    void namespacesAreApartUntilTheyAreMerged() throws Exception {
        try (AsyncTask task = new AsyncTask(slot, 10)) {
            InternalListState<Integer, String, Long> list = task.backend.getOrCreateKeyedState(
                    "a", StringSerializer.INSTANCE, new ListStateDescriptor<>("window-contents", Types.LONG));
            InternalReducingState<Integer, String, Long> sum = task.backend.getOrCreateKeyedState(
                    "a", StringSerializer.INSTANCE, new ReducingStateDescriptor<>("sum", Long::sum, Types.LONG));
            List<Object> seen = new ArrayList<>();
            task.process(1, () -> {
                for (String window : List.of("a", "bb", "ccc")) {
                    list.setCurrentNamespace(window);
                    sum.setCurrentNamespace(window);
                    list.asyncAdd((long) window.length());
                    sum.asyncAdd((long) window.length());
                }
                list.asyncMergeNamespaces("ccc", List.of("a"));
                sum.asyncMergeNamespaces("ccc", List.of("a", "none"));
            });
            task.process(1, () -> list.asyncGet().thenAccept(seen::add));
            task.process(1, () -> {
                list.setCurrentNamespace("ccc");
                sum.setCurrentNamespace("ccc");
                seen.addAll(List.of(list.get(), sum.get()));
            });
            task.drain();
            assertThat(seen).containsExactly(null, List.of(3L, 1L), 4L);
        }
    }

    @Test
    void anIteratorCanBeGoneThroughAgainAndItsEntriesWrite() throws Exception {
        try (AsyncTask task = new AsyncTask(slot, 10)) {
            MapState<Integer, Long> map = task.state(new MapStateDescriptor<>("map", Types.INT, Types.LONG));
            LongAdder sum = new LongAdder();
            task.process(
                    1,
                    () -> map.asyncPutAll(IntStream.range(0, 1000).boxed().collect(Collectors.toMap(i -> i, i -> 1L))));
            task.process(
                    1,
                    () -> map.asyncEntries().thenAccept(entries -> {
                        entries.onNext(entry -> {
                            entry.setValue(10L);
                        });
                        entries.onNext(entry -> {
                            sum.add(entry.getKey());
                        });
                    }));
            task.process(1, () -> map.values().forEach(sum::add));
            task.drain();
            assertThat(sum.sum()).isEqualTo(999 * 1000 / 2 + 10 * 1000);
        }
    }

    @Test
    void aCallTakesItsValueAsItIsThen() throws Exception {
        try (AsyncTask task = new AsyncTask(slot, 10)) {
            ReducingState<long[]> sum =
                    task.state(new ReducingStateDescriptor<>("sum", (a, b) -> new long[] {a[0] + b[0]}, long[].class));
            ListState<long[]> list = task.state(new ListStateDescriptor<>("list", long[].class));
            long[] reused = new long[1];
            List<Long> seen = new ArrayList<>();
            for (int key : new int[] {1, 2}) {
                task.process(key, () -> {
                    reused[0] = key;
                    sum.asyncAdd(reused);
                    list.asyncAdd(reused);
                });
            }
            task.drain();
            task.process(
                    1,
                    () -> seen.addAll(
                            List.of(sum.get()[0], list.get().iterator().next()[0])));
            assertThat(seen).containsExactly(1L, 1L);
        }
    }

    @Test
    void aWriteThatIsRefusedHoldsUpNoLaterRecord() throws Exception {
        try (AsyncTask task = new AsyncTask(slot, 10)) {
            MapState<String, Long> map = task.state(new MapStateDescriptor<>("map", Types.STRING, Types.LONG));
            task.process(
                    1,
                    () -> assertThatThrownBy(() -> map.asyncPut("k".repeat(70_000), 1L))
                            .hasMessageContaining("64 KiB"));
            AtomicBoolean isEmpty = new AtomicBoolean();
            task.process(1, () -> map.asyncIsEmpty().thenAccept(isEmpty::set));
            task.drain();
            assertThat(isEmpty).isTrue();
        }
    }

    /** A state of each kind, and a model of it. */
    private final class Checked {
        final ValueState<Long> value;
        final ReducingState<Long> sum;
        final ListState<Long> list;
        final MapState<Integer, Long> map;
        final long ttl;

        /** By kind and key; and then by a map's key or a list's index, or else 0. */
        final Map<List<Object>, NavigableMap<Integer, Timed>> model = new HashMap<>();

        int asked;
        int answered;

        Checked(AsyncTask task, boolean expires) throws Exception {
            ttl = expires ? TTL : Integer.MAX_VALUE;
            List<StateDescriptor<?>> all = List.of(
                    new ValueStateDescriptor<>("value", Types.LONG),
                    new ReducingStateDescriptor<>("sum", Long::sum, Types.LONG),
                    new ListStateDescriptor<>("list", Types.LONG),
                    new MapStateDescriptor<>("map", Types.INT, Types.LONG));
            if (expires) {
                all.forEach(each -> each.enableTimeToLive(
                        StateTtlConfig.newBuilder(Duration.ofMillis(TTL)).build()));
            }
            value = task.state(all.get(0));
            sum = task.state(all.get(1));
            list = task.state(all.get(2));
            map = task.state(all.get(3));
        }

        void call(int key, boolean waits) {
            int kind = random.nextInt(4);
            NavigableMap<Integer, Timed> held = model.computeIfAbsent(List.of(kind, key), any -> new TreeMap<>());
            held.values().removeIf(each -> each.written() + ttl <= slot.now.get());
            long number = random.nextInt(100);
            int choice = random.nextInt(20);
            if (choice == 0) {
                org.apache.flink.api.common.state.v2.State state =
                        List.of(value, sum, list, map).get(kind);
                either(waits, state::clear, state::asyncClear);
                held.clear();
            } else if (choice < 10) {
                write(kind, held, number, waits);
            } else {
                read(kind, held, (int) number, waits);
            }
        }

        private void write(int kind, NavigableMap<Integer, Timed> held, long number, boolean waits) {
            Timed timed = new Timed(number, slot.now.get());
            switch (kind) {
                case 0 -> {
                    either(waits, () -> value.update(number), () -> value.asyncUpdate(number));
                    held.put(0, timed);
                }
                case 1 -> {
                    either(waits, () -> sum.add(number), () -> sum.asyncAdd(number));
                    held.merge(0, timed, (old, more) -> new Timed(old.value() + number, more.written()));
                }
                case 2 -> {
                    List<Long> some = Collections.nCopies(number < 5 ? 400 : 1, number);
                    if (number > 95) {
                        either(waits, () -> list.update(some), () -> list.asyncUpdate(some));
                        held.clear();
                    } else {
                        either(waits, () -> list.addAll(some), () -> list.asyncAddAll(some));
                    }
                    some.forEach(each -> held.put(held.isEmpty() ? 0 : held.lastKey() + 1, timed));
                }
                default -> {
                    Map<Integer, Long> some = IntStream.range(0, number < 8 ? 300 : 1)
                            .boxed()
                            .collect(Collectors.toMap(i -> i + (int) number * 5, i -> number));
                    if (number % 4 == 3) {
                        either(waits, () -> map.remove((int) number), () -> map.asyncRemove((int) number));
                        held.remove((int) number);
                    } else {
                        either(waits, () -> map.putAll(some), () -> map.asyncPutAll(some));
                        some.keySet().forEach(each -> held.put(each, timed));
                    }
                }
            }
        }

        private void read(int kind, NavigableMap<Integer, Timed> held, int number, boolean waits) {
            Function<Integer, Long> at =
                    index -> held.containsKey(index) ? held.get(index).value() : null;
            if (kind < 2) {
                expect(
                        at.apply(0),
                        waits,
                        kind == 0 ? value::value : sum::get,
                        kind == 0 ? value::asyncValue : sum::asyncGet);
            } else if (kind == 2) {
                expect(
                        held.values().stream().map(Timed::value).toList(),
                        waits,
                        () -> listOf(list.get()),
                        () -> listOf(list.asyncGet()));
            } else if (number % 4 == 0) {
                expect(held.isEmpty(), waits, map::isEmpty, map::asyncIsEmpty);
            } else if (number % 4 == 1) {
                expect(held.containsKey(number), waits, () -> map.contains(number), () -> map.asyncContains(number));
            } else if (number % 4 == 2) {
                expect(at.apply(number), waits, () -> map.get(number), () -> map.asyncGet(number));
            } else {
                expect(
                        held.keySet().stream()
                                .map(each -> Map.entry(each, at.apply(each)))
                                .toList(),
                        waits,
                        () -> listOf(map.entries()),
                        () -> listOf(map.asyncEntries()));
            }
        }

        private <T> void expect(T expected, boolean waits, Supplier<T> sync, Supplier<StateFuture<T>> async) {
            asked++;
            (waits ? StateFutureUtils.completedFuture(sync.get()) : async.get()).thenAccept(found -> {
                assertThat(found).isEqualTo(expected);
                answered++;
            });
        }

        private static void either(boolean waits, Runnable sync, Runnable async) {
            (waits ? sync : async).run();
        }

        private static <T> List<T> listOf(Iterable<T> all) {
            return StreamSupport.stream(all.spliterator(), false).toList();
        }

        private static <T> StateFuture<List<T>> listOf(StateFuture<StateIterator<T>> all) {
            List<T> found = new ArrayList<>();
            return all.thenCompose(each -> each.onNext(one -> {
                        found.add(one);
                    }))
                    .thenApply(done -> found);
        }
    }
}
