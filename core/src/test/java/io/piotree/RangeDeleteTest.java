package io.piotree;

import static io.piotree.Fixtures.count;
import static io.piotree.Fixtures.key;
import static io.piotree.Fixtures.stepUntilIdle;
import static io.piotree.Fixtures.stepped;
import static io.piotree.Fixtures.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.piotree.sim.Fault;
import io.piotree.sim.SimulatedDisk;
import io.piotree.storage.Counter;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Deleting a range or dropping a tree costs the same whatever it covers, and the space comes back. */
@Timeout(300)
class RangeDeleteTest {
    private final SimulatedDisk disk = new SimulatedDisk();

    @Test
    void theIoDoesNotGrowWithTheEntriesCovered() {
        StoreOptions options = Fixtures.SMALL.withLeafSize(4096);
        try (PioStore store = stepped(disk, options)) {
            Fixtures.load(store.tree("t"), 400_000, 20);
        }
        long few =
                operationsOf(options, store -> store.tree("t").deleteRange(KeyRange.between(key(1001), key(41_001))));
        long many =
                operationsOf(options, store -> store.tree("t").deleteRange(KeyRange.between(key(1001), key(398_001))));
        assertThat(few).isLessThan(40);
        assertThat(many).isLessThan(40);
        assertThat(operationsOf(options, store -> store.dropTree("t"))).isLessThan(8);
    }

    @Test
    void aShortRangeIsAnOrdinaryWrite() {
        try (PioStore store = stepped(disk, Fixtures.SMALL)) {
            PioTree tree = Fixtures.load(store.tree("t"), 1000, 20);
            long syncs = store.statistics().logSyncs();
            tree.deleteRange(KeyRange.between(key(10), key(110)));
            tree.deleteRange(KeyRange.between(key(500), key(400)));
            assertThat(store.statistics().logSyncs()).isEqualTo(syncs);
            assertThat(count(store, Counter.RANGE_CUTS)).isZero();
            assertThat(Fixtures.contents(tree)).hasSize(900);
        }
    }

    @ParameterizedTest
    @CsvSource({"50000, 100", "600, 9000"})
    void theSpaceIsFreedAfterAReopenTooButNotUnderAReader(int entries, int valueLength) {
        try (PioStore store = stepped(disk, Fixtures.TINY)) {
            Fixtures.load(store.tree("t"), entries / 10, valueLength);
            try (Snapshot snapshot = store.snapshot()) {
                store.dropTree("t");
                stepUntilIdle(store);
                Fixtures.load(store.tree("t"), entries / 10, valueLength + 1);
                assertThat(Fixtures.contents(snapshot.tree("t")).lastEntry().getValue())
                        .isEqualTo(value(entries / 10 - 1, valueLength));
                store.verify();
            }
            store.tree("t").deleteRange(KeyRange.all());
            store.tree("t").put(key(1), key(1));
        }
        try (PioStore store = stepped(disk, Fixtures.TINY)) {
            assertThat(store.statistics().usedDataBytes()).isGreaterThan(100_000);
            stepUntilIdle(store);
            store.verify();
            assertThat(store.statistics().usedDataBytes()).isEqualTo(2 * 4096);
        }
    }

    @Test
    void theBackgroundFreesItWithNoFurtherWrite(@TempDir Path directory) throws InterruptedException {
        try (PioStore store = PioStore.open(directory, Fixtures.TINY)) {
            Fixtures.load(store.tree("t"), 20_000, 20);
            store.dropTree("t");
            while (store.statistics().usedDataBytes() > 4096) {
                Thread.sleep(1);
            }
            assertThat(count(store, Counter.RECLAIM_STEPS)).isGreaterThan(3);
        }
    }

