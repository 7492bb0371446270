package io.piotree;

import static io.piotree.Fixtures.count;
import static io.piotree.Fixtures.key;
import static io.piotree.Fixtures.stepped;
import static io.piotree.Fixtures.value;
import static org.assertj.core.api.Assertions.assertThat;

import io.piotree.recovery.Operation;
import io.piotree.sim.Fault;
import io.piotree.sim.Io;
import io.piotree.sim.SimulatedDisk;
import io.piotree.storage.Counter;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A small change in what is asked makes a small change in what it costs, whatever else the store holds. */
@Timeout(300)
class CliffTest {
    private static final StoreOptions BUFFERED = StoreOptions.defaults().withDurability(Durability.BUFFERED);

    private final SimulatedDisk disk = new SimulatedDisk();
    private final AtomicInteger syncs = new AtomicInteger();

    @ParameterizedTest
    @EnumSource(names = {"BUFFERED", "DEFERRED"})
    void neitherALargeValueNorARangeDeleteWaitsForASync(Durability durability) {
        try (PioStore store = stepped(disk, BUFFERED.withDurability(durability))) {
            PioTree series = Fixtures.load(store.tree("series"), 200_000, 8);
            PioTree blobs = store.tree("blobs");
            countSyncs();

            for (int i = 0; i < 200; i++) {
                blobs.put(key(i), value(i, 8193 + 100 * i));
                series.deleteRange(KeyRange.between(key(1000L * i), key(1000L * i + 900)));
            }

            assertThat(syncs).hasValue(0);
            assertThat(Fixtures.contents(series)).hasSize(20_000);
            assertThat(series.approximateCount(KeyRange.between(key(0), key(10_000))))
                    .isEqualTo(1000);
            Fixtures.stepUntilIdle(store);
            assertThat(syncs).as("ranges share a cut").hasValueLessThan(40);
            assertThat(Fixtures.contents(series)).hasSize(20_000);
            store.verify();
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void syncWritersShareTheirSyncs(boolean ranges) throws Exception {
        int writers = 8;
        try (PioStore store = stepped(disk, StoreOptions.defaults())) {
            PioTree tree = Fixtures.load(store.tree("t"), 2000, 8);
            List<Thread> threads = new CopyOnWriteArrayList<>();
            // The first sync lasts until all the other writers wait for the next.
            disk.observe(io -> {
                if (io.type() == Io.Type.SYNC && syncs.getAndIncrement() == 0) {
                    while (threads.stream().filter(CliffTest::awaitsASync).count() < writers - 1) {
                        LockSupport.parkNanos(1_000_000);
                    }
                }
                return Fault.NONE;
            });

            Threads.run(writers, thread -> {
                threads.add(Thread.currentThread());
                if (ranges) {
                    tree.deleteRange(KeyRange.between(key(200L * thread), key(200L * thread + 200)));
                } else {
                    tree.put(key(thread), value(thread, 9000));
                }
            });

            assertThat(syncs).hasValueBetween(1, ranges ? 2 : 4);
        }
    }

    /** Whether it waits on a condition, as opposed to a lock. */
    private static boolean awaitsASync(Thread thread) {
        return LockSupport.getBlocker(thread) instanceof Condition;
    }

    @Test
    void putAllSyncsOnceForEachBatchThatItFills() {
        try (PioStore store = stepped(disk, StoreOptions.defaults())) {
            Map<Integer, byte[]> entries = new TreeMap<>();
            IntStream.range(0, 5000).forEach(i -> entries.put(i, value(i, 100)));
            Map<Integer, byte[]> map = store.tree("t").asMap(Codecs.INT, Codecs.BYTES);
            countSyncs();

            map.putAll(entries);

            assertThat(syncs).hasValue(1);
            assertThat(map.values()).containsExactlyElementsOf(entries.values());
        }
        try (PioStore store = stepped(new SimulatedDisk(), Fixtures.TINY)) {
            Map<Integer, Integer> overTheLimit = new TreeMap<>();
            IntStream.range(0, 5000).forEach(i -> overTheLimit.put(i, -i));
            Map<Integer, Integer> map = store.tree("t").asMap(Codecs.INT, Codecs.INT);
            map.putAll(overTheLimit);
            assertThat(map).isEqualTo(overTheLimit);
        }
    }

    @Test
    void aTreeUsedAsAQueueCostsTheTreesBesideItNothing() {
        long alone = leavesVisited("table", "jobs", false);
        assertThat(leavesVisited("table", "jobs", true)).isLessThan(alone * 5 / 4);
        assertThat(leavesVisited("jobs", "table", true)).isLessThan(alone * 5 / 4);
    }

    private static long leavesVisited(String first, String second, boolean usesQueue) {
        try (PioStore store = stepped(new SimulatedDisk(), BUFFERED.withMemoryBudget(8 << 20))) {
            store.tree(first);
            store.tree(second);
            PioTree table = Fixtures.load(store.tree("table"), 100_000, 100);
            PioTree jobs = store.tree("jobs");
            SplittableRandom random = new SplittableRandom(1);
            for (int i = 0; i < 20_000; i++) {
                table.put(key(random.nextInt(100_000)), value(i, 100));
                if (usesQueue) {
                    jobs.put(key(i), key(i));
                }
                if (usesQueue && i >= 100) {
                    jobs.delete(jobs.first().getKey());
                }
                Fixtures.step(store);
            }
            assertThat(count(store, Counter.DELETES_SKIPPED)).isLessThan(150 * 20_000L);
            store.checkpoint();
            return count(store, Counter.PACKED_APPENDS)
                    + count(store, Counter.ALIGNED_APPENDS)
                    + count(store, Counter.SHRINKS);
        }
    }

    enum Order {
        ASCENDING,
        DESCENDING,
        SCATTERED;

        byte[] keyOf(long number) {
            return key(
                    this == ASCENDING
                            ? number
                            : this == DESCENDING ? Long.MAX_VALUE - number : number * 0x9e3779b97f4a7c15L);
        }
    }

    /** With few live, they die in the OPQ, and with many in the leaves. A small value replaces every other one. */
    @ParameterizedTest
    @CsvSource({"ASCENDING, 200", "DESCENDING, 200", "SCATTERED, 200", "ASCENDING, 10"})
    void aSpoolOfLargeValuesTakesLittleMoreThanIsLive(Order order, int live) {
        int size = Operation.MAX_LOGGED_VALUE + 1;
        try (PioStore store = stepped(disk, BUFFERED.withMemoryBudget(16 << 20))) {
            PioTree spool = store.tree("spool");
            byte[] message = value(1, size);
            long most = 0;
            for (int i = 0; i < 1500; i++) {
                spool.put(order.keyOf(i), message);
                if (i >= live && i % 2 == 0) {
                    spool.delete(order.keyOf(i - live));
                } else if (i >= live) {
                    spool.put(order.keyOf(i - live), key(i));
                }
                Fixtures.step(store);
                most = Math.max(most, store.statistics().usedDataBytes());
            }

            assertThat(most).isLessThan((long) live * size + (5 << 20));
            assertThat(store.statistics().flushes()).isLessThan(60);
            store.verify();
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void largeValuesAmongSmallOnesAreFreedWithNoFurtherWriteAndAloneAreFlushed(boolean killed) {
        StoreOptions options = BUFFERED.withMemoryBudget(16 << 20);
        try (PioStore store = stepped(disk, options);
                BulkLoader loader = store.tree("t").bulkLoader()) {
            IntStream.range(0, 100_000).forEach(i -> loader.add(key(i), value(i, i % 10_000 == 0 ? 1 << 20 : 100)));
            loader.commit();
        }
        PioStore first = stepped(disk, options);
        long loaded = first.statistics().usedDataBytes();
        IntStream.range(0, 10_000).forEach(i -> first.tree("t").put(key(10L * i + 1), key(i)));
        assertThat(first.statistics().flushReads())
                .as("small values cost no lookups")
                .isLessThan(100);
        IntStream.range(0, 10).forEach(i -> first.tree("t").delete(key(10_000L * i)));

        try (PioStore store = killed ? stepped(disk.afterKill(), options) : first) {
            Fixtures.step(store);
            assertThat(store.statistics().usedDataBytes()).isLessThan(loaded - (9 << 20));
            assertThat(count(store, Counter.SHRINKS) + count(store, Counter.PACKED_APPENDS))
                    .isEqualTo(10);
        }
    }

    @Test
    void aValueThatIsDeletedDuringItsOwnFlushIsFreedToo() {
        try (PioStore store = stepped(disk, BUFFERED.withMemoryBudget(8 << 20))) {
            PioTree tree = store.tree("t");
            tree.put(key(1), value(1, 8 << 20));
            disk.observe(io -> {
                if (io.equals(new Io(Io.Type.SYNC, Fixtures.DATA))) {
                    disk.observe(later -> Fault.NONE);
                    tree.delete(key(1));
                }
                return Fault.NONE;
            });
            Fixtures.stepUntilIdle(store);
            assertThat(store.statistics().usedDataBytes()).isEqualTo(4096);
        }
    }

    private void countSyncs() {
        disk.observe(io -> {
            syncs.addAndGet(io.type() == Io.Type.SYNC ? 1 : 0);
            return Fault.NONE;
        });
    }
}
