package io.piotree;

import static io.piotree.Fixtures.count;
import static io.piotree.Fixtures.key;
import static io.piotree.Fixtures.stepped;
import static io.piotree.Fixtures.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.piotree.engine.config.Background;
import io.piotree.engine.flush.StoreParts;
import io.piotree.sim.Fault;
import io.piotree.sim.Io;
import io.piotree.sim.SimulatedDisk;
import io.piotree.storage.Counter;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.assertj.core.api.InstanceOfAssertFactories;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Once a fault has passed, the store takes writes again by itself, and has lost none that it acknowledged. */
@Timeout(300)
class MendingTest {
    private final SimulatedDisk disk = new SimulatedDisk();
    private final NavigableMap<byte[], byte[]> model = Fixtures.emptyMap();

    static Stream<Arguments> faults() {
        return Stream.of(Durability.values())
                .flatMap(durability -> Stream.of(
                                Fixtures.DATA, Fixtures.REDO_LOG, Fixtures.FLUSH_LOG, "piotree.checkpoint-a")
                        .flatMap(file -> Stream.of(Io.Type.WRITE, Io.Type.SYNC)
                                .map(type -> Arguments.of(durability, new Io(type, file)))));
    }

    @ParameterizedTest
    @MethodSource("faults")
    void writesAreRefusedWhileItLastsAndTakenOnceItHasPassed(Durability durability, Io failing) {
        try (PioStore store = stepped(disk, Fixtures.SMALL.withDurability(durability))) {
            PioTree tree = Fixtures.load(store.tree("t"), 2000, 100);
            model.putAll(Fixtures.contents(tree));
            Cursor old = tree.scan(KeyRange.all());
            NavigableMap<byte[], byte[]> loaded = new TreeMap<>(model);
            IntStream.range(0, 100).forEach(i -> put(tree, 20 * i));
            tree.deleteRange(KeyRange.between(key(300), key(900)));
            model.subMap(key(300), key(900)).clear();
            put(tree, 500);

            disk.observe(io -> io.equals(failing) ? Fault.EIO : Fault.NONE);
            for (int i = 0; i < 3; i++) {
                assertThatThrownBy(() -> {
                            tree.put(key(500), model.get(key(500)));
                            store.checkpoint();
                        })
                        .isExactlyInstanceOf(StoreException.class)
                        .hasMessageContaining("simulated");
                Fixtures.assertHolds(tree, model);
            }
            disk.observe(io -> Fault.NONE);

            IntStream.range(0, 10_000)
                    .forEach(i -> store.write(new WriteBatch().put(store.tree("filler"), key(i % 500), value(i, 100))));
            put(tree, 1);
            store.checkpoint();
            Fixtures.assertHolds(tree, model);
            Fixtures.assertYields(old, loaded.entrySet().iterator());
            store.verify();
            assertThat(disk.openFiles()).isEqualTo(7);
        }
        try (PioStore store = stepped(disk.afterWorstPowerLoss(), Fixtures.SMALL)) {
            Fixtures.assertHolds(store.tree("t"), model);
            store.verify();
        }
    }

    @Test
    void aCrashWhileTheLostTailIsLoggedAgainLeavesAllOfItOrNone() {
        PioStore store = stepped(disk, Fixtures.SMALL);
        PioTree tree = store.tree("t");
        // Enough for several records, none of which reaches the device the first time.
        disk.observe(io -> io.type() == Io.Type.WRITE ? Fault.LOST : Fault.NONE);
        IntStream.range(0, 3000).forEach(i -> put(tree, i));
        disk.observe(io -> io.type() == Io.Type.SYNC ? Fault.EIO : Fault.NONE);
        assertThatThrownBy(store::sync).isInstanceOf(StoreException.class);

        List<SimulatedDisk> crashes = new ArrayList<>();
        disk.observe(io -> {
            if (io.type() != Io.Type.READ) {
                crashes.addAll(List.of(disk.afterKill(), disk.afterWorstPowerLoss()));
            }
            return Fault.NONE;
        });
        store.sync();

        assertThat(Fixtures.contents(tree)).hasSize(3000);

        Set<Integer> sizes = new HashSet<>();
        for (SimulatedDisk crashed : crashes) {
            try (PioStore reopened = stepped(crashed, Fixtures.SMALL)) {
                sizes.add(Fixtures.contents(reopened.tree("t")).size());
            }
        }
        assertThat(sizes).containsExactlyInAnyOrder(0, 3000);
    }