    @Test
    void aDroppedTreesHandlesAreRefusedAndNeverReachItsSuccessor() {
        try (PioStore store = stepped(disk, Fixtures.SMALL)) {
            PioTree old = store.tree("t");
            BulkLoader loader = old.bulkLoader();
            loader.add(key(1), key(1));
            WriteBatch batch =
                    new WriteBatch().put(store.tree("other"), key(1), key(1)).put(old, key(1), key(1));
            assertThat(store.dropTree("t")).isTrue();
            assertThat(store.dropTree("t")).isFalse();
            assertThat(store.treeNames()).containsExactly("other");
            PioTree successor = store.tree("t");
            for (Runnable call : List.<Runnable>of(
                    () -> old.put(key(1), new byte[9000]),
                    () -> old.get(key(1)),
                    () -> old.getAll(List.of()),
                    () -> old.getAsync(key(1)).join(),
                    () -> old.scan(KeyRange.all()),
                    () -> old.putIfAbsent(key(1), key(1)),
                    () -> old.deleteRange(KeyRange.all()),
                    () -> old.approximateCount(KeyRange.all()),
                    () -> store.write(batch),
                    old::first,
                    old::bulkLoader,
                    loader::commit)) {
                assertThatThrownBy(call::run)
                        .isInstanceOf(IllegalStateException.class)
                        .hasMessage("the tree has been dropped");
            }
            assertThat(successor.first()).isNull();
            assertThat(store.tree("other").first()).isNull();
            assertThat(store.statistics().openReaders()).isZero();
            store.verify();
        }
    }

    @Test
    void droppedTreesAreForgotten() {
        try (PioStore store = stepped(disk, Fixtures.SMALL)) {
            for (int i = 0; i <= 4096; i++) {
                store.tree("t" + i).put(key(i), key(i));
                store.dropTree("t" + (i - 2));
            }
            store.sync();
            try (PioStore reopened = stepped(disk.afterPowerLoss(), Fixtures.SMALL)) {
                assertThat(reopened.treeNames()).containsExactly("t4095", "t4096");
                assertThat(reopened.tree("t4095").get(key(4095))).isEqualTo(key(4095));
            }
        }
    }

    @Test
    void boundsLongerThanAnyKeyMeanWhatTheySay() {
        try (PioStore store = stepped(disk, Fixtures.TINY)) {
            PioTree tree = store.tree("t");
            IntStream.range(0, 10).forEach(i -> tree.put(Arrays.copyOf(key(i), 2048), key(i)));
            tree.deleteRange(KeyRange.between(Arrays.copyOf(key(2), 1 << 20), Arrays.copyOf(key(7), 1 << 20)));
            stepUntilIdle(store);
            assertThat(count(store, Counter.RANGE_CUTS)).isEqualTo(1);
            assertThat(Fixtures.contents(tree).values()).containsExactly(key(0), key(1), key(2), key(8), key(9));
        }
    }

    @Test
    void aCutMakesRoomOnAFullDisk() {
        try (PioStore store = stepped(disk, Fixtures.SMALL)) {
            PioTree tree = store.tree("t");
            disk.setCapacity(8 << 20);
            assertThatThrownBy(() -> IntStream.range(0, 100_000).forEach(i -> tree.put(key(i), value(i, 1000))))
                    .isInstanceOf(DiskFullException.class);
            tree.deleteRange(KeyRange.from(key(100)));
            IntStream.range(100, 2000).forEach(i -> tree.put(key(i), value(i, 1000)));
            assertThat(Fixtures.contents(tree)).hasSize(2000);
            store.verify();
        }
    }

    @ParameterizedTest
    @CsvSource({"1000, 20", "3, 9000", "200, 9000"})
    void aDamagedTreeCanBeDroppedAndHoldsUpNoOtherSpace(int entries, int valueLength) {
        try (PioStore store = stepped(disk, Fixtures.TINY)) {
            Fixtures.load(store.tree("t"), entries, valueLength);
        }
        disk.overwrite(Fixtures.DATA, 4096, new byte[disk.contents(Fixtures.DATA).length - 4096]);
        try (PioStore store = stepped(disk, Fixtures.TINY)) {
            long damaged = store.statistics().usedDataBytes();
            assertThatThrownBy(() -> store.tree("t").get(key(1))).isInstanceOf(CorruptionException.class);
            for (String name : List.of("before", "t", "after")) {
                Fixtures.load(store.tree("sound"), 1000, 20);
                store.dropTree("sound");
                store.dropTree(name);
                stepUntilIdle(store);
                assertThat(store.statistics().usedDataBytes()).isEqualTo(damaged);
            }
            store.tree("t").put(key(1), key(2));
            store.compact();
            store.verify();
            assertThat(store.statistics().usedDataBytes()).isEqualTo(2 * 4096);
            assertThat(store.tree("t").get(key(1))).isEqualTo(key(2));
        }
    }

