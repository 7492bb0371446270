package io.piotree;

import static io.piotree.Fixtures.key;
import static io.piotree.Fixtures.stepped;
import static io.piotree.Fixtures.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.sun.jna.Platform;
import io.piotree.io.os.OffHeap;
import io.piotree.sim.SimulatedDisk;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Many stores live within one budget, on one set of threads, and its memory goes where the work is. */
@Timeout(300)
class SharedBudgetTest {
    private final MemoryBudget budget = MemoryBudget.of(8 << 20);
    private final StoreOptions options = Fixtures.SMALL.withMemoryBudget(budget);

    @Test
    void sixtyFourStoresWrittenToTwentyTimesTheirBudgetLevelOff(@TempDir Path directory) throws Exception {
        assumeTrue(Platform.isLinux());
        List<String> limits = List.of(
                "-Xms56m",
                "-Xmx56m",
                "-XX:+AlwaysPreTouch",
                "-XX:MarkSweepDeadRatio=0",
                "-XX:MaxDirectMemorySize=24m",
                "-XX:ActiveProcessorCount=2");
        try (ChildJvm child = new ChildJvm(limits, ManyStores.class, directory)) {
            assertThat(child.finish()).isEqualTo("done");
        }
    }

    @Test
    void theCacheGoesToWhoeverReadsAndTheQueueToWhoeverWrites() {
        List<PioStore> stores = Stream.generate(() -> stepped(new SimulatedDisk(), options))
                .limit(4)
                .toList();
        stores.forEach(store -> Fixtures.load(store.tree("t"), 60_000, 100));
        for (PioStore busy : stores.subList(0, 2)) {
            for (long i = 0; i < 20_000; i++) {
                busy.tree("t").get(key(i * 7919 % 60_000));
            }
            assertThat(busy.statistics().cacheBytes()).isGreaterThan(4 << 20);
            assertThat(budget.usedBytes()).isLessThanOrEqualTo(budget.bytes());
        }
        for (PioStore busy : stores.subList(2, 4)) {
            for (long i = 0; i < 150_000; i++) {
                busy.tree("t").put(key(i * 7919 % 60_000), value(i, 100));
                if (i % 100 == 0) {
                    stores.forEach(Fixtures::step);
                    assertThat(budget.usedBytes()).isLessThanOrEqualTo(budget.bytes());
                }
            }
            assertThat(busy.statistics().queueBytes()).isGreaterThan(3 << 19);
        }
        assertThat(stores.get(2).statistics().queueBytes()).isLessThan(1 << 19);
        assertThat(stores.stream()
                        .mapToLong(store -> store.statistics().memoryBytes())
                        .sum())
                .isEqualTo(budget.usedBytes());
        stores.forEach(PioStore::close);
        assertThat(budget.usedBytes()).isZero();
    }

    @Test
    void aStoreOnAFullDiskTakesDeletesThoughItsNeighbourHasTakenItsQueue() {
        SimulatedDisk disk = new SimulatedDisk();
        try (PioStore full = stepped(disk, options);
                PioStore neighbour = stepped(new SimulatedDisk(), options)) {
            PioTree tree = Fixtures.load(full.tree("t"), 100_000, 100);
            // Each of these needs a whole leaf rewritten, and a snapshot keeps the old ones.
            try (Snapshot snapshot = full.snapshot()) {
                IntStream.range(0, 15_000).forEach(i -> tree.put(key(i * 7919L % 100_000), value(i, 100)));
                disk.setCapacity(disk.usedBytes());
                assertThatThrownBy(() -> Fixtures.flushToLeaves(full)).isInstanceOf(DiskFullException.class);
                IntStream.range(0, 100_000).forEach(i -> neighbour.tree("t").put(key(i), value(i, 100)));
                assertThat(full.statistics().queueFill()).isGreaterThan(1);
                tree.delete(key(99_999));
                tree.deleteRange(KeyRange.between(key(99_900), key(99_950)));
                assertThat(tree.getAll(List.of(key(99_999), key(99_949)))).containsOnlyNulls();
                assertThat(snapshot.tree("t").get(key(99_999))).isNotNull();
            }
        }
    }

    @Test
    void oneStoreTooManyIsRefusedUntilAnotherCloses() {
        List<PioStore> stores = Stream.generate(() -> stepped(new SimulatedDisk(), options))
                .limit(21)
                .toList();
        SimulatedDisk disk = new SimulatedDisk();
        assertThatThrownBy(() -> stepped(disk, options))
                .isInstanceOf(IllegalStateException.class)
                .hasMessageContaining("serves at most 21 open stores");
        assertThat(disk.openFiles()).isZero();
        stores.get(0).close();
        stepped(disk, options).close();
        stores.forEach(PioStore::close);
    }