    @Test
    void writesThatOnlyMemoryStillHoldsAreSavedByAClose() {
        try (PioStore store = stepped(disk, Fixtures.SMALL)) {
            PioTree tree = store.tree("t");
            disk.observe(io -> io.type() == Io.Type.WRITE ? Fault.EIO : Fault.NONE);
            assertThatThrownBy(() -> IntStream.range(0, 10_000).forEach(i -> put(tree, i)))
                    .isInstanceOf(StoreException.class);
            disk.observe(io -> Fault.NONE);
        }
        try (PioStore store = stepped(disk.afterWorstPowerLoss(), Fixtures.SMALL)) {
            assertThat(model).hasSizeGreaterThan(100);
            Fixtures.assertHolds(store.tree("t"), model);
        }
    }

    @Test
    void aLargeValueThatTheDeviceHasLostIsNeverPassedOverInSilence() {
        PioStore store = stepped(disk, Fixtures.SMALL);
        PioTree tree = store.tree("t");
        put(tree, 1);
        disk.observe(io -> io.equals(new Io(Io.Type.WRITE, Fixtures.DATA)) ? Fault.LOST : Fault.NONE);
        tree.put(key(2), value(2, 70_000));
        tree.put(key(3), key(3));
        disk.observe(io -> io.equals(new Io(Io.Type.SYNC, Fixtures.DATA)) ? Fault.EIO : Fault.NONE);
        assertThatThrownBy(store::sync).isInstanceOf(StoreException.class);
        disk.observe(io -> Fault.NONE);

        assertThatThrownBy(store::sync).hasMessageContaining("until it is reopened: the device has lost a large value");
        assertThatThrownBy(store::close).isInstanceOf(StoreException.class);
        try (PioStore reopened = stepped(disk, Fixtures.SMALL)) {
            Fixtures.assertHolds(reopened.tree("t"), model);
        }
    }

    @Test
    void whatHadReachedTheDiskUnsyncedBeforeAFaultCannotCommitAfterIt() {
        try (PioStore store = stepped(disk, Fixtures.SMALL);
                Transaction transaction = store.begin();
                Transaction overtaken = store.begin();
                Transaction large = store.begin();
                BulkLoader loader = store.tree("loaded").bulkLoader()) {
            PioTree tree = store.tree("t");
            assertThat(transaction.get(tree, key(1))).isNull();
            transaction.put(tree, key(2), key(2));
            assertThat(overtaken.get(tree, key(3))).isNull();
            overtaken.put(tree, key(4), key(4));
            IntStream.range(10, 400).forEach(i -> large.put(tree, key(i), value(i, 1000)));
            loader.add(key(1), value(1, 9000));
            tree.put(key(3), key(3));
            disk.observe(io -> io.type() == Io.Type.SYNC ? Fault.EIO : Fault.NONE);
            assertThatThrownBy(store::checkpoint).isInstanceOf(StoreException.class);
            disk.observe(io -> Fault.NONE);
            store.sync();

            transaction.commit();
            assertThatThrownBy(overtaken::commit).isInstanceOf(ConflictException.class);
            assertThatThrownBy(large::commit).hasMessageContaining("had to recover");
            assertThatThrownBy(loader::commit).hasMessageContaining("had to recover");
            assertThat(Fixtures.contents(tree).keySet()).containsExactly(key(2), key(3));
            store.verify();
        }
    }

    @ParameterizedTest
    @EnumSource
    void concurrentCallersAndFlushesLoseNothingThroughManyFaults(Durability durability) throws Exception {
        int writers = 4;
        long[] acknowledged = new long[writers];
        StoreOptions options = Fixtures.TINY.withDurability(durability).withLeafSize(1024);
        try (PioStore store = PioStore.open(disk, options.settings(Background.SHARED))) {
            PioTree tree = store.tree("t");
            AtomicInteger operations = new AtomicInteger();
            disk.observe(
                    io -> io.type() != Io.Type.READ && operations.incrementAndGet() % 97 == 0 ? Fault.EIO : Fault.NONE);

            Threads.run(writers, thread -> {
                for (long i = 0; i < 1500; ) {
                    byte[] key = key(i * writers + thread);
                    if (catchThrowable(() -> tree.put(key, key)) instanceof StoreException) {
                        continue;
                    }
                    byte[] earlier = key(i / 2 * writers + thread);
                    assertThat(tree.getAll(List.of(key, earlier))).containsExactly(key, earlier);
                    acknowledged[thread] = ++i;
                }
            });

            disk.observe(io -> Fault.NONE);
            store.sync();
            store.verify();
            assertThat(count(store, Counter.MENDS)).isGreaterThan(5);
        }
        try (PioStore store = stepped(disk.afterWorstPowerLoss(), options)) {
            assertThat(Fixtures.contents(store.tree("t")))
                    .hasSize((int) LongStream.of(acknowledged).sum());
        }
    }

