package io.piotree;

import static io.piotree.Fixtures.key;
import static io.piotree.Fixtures.stepped;
import static io.piotree.Fixtures.value;
import static org.assertj.core.api.Assertions.assertThat;

import io.piotree.engine.backup.Sizes;
import io.piotree.sim.Fault;
import io.piotree.sim.SimulatedDisk;
import io.piotree.storage.Counter;
import java.nio.file.Path;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** A generation writes and reads about as much as has changed. */
@Timeout(300)
class BackupsCostTest {
    private static final int KEYS = 400_000;
    private static final int VALUE = 100;

    private final SimulatedDisk disk = new SimulatedDisk();
    private final SplittableRandom random = new SplittableRandom(1);

    /** As parts of what the first generation wrote. */
    private record Cost(double written, double readOfStore, double readOfBackups) {}

    @Test
    void afterOnePercentSideBySideItWritesAndReadsAFewPercent() {
        Cost cost = costAfter(tree ->
                IntStream.range(0, KEYS / 100).forEach(i -> tree.put(key(KEYS / 3 + i), value(-i, VALUE))));
        assertThat(cost.written).isBetween(0.009, 0.015);
        assertThat(cost.readOfStore).isLessThan(0.08);
        assertThat(cost.readOfBackups).isLessThan(0.08);
    }

    @Test
    void afterOnePercentScatteredItWritesAsLittleAndReadsEverythingOnce() {
        Cost cost =
                costAfter(tree -> random.ints(KEYS / 100, 0, KEYS).forEach(i -> tree.put(key(i), value(-i, VALUE))));
        assertThat(cost.written).isBetween(0.009, 0.015);
        assertThat(cost.readOfStore).isLessThan(1.3);
        assertThat(cost.readOfBackups).isLessThan(1.01);
    }

    @Test
    void aStoreThatHasNotChangedIsNotRead() {
        Cost cost = costAfter(tree -> {});
        assertThat(cost.written).isLessThan(0.0002);
        assertThat(cost.readOfStore).isLessThan(0.01);
        assertThat(cost.readOfBackups).isLessThan(0.001);
    }

    private Cost costAfter(Consumer<PioTree> change) {
        Generations generations = new Generations(Sizes.USUAL);
        double full;
        try (PioStore store = stepped(disk, Fixtures.SMALL)) {
            PioTree tree = Fixtures.load(store.tree("t"), KEYS, VALUE);
            full = (double) generations.add(store).addedBytes();
            assertThat(full).isBetween(1.0 * KEYS * VALUE, 1.06 * KEYS * VALUE);
            change.accept(tree);
        }
        try (PioStore store = stepped(disk, Fixtures.SMALL)) {
            long storeBefore = disk.bytesRead();
            long backupsBefore = generations.disk().bytesRead();
            return new Cost(
                    (double) generations.add(store).addedBytes() / full,
                    (double) (disk.bytesRead() - storeBefore) / full,
                    (double) (generations.disk().bytesRead() - backupsBefore) / full);
        }
    }

    @Test
    void neitherACompactionNorARestoreGivesAnythingToCopy() {
        Generations generations = new Generations(Generations.TINY);
        List<String> packs;
        try (PioStore store = stepped(disk, Fixtures.SMALL)) {
            PioTree tree = store.tree("t");
            random.ints(3000).forEach(i -> tree.put(key(i), value(i, 30)));
            generations.add(store);
            packs = generations.names(".pack");
            store.compact();
            generations.add(store);
        }
        try (PioStore restored = generations.open(1)) {
            generations.add(restored);
        }
        assertThat(generations.names(".pack")).isNotEmpty().isEqualTo(packs);
    }

    @Test
    void manySmallChangesToOneRangeNeverCopyItAgain() {
        Generations generations = new Generations(Sizes.USUAL);
        try (PioStore store = stepped(disk, Fixtures.SMALL)) {
            PioTree tree = Fixtures.load(store.tree("t"), 2000, VALUE);
            long full = generations.add(store).addedBytes();
            for (int round = 1; round <= 40; round++) {
                tree.put(key(round), value(-round, VALUE));
                assertThat(generations.add(store).addedBytes()).isLessThan(full / 30);
            }
            // These weigh more than half the base in all.
            for (int round = 1; round <= 10; round++) {
                IntStream.range(0, 200).forEach(i -> tree.put(key(i), value(random.nextLong(), VALUE)));
                assertThat(generations.add(store).addedBytes()).isLessThan(full / 8);
            }
            generations.assertRestores(51, Generations.listingOf(store));
        }
    }

