package io.piotree;

import static io.piotree.Fixtures.key;
import static io.piotree.Fixtures.number;
import static io.piotree.Fixtures.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.piotree.Linearizability.Call;
import io.piotree.sim.Fault;
import io.piotree.sim.Io;
import io.piotree.sim.SimulatedDisk;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Many threads, with flushes running in the background. */
@Timeout(300)
class ConcurrencyTest {
    private static final int KEYS = 4;

    @TempDir
    Path directory;

    @ParameterizedTest
    @EnumSource
    void historiesAreLinearizable(Durability durability) throws Exception {
        AtomicLong clock = new AtomicLong();
        long overlaps = 0;
        try (PioStore store = PioStore.open(directory, Fixtures.TINY.withDurability(durability))) {
            for (int round = 0; round < 8; round++) {
                PioTree tree = store.tree("round " + round);
                long seed = 10L * round;
                List<List<Call>> history =
                        Stream.<List<Call>>generate(ArrayList::new).limit(4).toList();
                Threads.run(4, thread -> {
                    SplittableRandom random = new SplittableRandom(seed + thread);
                    for (int i = 0; i < 500; i++) {
                        history.get(thread).add(randomCall(store, tree, random, clock));
                    }
                });
                assertThat(Linearizability.holds(history)).as("round %d", round).isTrue();
                overlaps += history.stream()
                        .flatMap(List::stream)
                        .filter(call -> call.returned() > call.started() + 1)
                        .count();
            }
            assertThat(overlaps).isGreaterThan(100);
            assertThat(store.statistics().flushes()).isGreaterThan(50);
        }
    }

    @Test
    void theCheckerRejectsAStaleReadAndAHalfSeenBatch() {
        List<Call> writer = List.of(new Call(1, 4, Map.of(), Map.of(0, 7L, 1, 7L)));
        assertThat(Linearizability.holds(List.of(writer, List.of(new Call(2, 3, Map.of(0, 0L), Map.of())))))
                .isTrue();
        assertThat(Linearizability.holds(List.of(writer, List.of(new Call(5, 6, Map.of(0, 0L), Map.of())))))
                .isFalse();
        assertThat(Linearizability.holds(List.of(writer, List.of(new Call(2, 3, Map.of(0, 7L, 1, 0L), Map.of())))))
                .isFalse();
    }

    @ParameterizedTest
    @EnumSource(names = {"SYNC", "DEFERRED"})
    void transfersKeepTheirSumInEverySnapshot(Durability durability) throws Exception {
        int accounts = 300;
        int writers = 3;
        try (PioStore store = PioStore.open(directory, Fixtures.TINY.withDurability(durability))) {
            List<PioTree> banks = List.of(store.tree("a"), store.tree("b"));
            banks.forEach(bank -> IntStream.range(0, accounts).forEach(i -> bank.put(key(i), key(100))));
            CountDownLatch writing = new CountDownLatch(writers);
            Threads.run(writers + 2, thread -> {
                SplittableRandom random = new SplittableRandom(thread);
                if (thread >= writers) {
                    do {
                        assertThat(sum(store)).isEqualTo(2L * accounts * 100);
                    } while (writing.getCount() > 0);
                    return;
                }
                try {
                    for (int i = 0; i < 2500; i++) {
                        // Each writer has accounts of its own.
                        byte[] from = key((long) random.nextInt(accounts / writers) * writers + thread);
                        byte[] to = key((long) random.nextInt(accounts / writers) * writers + thread);
                        PioTree source = banks.get(i % 2);
                        PioTree target = banks.get(1 - i % 2);
                        store.write(new WriteBatch()
                                .put(source, from, key(number(source.get(from)) - i))
                                .put(target, to, key(number(target.get(to)) + i)));
                    }
                } finally {
                    writing.countDown();
                }
            });
            assertThat(store.statistics().flushes()).isGreaterThan(50);
            store.verify();
        }
    }