    @Test
    void anOldSnapshotKeepsItsSpaceThroughAMend() {
        for (int seed = 0; seed < 20; seed++) {
            SimulatedDisk failing = new SimulatedDisk(seed, 512, 4096);
            SplittableRandom random = new SplittableRandom(seed);
            try (PioStore store = stepped(failing, Fixtures.SMALL)) {
                PioTree tree = store.tree("t");
                PioTree gaps = store.tree("gaps");
                // Values with a hole before each, which later writes fill.
                for (int i = 0; i < 20; i++) {
                    gaps.put(key(i), value(i, 9000));
                    tree.put(key(i), value(i, 9000));
                }
                store.checkpoint();
                store.dropTree("gaps");
                Fixtures.stepUntilIdle(store);
                NavigableMap<byte[], byte[]> expected = Fixtures.contents(tree);
                try (Snapshot snapshot = store.snapshot()) {
                    for (int i = 20; i < 30; i++) {
                        tree.put(key(i), value(i, 9000));
                        store.checkpoint();
                    }
                    for (int i = 0; i < 30; i++) {
                        tree.delete(key(i));
                    }
                    // The flush's end may reach the device all the same.
                    failing.observe(io -> io.equals(new Io(Io.Type.SYNC, Fixtures.FLUSH_LOG)) ? Fault.EIO : Fault.NONE);
                    assertThatThrownBy(store::checkpoint).isInstanceOf(StoreException.class);
                    failing.observe(io -> Fault.NONE);
                    for (int i = 0; i < 60; i++) {
                        tree.put(key(100 + i), value(random.nextLong(), 9000));
                    }

                    Fixtures.assertHolds(snapshot.tree("t"), expected);
                }
            }
        }
    }

    @Test
    void aCrashOrAFaultAtEachStepOfAMendLeavesAPrefix() {
        for (int at = 1; at < 40; at += 2) {
            SimulatedDisk failing = new SimulatedDisk(at, 512, 4096);
            try (PioStore store = stepped(failing, Fixtures.SMALL)) {
                PioTree tree = Fixtures.load(store.tree("t"), 1000, 100);
                for (int i = 0; i < 1000; i++) {
                    tree.put(key(2000 + i), value(i, i % 100 == 0 ? 9000 : 100));
                    if (i == 700) {
                        tree.deleteRange(KeyRange.between(key(0), key(500)));
                    }
                }
                failing.observe(io -> io.equals(new Io(Io.Type.SYNC, Fixtures.REDO_LOG)) ? Fault.EIO : Fault.NONE);
                assertThatThrownBy(store::sync).isInstanceOf(StoreException.class);
                AtomicInteger left = new AtomicInteger(at);
                List<SimulatedDisk> crashes = new ArrayList<>();
                failing.observe(io -> {
                    if (io.type() != Io.Type.READ) {
                        crashes.add(failing.afterPowerLoss());
                    }
                    return left.decrementAndGet() == 0 ? Fault.EIO : Fault.NONE;
                });
                assertThat(catchThrowable(store::sync)).matches(e -> e == null || e instanceof StoreException);
                store.sync();
                failing.observe(io -> Fault.NONE);
                crashes.forEach(MendingTest::assertPrefix);
                assertThat(Fixtures.contents(tree)).hasSize(1500);
                store.verify();
            }
        }
    }

    private static void assertPrefix(SimulatedDisk crashed) {
        try (PioStore store = stepped(crashed, Fixtures.SMALL)) {
            NavigableMap<byte[], byte[]> found = Fixtures.contents(store.tree("t"));
            int puts = found.tailMap(key(2000)).size();
            assertThat(found.subMap(key(2000), key(2000 + puts))).hasSize(puts);
            if (puts != 701) {
                assertThat(found.size() - puts).isEqualTo(puts < 701 ? 1000 : 500);
            }
            store.verify();
        }
    }

    @Test
    void aLogThatIsFullOfDeletesCanBeMended() {
        for (int seed = 0; seed < 40; seed++) {
            SimulatedDisk failing = new SimulatedDisk(seed, 512, 4096);
            try (PioStore store = stepped(failing, Fixtures.SMALL.withLogSize(64 << 10))) {
                PioTree tree = store.tree("t");
                failing.observe(io -> io.equals(new Io(Io.Type.SYNC, Fixtures.REDO_LOG)) ? Fault.EIO : Fault.NONE);
                assertThatThrownBy(() -> IntStream.range(0, 1000).forEach(i -> tree.delete(value(i, 500))))
                        .isInstanceOf(StoreException.class);
                failing.observe(io -> Fault.NONE);

                store.sync();
                assertThat(count(store, Counter.MENDS)).isEqualTo(1);
            }
        }
    }