    /** The writer's keys only rise, so one that is seen beside a key that the cut took was not ordered after it. */
    @Test
    void noReaderSeesAWriteThatOutlivesACutBesideWhatTheCutTook(@TempDir Path directory) throws Exception {
        try (PioStore store = PioStore.open(directory, Fixtures.SMALL)) {
            for (int round = 0; round < 20; round++) {
                PioTree tree = Fixtures.load(store.tree("t" + round), 1000, 10);
                AtomicBoolean cut = new AtomicBoolean();
                AtomicLong lastSeenBesideOld = new AtomicLong();
                Threads.run(2, thread -> {
                    if (thread == 0) {
                        tree.deleteRange(KeyRange.all());
                        cut.set(true);
                    }
                    for (long i = 1000; !cut.get(); i++) {
                        tree.put(key(i), key(i));
                        if (tree.get(key(0)) != null) {
                            lastSeenBesideOld.set(i);
                        }
                    }
                });
                assertThat(tree.floor(key(lastSeenBesideOld.get()))).isNull();
            }
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {10, 200})
    void whatWasDeletedBeforeALoadAppearedTakesNothingFromIt(int keys) {
        try (PioStore store = stepped(disk, Fixtures.SMALL);
                BulkLoader loader = store.tree("t").bulkLoader()) {
            PioTree tree = store.tree("t");
            loader.add(key(1), key(1));
            IntStream.range(0, keys).forEach(i -> tree.put(key(i), key(i)));
            tree.deleteRange(KeyRange.all());
            loader.commit();

            assertThat(Fixtures.contents(tree).keySet()).containsExactly(key(1));
            try (PioStore reopened = stepped(disk.afterKill(), Fixtures.SMALL)) {
                assertThat(Fixtures.contents(reopened.tree("t")).keySet()).containsExactly(key(1));
            }
        }
    }

    @Test
    void queuedRangesEmptyAFullDisk() {
        for (int seed = 0; seed < 6; seed += 3) {
            SimulatedDisk full = new SimulatedDisk(seed, 512, 4096);
            SplittableRandom random = new SplittableRandom(seed);
            int large = seed % 2 == 0 ? 100 : 9000;
            try (PioStore store = stepped(full, Fixtures.SMALL)) {
                PioTree tree = store.tree("t");
                full.setCapacity(full.usedBytes() + (6 << 20));
                assertThatThrownBy(() -> {
                            while (true) {
                                int length = random.nextInt(200) == 0 ? large : 100;
                                tree.put(key(random.nextInt(100_000)), value(random.nextLong(), length));
                            }
                        })
                        .isInstanceOf(DiskFullException.class);
                for (int i = 0; i < 100; i++) {
                    long low = i * 37L % 100 * 1000;
                    tree.deleteRange(KeyRange.between(key(low), key(low + 900)));
                    if (seed >= 3) {
                        Fixtures.stepUntilIdle(store);
                    }
                }
                for (int i = 0; i < 10_000; i++) {
                    tree.put(key(random.nextInt(100_000)), value(i, 100));
                }
                store.verify();
            }
        }
    }

    private long operationsOf(StoreOptions options, Consumer<PioStore> action) {
        SimulatedDisk copy = disk.afterKill();
        try (PioStore store = stepped(copy, options)) {
            AtomicLong operations = new AtomicLong();
            copy.observe(io -> {
                operations.incrementAndGet();
                return Fault.NONE;
            });
            action.accept(store);
            if (count(store, Counter.RANGE_CUTS) == 0) {
                Fixtures.step(store);
            }
            assertThat(count(store, Counter.RANGE_CUTS)).isEqualTo(1);
            return operations.get();
        }
    }
}