    @ParameterizedTest
    @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "AUTO")
    void closeAgainstCallsInFlightGivesOnlyClosedExceptionsAndLosesNothing(IoBackend backend) throws Exception {
        assumeTrue(RealFiles.isAvailable(backend));
        StoreOptions options = Fixtures.SMALL.withBackend(backend).withOpqSize(64 << 10);
        try (PioStore store = PioStore.open(directory, options)) {
            Fixtures.load(store.tree("t"), 30_000, 100);
        }
        for (int round = 0; round < 18; round++) {
            PioStore store = PioStore.open(
                    directory,
                    options.withDurability(List.of(Durability.values()).get(round % 3)));
            CountDownLatch busy = new CountDownLatch(20 + 10 * round);
            Set<Long> acknowledged = ConcurrentHashMap.newKeySet();
            long seed = 100L * round;
            Threads.run(8, thread -> {
                if (thread < 2) {
                    busy.await();
                    store.close();
                    return;
                }
                SplittableRandom random = new SplittableRandom(seed + thread);
                Throwable end = catchThrowable(() -> {
                    for (; ; busy.countDown()) {
                        useAtRandom(store, random, acknowledged);
                    }
                });
                assertThat(end).isInstanceOf(IllegalStateException.class).hasMessageEndingWith("is closed");
            });
            checkAcknowledged(options, acknowledged);
        }
    }

    @ParameterizedTest
    @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "AUTO")
    void interruptsDisturbNobodyAndEachCallerKeepsItsFlag(IoBackend backend) throws Exception {
        assumeTrue(RealFiles.isAvailable(backend));
        StoreOptions options =
                Fixtures.SMALL.withBackend(backend).withOpqSize(16 << 10).withDurability(Durability.SYNC);
        Set<Long> acknowledged = ConcurrentHashMap.newKeySet();
        Set<Thread> callers = ConcurrentHashMap.newKeySet();
        CountDownLatch working = new CountDownLatch(3);
        Thread.currentThread().interrupt();
        PioStore store = PioStore.open(directory, options);
        Fixtures.load(store.tree("t"), 30_000, 100);
        assertThat(Thread.interrupted()).isTrue();

        Threads.run(4, thread -> {
            if (thread == 0) {
                while (!working.await(200, TimeUnit.MICROSECONDS)) {
                    callers.forEach(Thread::interrupt);
                }
                return;
            }
            try {
                SplittableRandom random = new SplittableRandom(thread);
                // One caller is interrupted only by itself, so that a flag that is lost cannot be set again.
                if (thread > 1) {
                    callers.add(Thread.currentThread());
                }
                for (int i = 0; i < 300; i++) {
                    if (thread == 1) {
                        Thread.currentThread().interrupt();
                    }
                    useAtRandom(store, random, acknowledged);
                    assertThat(Thread.interrupted() || thread > 1).isTrue();
                }
            } finally {
                working.countDown();
            }
        });
        Thread.currentThread().interrupt();
        store.close();
        assertThat(Thread.interrupted()).isTrue();
        checkAcknowledged(options, acknowledged);
    }

    @Test
    void writersThatWaitBehindOneSyncShareTheNextAndNobodySeesThemEarly() throws Exception {
        SimulatedDisk disk = new SimulatedDisk();
        try (PioStore store = Fixtures.stepped(disk, Fixtures.SMALL.withDurability(Durability.SYNC))) {
            PioTree tree = store.tree("t");
            CompletableFuture<Fault> gate = new CompletableFuture<>();
            disk.observe(io -> io.type() == Io.Type.SYNC ? gate.join() : Fault.NONE);
            Threads.run(17, thread -> {
                if (thread > 0) {
                    tree.put(key(thread), new byte[5000]);
                    return;
                }
                // More than fifteen records and the first sync's padding can come to.
                while (store.engine().gauges().logBytes() < 16 * 5029) {
                    Thread.sleep(1);
                }
                Map<byte[], byte[]> early = Fixtures.contents(tree);
                gate.complete(Fault.NONE);
                assertThat(early).isEmpty();
            });
            assertThat(Fixtures.contents(tree)).hasSize(16);
            assertThat(store.statistics().logSyncs()).isLessThanOrEqualTo(3);
        }
    }

    @Test
    void aSyncShowsNoWriteThatWasLoggedAfterItBegan() throws Exception {
        SimulatedDisk disk = new SimulatedDisk();
        try (PioStore store = Fixtures.stepped(disk, Fixtures.SMALL.withDurability(Durability.SYNC))) {
            PioTree tree = store.tree("t");
            CompletableFuture<Long> firstSync = new CompletableFuture<>();
            CompletableFuture<Fault> secondLogged = new CompletableFuture<>();
            CompletableFuture<Fault> looked = new CompletableFuture<>();
            disk.observe(io -> io.type() != Io.Type.SYNC
                    ? Fault.NONE
                    : (firstSync.complete(store.engine().gauges().logBytes()) ? secondLogged : looked).join());
            Threads.run(3, thread -> {
                if (thread == 0) {
                    tree.put(key(0), key(0));
                    Map<byte[], byte[]> early = Fixtures.contents(tree);
                    looked.complete(Fault.NONE);
                    assertThat(early).hasSize(1);
                } else if (thread == 1) {
                    firstSync.join();
                    tree.put(key(1), key(1));
                } else {
                    while (firstSync.join() == store.engine().gauges().logBytes()) {
                        Thread.sleep(1);
                    }
                    secondLogged.complete(Fault.NONE);
                }
            });
            assertThat(Fixtures.contents(tree)).hasSize(2);
        }
    }

    @Test
    void whileAFlushIsStuckReadsAreServedAndOneFlushFreesAStalledWriter() throws Exception {
        SimulatedDisk disk = new SimulatedDisk();
        try (PioStore store = Fixtures.stepped(disk, Fixtures.SMALL)) {
            PioTree tree = Fixtures.load(store.tree("t"), 20_000, 100);
            Semaphore waiting = new Semaphore(0);
            Semaphore syncs = new Semaphore(0);
            disk.observe(io -> {
                if (io.type() == Io.Type.SYNC && io.file().equals(Fixtures.DATA)) {
                    waiting.release();
                    syncs.acquireUninterruptibly();
                }
                return Fault.NONE;
            });
            AtomicLong written = new AtomicLong();
            AtomicBoolean done = new AtomicBoolean();
            Threads.run(2, thread -> {
                if (thread == 0) {
                    for (long i = 0; !done.get(); i++, written.incrementAndGet()) {
                        tree.put(key(i * 7919 % 20_000), Fixtures.value(i * 7919 % 20_000, 100));
                    }
                    return;
                }
                try {
                    for (long flush = 0, before = 0; flush < 30; flush++, syncs.release()) {
                        waiting.acquire();
                        assertThat(written.get()).isGreaterThan(before);
                        before = written.get();
                        assertThat(tree.get(key(flush * 600))).isEqualTo(Fixtures.value(flush * 600, 100));
                        assertThat(Fixtures.contents(tree)).hasSize(20_000);
                    }
                } finally {
                    done.set(true);
                    syncs.release(1_000_000);
                }
            });
        }
    }

    private static Call randomCall(PioStore store, PioTree tree, SplittableRandom random, AtomicLong clock) {
        int key = random.nextInt(KEYS);
        int other = (key + 1) % KEYS;
        Map<Integer, Long> saw = new HashMap<>();
        Map<Integer, Long> wrote = new HashMap<>();
        long started = clock.incrementAndGet();
        // Unique, and long enough to keep the flushes coming.
        byte[] value = Arrays.copyOf(key(started), random.nextInt(50) == 0 ? 9000 : 1500);
        switch (random.nextInt(11)) {
            case 0, 1 -> {
                tree.put(key(key), value);
                wrote.put(key, started);
            }
            case 2 -> {
                store.write(new WriteBatch().put(tree, key(key), value).delete(tree, key(other)));
                wrote.putAll(Map.of(key, started, other, 0L));
            }
            case 3 -> saw.put(key, stamp(tree.get(key(key))));
            case 4 -> {
                List<byte[]> values = tree.getAll(List.of(key(key), key(other)));
                saw.putAll(Map.of(key, stamp(values.get(0)), other, stamp(values.get(1))));
            }
            case 5 -> {
                Map<byte[], byte[]> all = Fixtures.contents(tree);
                IntStream.range(0, KEYS).forEach(i -> saw.put(i, stamp(all.get(key(i)))));
            }
            case 6 -> saw.put(key, stamp(tree.getAsync(key(key)).join()));
            case 7 -> {
                byte[] old = tree.putIfAbsent(key(key), value);
                saw.put(key, stamp(old));
                wrote.put(key, old == null ? started : stamp(old));
            }
            case 8 -> {
                tree.deleteRange(KeyRange.from(key(key)));
                IntStream.range(key, KEYS).forEach(i -> wrote.put(i, 0L));
            }
            case 9 -> {
                try (Transaction transaction = store.begin()) {
                    long seen = stamp(transaction.get(tree, key(other)));
                    transaction.put(tree, key(key), value);
                    transaction.commit();
                    saw.put(other, seen);
                    wrote.put(key, started);
                } catch (ConflictException e) {
                    // It is as if it had never run.
                }
            }
            default -> {
                try (Snapshot snapshot = store.snapshot()) {
                    IntStream.range(0, KEYS)
                            .forEach(i ->
                                    saw.put(i, stamp(snapshot.tree(tree.name()).get(key(i)))));
                }
            }
        }
        return new Call(started, clock.incrementAndGet(), saw, wrote);
    }

    private static long stamp(byte[] value) {
        return value == null ? 0 : number(value);
    }

    private static long sum(PioStore store) {
        try (Snapshot snapshot = store.snapshot()) {
            return Stream.of("a", "b")
                    .flatMap(name -> Fixtures.contents(snapshot.tree(name)).values().stream())
                    .mapToLong(Fixtures::number)
                    .sum();
        }
    }

    /** One checked call on a store whose tree "t" has 30,000 loaded entries. */
    private static void useAtRandom(PioStore store, SplittableRandom random, Set<Long> acknowledged) {
        PioTree tree = store.tree("t");
        long n = random.nextInt(28_000);
        int roll = random.nextInt(44);
        if (roll == 43) {
            Fixtures.load(store.tree("dropped " + Thread.currentThread().getId() + " " + n), 3000, 100)
                    .deleteRange(KeyRange.from(key(7)));
            store.dropTree("dropped " + Thread.currentThread().getId() + " " + n);
        } else if (roll >= 40) {
            assertThat(tree.putIfAbsent(key(n), key(0))).isEqualTo(Fixtures.value(n, 100));
        } else if (roll < 8) {
            Fixtures.assertValue(tree.get(key(n)), Fixtures.value(n, 100), key(n));
        } else if (roll < 14) {
            List<byte[]> keys =
                    LongStream.range(0, 20).mapToObj(i -> key(n + 100 * i)).toList();
            Fixtures.assertValue(tree.getAll(keys).get(19), Fixtures.value(n + 1900, 100), key(n));
        } else if (roll < 20) {
            try (Cursor cursor = tree.scan(KeyRange.from(key(n)))) {
                for (long i = n; i < n + 1500; i++) {
                    Fixtures.assertNext(cursor, Map.entry(key(i), Fixtures.value(i, 100)));
                }
            }
        } else if (roll < 37) {
            long id = random.nextLong(Long.MAX_VALUE);
            store.write(new WriteBatch().put(store.tree("written"), key(id), writtenValue(id)));
            acknowledged.add(id);
        } else if (roll == 37) {
            store.sync();
        } else if (roll == 38) {
            store.checkpoint();
        } else {
            store.verify();
        }
    }

    private static byte[] writtenValue(long id) {
        return Fixtures.value(id, id % 8 == 0 ? 20_000 : 1000);
    }

    private void checkAcknowledged(StoreOptions options, Set<Long> acknowledged) {
        try (PioStore store = PioStore.open(directory, options)) {
            store.verify();
            acknowledged.forEach(
                    id -> Fixtures.assertValue(store.tree("written").get(key(id)), writtenValue(id), key(id)));
        }
    }
}
