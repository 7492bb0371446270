package io.piotree;

import static io.piotree.Fixtures.count;
import static io.piotree.Fixtures.key;
import static io.piotree.Fixtures.stepped;
import static io.piotree.Fixtures.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.piotree.engine.Gauges;
import io.piotree.sim.Fault;
import io.piotree.sim.Io;
import io.piotree.sim.SimulatedDisk;
import io.piotree.storage.Counter;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What things cost in I/O, space and memory, by count and never by the clock. */
class CostTest {
    private final SimulatedDisk disk = new SimulatedDisk();

    @Test
    void aColdGetAllTakesAboutHeightTimesKeysOverPioMaxRounds() {
        StoreOptions options =
                Fixtures.SMALL.withMemoryBudget(8 << 20).withLeafSize(1024).withInternalNodeSize(256);
        try (PioStore store = stepped(disk, options)) {
            Fixtures.load(store.tree("t"), 50_000, 20);
        }
        List<byte[]> keys = new SplittableRandom(1)
                .longs(512, 0, 50_000)
                .mapToObj(Fixtures::key)
                .toList();
        for (boolean throughSnapshot : new boolean[] {false, true}) {
            try (PioStore store = stepped(disk, options);
                    Snapshot snapshot = store.snapshot()) {
                List<byte[]> values = (throughSnapshot ? snapshot.tree("t") : store.tree("t")).getAll(keys);
                assertThat(values.get(511)).isEqualTo(value(Fixtures.number(keys.get(511)), 20));
                int height = Fixtures.height(store);
                assertThat(height).isEqualTo(5);
                assertThat(store.statistics().reads()).isGreaterThan(512);
                assertThat(store.statistics().readBatches()).isLessThanOrEqualTo(height * 512L / 64);
            }
        }
    }

    @Test
    void manyShortRangesAreReadInBatches() {
        StoreOptions options = Fixtures.SMALL.withMemoryBudget(8 << 20);
        try (PioStore store = stepped(disk, options)) {
            Fixtures.load(store.tree("t"), 200_000, 100);
        }
        List<KeyRange> ranges = new SplittableRandom(1)
                .longs(512, 0, 199_000)
                .mapToObj(i -> KeyRange.between(key(i), key(i + 2)))
                .toList();
        try (PioStore store = stepped(disk, options)) {
            assertThat(store.tree("t").scanAll(ranges, 10))
                    .hasSize(512)
                    .allSatisfy(entries -> assertThat(entries).hasSize(2));
            assertThat(store.statistics().reads()).isBetween(300L, 600L);
            assertThat(store.statistics().readBatches())
                    .as("but for the nodes, and ranges that span two segments")
                    .isLessThan(50);
            assertThatThrownBy(() -> store.tree("t").scanAll(ranges, 0)).hasMessageContaining("must be positive");
        }
        try (PioStore store = stepped(disk, options)) {
            store.tree("t").deleteRange(KeyRange.all());
            assertThat(readsOf(
                            store,
                            () -> assertThat(store.tree("t").scanAll(ranges, 10))
                                    .allMatch(List::isEmpty)))
                    .isZero();
        }
    }

    @Test
    void aGetReadsOneSegmentAndARangeOnlyItsOwnInGrowingBatches() {
        StoreOptions options = Fixtures.SMALL.withMemoryBudget(16 << 20);
        try (PioStore store = stepped(disk, options)) {
            // Leaves of 47 entries, in segments of 4 entries and one block.
            Fixtures.load(store.tree("t"), 12_000, 1000);
        }
        try (PioStore store = stepped(disk, options)) {
            PioTree tree = store.tree("t");
            tree.get(key(46));
            assertThat(bytesReadBy(store, () -> tree.get(key(0)))).isEqualTo(4096);
            assertThat(bytesReadBy(store, () -> tree.get(key(3)))).isZero();
            assertThat(bytesReadBy(store, () -> drain(tree.scan(KeyRange.between(key(8), key(20))))))
                    .isEqualTo(3 * 4096);
            assertThat(bytesReadBy(store, () -> drain(tree.scanDescending(KeyRange.between(key(20), key(41))))))
                    .isEqualTo(6 * 4096);

            long batches = store.statistics().readBatches();
            long reads = readsOf(store, () -> drain(tree.scan(KeyRange.from(key(1200)))));
            assertThat(reads).as("neighbouring segments are read together").isLessThan(10_800 / 47 * 2);
            assertThat(store.statistics().readBatches() - batches)
                    .as("of 256 KiB, after a few small ones")
                    .isLessThan(10_800 / 256 + 8);
        }
    }