    @Test
    void storesOpenAndCloseWhileOthersKeepTheBuffersBusy(@TempDir Path directory) throws Exception {
        AtomicInteger closings = new AtomicInteger(20);
        Threads.run(4, thread -> {
            for (int round = 0; closings.get() > 0; round++) {
                try (PioStore store = PioStore.open(directory.resolve("store " + thread), options)) {
                    PioTree tree = store.tree("t");
                    assertThat(tree.get(key(0))).isEqualTo(round == 0 ? null : value(round - 1, 300));
                    for (int i = 0; i < 3000 * thread + 1; i++) {
                        tree.put(key(i), value(round, 300));
                    }
                    store.verify();
                }
                closings.addAndGet(thread == 3 ? -2 : 0);
            }
        });
    }

    /** Checks its own memory, threads and descriptors, under limits that a budget for each store would break. */
    static final class ManyStores {
        private static final int STORES = 64;
        private static final int ROUNDS = 10;
        private static final int VALUE = 1000;
        private static final long BUDGET = 32 << 20;
        private static final int PUTS_A_ROUND = (int) (20 * BUDGET / ROUNDS / STORES / VALUE) + 1;

        public static void main(String[] args) throws Exception {
            MemoryBudget budget = MemoryBudget.of(BUDGET);
            StoreOptions options = Fixtures.SMALL.withMemoryBudget(budget);

            List<PioStore> stores = IntStream.range(0, STORES)
                    .mapToObj(i -> PioStore.open(Path.of(args[0], "store " + i), options))
                    .collect(Collectors.toCollection(ArrayList::new));
            long residentAtHalf = 0;
            for (int round = 0; round < ROUNDS; round++) {
                writeAndRead(stores, round);
                assertThat(budget.usedBytes()).isBetween(BUDGET / 2, BUDGET);
                assertThat(OffHeap.total()).isLessThan(24 << 20);
                residentAtHalf = round == ROUNDS / 2 ? RealFiles.residentBytes() : residentAtHalf;
            }
            assertThat(RealFiles.residentBytes() - residentAtHalf)
                    .as("growth of resident memory")
                    .isLessThan(BUDGET / 2);
            assertThat(Thread.getAllStackTraces().keySet())
                    .filteredOn(thread -> thread.getName().matches("piotree-(?!io).*"))
                    .hasSizeLessThan(20);
            boolean hasQueues = RealFiles.isAvailable(IoBackend.IO_URING) || RealFiles.isAvailable(IoBackend.AIO);
            assertThat(rings()).isBetween(hasQueues ? 1L : 0L, 32L);

            while (stores.stream().anyMatch(store -> store.statistics().queueFill() >= 0.75)) {
                Thread.sleep(1);
            }
            long accounted = stores.stream()
                    .map(PioStore::statistics)
                    .mapToLong(each -> each.memoryBytes() - each.bufferBytes())
                    .sum();
            long heap = liveHeap();
            long resident = RealFiles.residentBytes();
            long buffers = stores.stream()
                    .mapToLong(store -> store.statistics().bufferBytes())
                    .sum();
            // The I/O buffer stays mapped where it is idle.
            assertThat(OffHeap.total()).as("off the heap").isBetween(buffers / 2, buffers + BUDGET / 8);
            stores.forEach(PioStore::close);
            stores.clear();
            assertThat(heap - liveHeap()).as("heap").isLessThan(BUDGET / 8);
            assertThat(resident - RealFiles.residentBytes())
                    .as("given back")
                    .isBetween(accounted - BUDGET / 8, accounted + buffers + BUDGET / 8);
            System.out.print("done");
        }

        private static void writeAndRead(List<PioStore> stores, int round) {
            for (long i = (long) round * PUTS_A_ROUND; i < (round + 1L) * PUTS_A_ROUND; i++) {
                for (PioStore store : stores) {
                    store.tree("t").put(key(i % 4 << 32 | i), value(i, VALUE));
                }
            }
            for (long i = 0; i < (round + 1L) * PUTS_A_ROUND; i += 11L * (round + 1)) {
                byte[] key = key(i % 4 << 32 | i);
                List<CompletableFuture<byte[]>> found = stores.stream()
                        .map(store -> store.tree("t").getAsync(key))
                        .toList();
                for (CompletableFuture<byte[]> each : found) {
                    Fixtures.assertValue(each.join(), value(i, VALUE), key);
                }
            }
        }

        private static long liveHeap() {
            System.gc();
            return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
        }

        private static long rings() throws IOException {
            return Files.readAllLines(Path.of("/proc/self/maps")).stream()
                    .filter(line -> line.matches(".* 00000000 .*\\[(io_uring|aio)].*"))
                    .count();
        }
    }
}