    @Test
    void packsThatAreMostlyDeadAreEmptiedAndGoWithTheNextPrune() {
        Generations generations = new Generations(new Sizes(4 << 10, 64 << 10));
        try (PioStore store = stepped(disk, Fixtures.SMALL)) {
            PioTree tree = Fixtures.load(store.tree("t"), 5000, VALUE);
            long full = generations.add(store).bytes();
            IntStream.range(0, 5000).filter(i -> i % 500 >= 50).forEach(i -> tree.delete(key(i)));
            generations.add(store);
            generations.add(store);
            generations.backups().prune(1);
            assertThat(generations.disk().usedBytes()).isLessThan(full / 5);
            generations.assertRestores(3, Generations.listingOf(store));
        }
    }

    @Test
    void aQueueLeavesNoTrailOfEmptyRanges() {
        Generations generations = new Generations(Generations.TINY);
        try (PioStore store = stepped(disk, Fixtures.SMALL.withCompression(false))) {
            PioTree tree = store.tree("t");
            for (int round = 0; round < 60; round++) {
                IntStream.range(100 * round, 100 * round + 100).forEach(i -> tree.put(key(i), value(i, VALUE)));
                tree.deleteRange(KeyRange.between(key(0), key(Math.max(0, 100 * round - 200))));
                generations.add(store);
            }
        }
        List<Integer> lengths = generations.names(".generation").stream()
                .map(name -> generations.disk().contents(name).length)
                .toList();
        assertThat(lengths.get(59)).isLessThan(lengths.get(5) * 5 / 4);
    }

    @Test
    void writersAndFlushesGoOnDuringEachOfItsRequests() {
        Generations generations = new Generations(Generations.TINY);
        try (PioStore store = stepped(disk, Fixtures.TINY)) {
            PioTree tree = Fixtures.load(store.tree("t"), 500, 50);
            generations.add(store);
            tree.put(key(3), key(3));
            AtomicLong writes = new AtomicLong();
            long checkpoints = Fixtures.count(store, Counter.CHECKPOINTS);
            generations.disk().observe(io -> {
                CompletableFuture.runAsync(() -> {
                            byte[] count = key(writes.incrementAndGet());
                            store.write(
                                    new WriteBatch().put(tree, key(0), count).put(tree, key(499), count));
                            store.compact();
                        })
                        .join();
                return Fault.NONE;
            });
            generations.add(store);
            generations.disk().observe(io -> Fault.NONE);
            assertThat(Fixtures.count(store, Counter.CHECKPOINTS)).isGreaterThan(checkpoints);
            try (PioStore copy = generations.open(2)) {
                byte[] count = copy.tree("t").get(key(0));
                assertThat(copy.tree("t").get(key(499))).isEqualTo(count);
                assertThat(Fixtures.number(count)).isBetween(1L, writes.get() - 5);
            }
        }
    }

    @Test
    void itsMemoryDoesNotGrowWithTheStore(@TempDir Path directory) throws Exception {
        try (ChildJvm child = new ChildJvm(List.of("-Xmx32m"), InASmallHeap.class, directory)) {
            assertThat(child.finish()).isEqualTo("100000 5000");
        }
    }

    static final class InASmallHeap {
        public static void main(String[] args) {
            Backups backups = Backups.in(Path.of(args[0], "backups"));
            try (PioStore store = PioStore.open(Path.of(args[0], "store"), Fixtures.SMALL)) {
                PioTree tree = Fixtures.load(store.tree("t"), 100_000, 1000);
                backups.add(store);
                IntStream.range(0, 5000).forEach(i -> tree.put(key(20L * i), value(i, i % 2000 == 0 ? 3 << 20 : 999)));
                backups.add(store);
            }
            backups.restore(2, Path.of(args[0], "copy"));
            int entries = 0;
            int changed = 0;
            try (PioStore copy = PioStore.open(Path.of(args[0], "copy"), Fixtures.SMALL);
                    Cursor cursor = copy.tree("t").scan(KeyRange.all())) {
                for (; cursor.next(); entries++) {
                    changed += cursor.value().length == 1000 ? 0 : 1;
                }
            }
            System.out.println(entries + " " + changed);
        }
    }
}