    @Test
    void filtersKeepALookupAtOneReadAndAnAbsentKeyAtNone() {
        StoreOptions options = Fixtures.SMALL.withMemoryBudget(2 << 20);
        int keys = 100_000;
        try (PioStore store = stepped(disk, options)) {
            PioTree tree = store.tree("t");
            IntStream.range(0, keys).forEach(i -> tree.put(key(i * 7919L % keys * 2), value(i, 100)));
            assertThat(count(store, Counter.BUFFERED_RUNS)).isGreaterThan(count(store, Counter.PUSHDOWNS));
            store.checkpoint();
        }
        try (PioStore store = stepped(disk, options)) {
            PioTree tree = store.tree("t");
            LongStream.range(0, 1000).forEach(i -> tree.get(key(i * 200 + 1)));
            long absent = readsOf(
                    store,
                    () -> LongStream.range(0, 1000)
                            .forEach(
                                    i -> assertThat(tree.get(key(i * 200 + 51))).isNull()));
            long present = readsOf(
                    store,
                    () -> LongStream.range(0, 1000)
                            .forEach(i ->
                                    assertThat(tree.get(key(i * 200 + 100))).hasSize(100)));
            assertThat(absent).isLessThan(50);
            assertThat(present).isBetween(700L, 1030L);
        }
    }

    @Test
    void filtersThinOutRatherThanPushTheInternalNodesOutOfMemory() {
        int keys = 1_500_000;
        try (PioStore store = stepped(disk, Fixtures.SMALL)) {
            PioTree tree = Fixtures.load(store.tree("t"), keys, 0);
            LongStream.range(0, 1000).forEach(i -> tree.get(key(i * 1500)));
            long reads = readsOf(
                    store,
                    () -> LongStream.range(0, 1000)
                            .forEach(i -> assertThat(tree.get(key(i * 7919 * 1499 % keys)))
                                    .isEmpty()));
            assertThat(reads).isLessThanOrEqualTo(1000);
        }
    }