    /** A restart of the log and a drop hold writers off. They may land though they fail, and so overtake a write. */
    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aWriterThatWaitsForAFailingStepIsRefusedOrKept(boolean drop) throws Exception {
        StoreOptions options = Fixtures.SMALL.withDurability(Durability.SYNC);
        Io last = new Io(Io.Type.SYNC, drop ? Fixtures.FLUSH_LOG : "piotree.checkpoint-b");
        for (int seed = 0; seed < 60; seed++) {
            SimulatedDisk failing = new SimulatedDisk(seed, 512, 4096);
            try (PioStore store = stepped(failing, options)) {
                PioTree tree = store.tree("t");
                tree.put(key(1), key(1));
                FutureTask<Throwable> put = new FutureTask<>(() -> catchThrowable(() -> tree.put(key(2), key(2))));
                Thread writer = new Thread(put);
                failing.observe(io -> {
                    if (!io.equals(last) || writer.getState() != Thread.State.NEW) {
                        return Fault.NONE;
                    }
                    writer.start();
                    while (writer.getState() != Thread.State.WAITING) {
                        LockSupport.parkNanos(100_000);
                    }
                    return Fault.EIO;
                });

                assertThatThrownBy(drop ? () -> store.dropTree("t") : store::checkpoint)
                        .isInstanceOf(StoreException.class);

                assertThat(put.get()).isInstanceOf(StoreException.class);
                store.sync();
                store.verify();
            }
        }
    }

    /** A writer could otherwise get in before the step's caller had seen to that. */
    @Test
    void aStepThatHoldsWritersOffFailsTheStoreItself() {
        try (PioStore store = stepped(disk, Fixtures.SMALL)) {
            assertThat(store.engine())
                    .extracting("store", InstanceOfAssertFactories.type(StoreParts.class))
                    .satisfies(parts -> {
                        assertThatThrownBy(() -> parts.commits().lockedOrFail(() -> {
                                    throw new IOException("a fault");
                                }))
                                .hasMessage("a fault");
                        assertThat(parts.health().hasFailed()).isTrue();
                    });
        }
    }

    @Test
    void aWriteThatFailsDuringADropLeavesAStoreThatOpens() {
        StoreOptions options = Fixtures.SMALL.withDurability(Durability.BUFFERED);
        PioStore store = stepped(disk, options);
        PioTree tree = store.tree("t");
        tree.put(key(1), key(1));
        store.sync();
        disk.observe(io -> {
            if (io.equals(new Io(Io.Type.SYNC, Fixtures.DATA))) {
                // As another thread might, between the drop's check of health and its taking the write lock.
                disk.observe(later -> later.type() == Io.Type.WRITE ? Fault.EIO : Fault.NONE);
                assertThatThrownBy(() -> tree.delete(key(2))).isInstanceOf(StoreException.class);
                disk.observe(later -> Fault.NONE);
            }
            return Fault.NONE;
        });

        assertThatThrownBy(() -> store.dropTree("t")).isInstanceOf(StoreException.class);

        store.close();
        try (PioStore reopened = stepped(disk, options)) {
            assertThat(reopened.tree("t").get(key(1))).isEqualTo(key(1));
        }
    }

    private void put(PioTree tree, int number) {
        tree.put(key(number), value(-number, 50));
        model.put(key(number), value(-number, 50));
    }

    @Test
    void aBatchThatAnErrorCutsShortIsNeverSyncedAsIfItWereWhole() {
        SimulatedDisk failing = new SimulatedDisk();
        try (PioStore store = stepped(failing, Fixtures.SMALL)) {
            PioTree tree = store.tree("t");
            tree.put(key(1000), key(1000));
            store.sync();
            WriteBatch batch = new WriteBatch();
            IntStream.range(0, 50).forEach(i -> batch.put(tree, key(i), value(i, 4000)));
            AtomicInteger writes = new AtomicInteger();
            failing.observe(io -> {
                if (io.equals(new Io(Io.Type.WRITE, Fixtures.REDO_LOG)) && writes.incrementAndGet() == 2) {
                    throw new OutOfMemoryError("between two parts");
                }
                return Fault.NONE;
            });
            assertThatThrownBy(() -> store.write(batch)).hasStackTraceContaining("between two parts");
            tree.put(key(1001), key(1001));
            store.sync();
            try (PioStore reopened = stepped(failing.afterPowerLoss(), Fixtures.SMALL)) {
                assertThat(Fixtures.contents(reopened.tree("t"))).hasSize(2);
            }
        }
    }
}