    @Test
    void aTreeUsedAsAQueueDoesTheSameWorkEachRound() {
        try (PioStore store = stepped(disk, Fixtures.SMALL.withMemoryBudget(64 << 20))) {
            PioTree queue = store.tree("queue");
            IntStream.range(0, 1000).forEach(i -> queue.put(key(i), key(i)));
            long skipped = 0;
            long written = 0;
            for (int round = 0; round < 1_000_000; round++) {
                queue.put(key(round + 1000L), key(round));
                try (Cursor first = queue.scan(KeyRange.all())) {
                    if (!first.next() || Fixtures.number(first.key()) != round) {
                        throw new AssertionError("round " + round + " did not find its entry first");
                    }
                    queue.delete(first.key());
                }
                Fixtures.step(store);
                if (round % 100_000 == 99_999) {
                    assertThat(count(store, Counter.DELETES_SKIPPED) - skipped).isLessThan(150 * 100_000L);
                    assertThat(count(store, Counter.WRITES) - written).isLessThan(100_000 / 20);
                    skipped = count(store, Counter.DELETES_SKIPPED);
                    written = count(store, Counter.WRITES);
                }
            }
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {100, 20_000})
    void endlessOverwritesStayWithinTheStatedSpace(int valueLength) {
        int keys = (2 << 20) / valueLength;
        SplittableRandom random = new SplittableRandom(1);
        try (PioStore store = stepped(disk, Fixtures.SMALL)) {
            PioTree tree = store.tree("t");
            long most = 0;
            for (int i = 0; i < 40 * keys; i++) {
                tree.put(key(random.nextInt(keys)), value(i, valueLength));
                Fixtures.step(store);
                most = Math.max(most, disk.usedBytes());
            }
            long live = (8L + valueLength) * keys;
            // Twice the data, the log, twice the OPQ, and 4 MiB.
            assertThat(most).isLessThan(2 * live + (4 << 20) + (1 << 20) + (4 << 20));
            store.checkpoint();
            assertThat(store.statistics().usedDataBytes()).isLessThan(2 * live);
        }
    }

    @Test
    void aPausedScanKeepsItsViewAndItsSpaceComesBackWhenItCloses() {
        int keys = 20_000;
        try (PioStore store = stepped(disk, Fixtures.SMALL)) {
            PioTree tree = Fixtures.load(store.tree("t"), keys, 100);
            long loaded = store.statistics().usedDataBytes();
            Iterator<Map.Entry<byte[], byte[]>> original =
                    Fixtures.contents(tree).entrySet().iterator();
            Cursor paused = tree.scan(KeyRange.all());
            for (int i = 0; i < 1000; i++) {
                Fixtures.assertNext(paused, original.next());
            }
            for (int i = 0; i < 10 * keys; i++) {
                tree.put(key(i * 7919L % keys), value(-i, 100));
            }
            store.checkpoint();
            store.verify();
            long pinned = store.statistics().usedDataBytes();
            assertThat(pinned).isLessThan(4 * loaded);

            Fixtures.assertYields(paused, original);
            store.checkpoint();
            assertThat(store.statistics().usedDataBytes()).isLessThan(pinned - loaded + 8192);
        }
    }

    @Test
    void openingReadsNoMoreForTenTimesTheData() {
        long[] small = bytesReadToOpen(20_000);
        long[] large = bytesReadToOpen(200_000);
        assertThat(large[0]).as("after a close").isLessThanOrEqualTo(small[0]).isLessThan(256 << 10);
        assertThat(large[1]).as("after a kill").isLessThan(small[1] * 3 / 2);
    }

    @Test
    void memoryStaysWithinTheBudgetWhileTheDataGrowsToTwentyTimesThat() {
        long budget = 2 << 20;
        SplittableRandom random = new SplittableRandom(1);
        try (PioStore store =
                stepped(disk, StoreOptions.defaults().withMemoryBudget(budget).withDurability(Durability.DEFERRED))) {
            PioTree tree = store.tree("t");
            long shared = store.engine().settings().sharedBytes();
            long mostCached = 0;
            for (int i = 0; i < 20 * budget / 400; i++) {
                tree.put(key(random.nextLong()), value(i, 392));
                tree.get(key(random.nextLong()));
                Gauges now = store.engine().gauges();
                assertThat(now.queueBytes() + now.cacheBytes() + now.bufferBytes())
                        .isLessThanOrEqualTo(budget);
            }
            // The cache takes over what the OPQ gives up.
            store.checkpoint();
            for (int i = 0; i < 1000; i++) {
                tree.get(key(random.nextLong()));
                mostCached = Math.max(mostCached, store.statistics().cacheBytes());
            }
            // With nothing being written, it has the idle buffers too.
            assertThat(mostCached).isBetween(shared * 9 / 10, shared + budget / 4);
        }
    }

    @Test
    void theTreeWorksWhenItsInternalNodesDoNotFitInMemory() {
        StoreOptions options = Fixtures.SMALL.withLeafSize(256).withInternalNodeSize(128);
        try (PioStore store = stepped(new SimulatedDisk(1, 512, 512), options)) {
            PioTree tree = Fixtures.load(store.tree("t"), 60_000, 40);
            IntStream.range(0, 20_000).forEach(i -> tree.put(key(i * 7919L % 60_000), key(i * 7919L % 60_000)));
            store.checkpoint();
            long reads = readsOf(store, () -> {
                for (long i = 0; i < 1000; i++) {
                    assertThat(tree.get(key(i * 7919 % 60_000))).isEqualTo(key(i * 7919 % 60_000));
                }
            });
            assertThat(reads).isGreaterThan(1500);
            store.verify();
        }
    }

    @Test
    void ascendingKeysCannotKeepAnOldWriteInTheLogForEver() {
        try (PioStore store = stepped(disk, Fixtures.SMALL.withLogSize(1 << 20))) {
            PioTree tree = store.tree("t");
            for (int i = 0; i < 100_000; i++) {
                tree.put(key(i % 1000 == 0 ? 0 : i), value(i, 50));
                Fixtures.step(store);
            }
            assertThat(store.statistics().stalls()).isZero();
            assertThat(disk.contents(Fixtures.REDO_LOG).length).isEqualTo(1 << 20);
            store.checkpoint();
            assertThat(store.statistics().usedDataBytes()).isLessThan(100_000 * 58 * 5 / 4);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {50, 4000})
    void aCheckpointIsNotLedOnByAscendingKeysThatKeepAheadOfItsSweep(int valueLength) {
        try (PioStore store = stepped(disk, Fixtures.SMALL.withLogSize(64 << 20))) {
            PioTree ascending = store.tree("first");
            store.tree("second").put(key(0), key(0));
            AtomicLong next = new AtomicLong();
            Runnable writeAhead = () -> IntStream.range(0, 100_000 / (valueLength + 50))
                    .forEach(i -> ascending.put(key(next.getAndIncrement()), value(i, valueLength)));
            writeAhead.run();
            disk.observe(io -> {
                if (io.equals(new Io(Io.Type.SYNC, Fixtures.DATA))
                        && store.statistics().queueBytes() < 150_000) {
                    assertThat(store.statistics().flushes()).isLessThan(20);
                    writeAhead.run();
                }
                return Fault.NONE;
            });
            store.checkpoint();
            disk.observe(io -> Fault.NONE);
            assertThat(store.statistics().flushes()).isBetween(2L, 20L);
        }
    }

    @Test
    void aSweepThatTheLogDrivesVisitsNoMoreLeavesThanOneThatTheQueueDrives() {
        // With these sizes a lap takes about as many writes either way.
        long byQueue = visitsToInsert(Fixtures.SMALL.withOpqSize(256 << 10).withLogSize(8 << 20));
        long byLog = visitsToInsert(Fixtures.SMALL.withOpqSize(512 << 10).withLogSize(640 << 10));
        assertThat(byLog).isLessThan(byQueue);
    }

    private static long visitsToInsert(StoreOptions options) {
        // One count depends much on when the parents happen to split, which goes by the seed and by the flushes' size.
        return IntStream.range(0, 15)
                .mapToLong(i -> visitsToInsert(options.withBcnt(1200 + 400 * (i % 5)), 1 + i / 5))
                .sum();
    }

    private static long visitsToInsert(StoreOptions options, long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        try (PioStore store = stepped(new SimulatedDisk(), options.withMemoryBudget(8 << 20))) {
            PioTree tree = store.tree("t");
            for (int i = 0; i < 300_000; i++) {
                tree.put(key(random.nextLong()), key(i));
                Fixtures.step(store);
            }

            return count(store, Counter.PACKED_APPENDS)
                    + count(store, Counter.ALIGNED_APPENDS)
                    + count(store, Counter.SHRINKS)
                    + count(store, Counter.BUFFERED_RUNS);
        }
    }

    private static long[] bytesReadToOpen(int entries) {
        SimulatedDisk disk = new SimulatedDisk();
        StoreOptions options = Fixtures.SMALL.withDurability(Durability.BUFFERED);
        try (PioStore store = stepped(disk, options)) {
            Fixtures.load(store.tree("t"), entries, 100);
        }
        long before = disk.bytesRead();
        PioStore store = stepped(disk, options);
        long clean = disk.bytesRead() - before;
        IntStream.range(0, 40_000).forEach(i -> store.tree("t").put(key(i * 7919L % entries), value(i, 100)));
        SimulatedDisk killed = disk.afterKill();
        stepped(killed, options);
        return new long[] {clean, killed.bytesRead()};
    }

    private static long readsOf(PioStore store, Runnable work) {
        long before = store.statistics().reads();
        work.run();
        return store.statistics().reads() - before;
    }

    private static long bytesReadBy(PioStore store, Runnable work) {
        long before = store.statistics().bytesRead();
        work.run();
        return store.statistics().bytesRead() - before;
    }

    private static void drain(Cursor cursor) {
        try (cursor) {
            while (cursor.next()) {
                assertThat(cursor.value()).hasSize(1000);
            }
        }
    }
}
