package io.piotree;

import static io.piotree.Fixtures.key;
import static io.piotree.Fixtures.value;
import static org.assertj.core.api.Assertions.assertThat;

import io.piotree.sim.SimulatedDisk;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.NavigableMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Compaction gives the space back and changes no entry. CrashTest kills it at every step. */
@Timeout(300)
class CompactionTest {
    private static final StoreOptions OPTIONS =
            StoreOptions.defaults().withDurability(Durability.DEFERRED).withMemoryBudget(16 << 20);

    @ParameterizedTest
    @CsvSource({"1200000, 100, false", "1200000, 100, true", "40000, 3000, false", "3000, 40000, false"})
    void afterDeletingNineTenthsTheDirectoryIsLittleMoreThanTheLiveData(
            int entries, int valueLength, boolean asRanges, @TempDir Path directory) throws IOException {
        try (PioStore store = PioStore.open(directory, OPTIONS)) {
            PioTree tree = Fixtures.load(store.tree("t"), entries, valueLength);
            IntPredicate kept = i -> (asRanges ? i / 1000 : i) % 10 == 9;
            for (int i = 0; i < entries; i += asRanges ? 10_000 : 1) {
                if (asRanges) {
                    tree.deleteRange(KeyRange.between(key(i), key(i + 9000L)));
                } else if (!kept.test(i)) {
                    tree.delete(key(i));
                }
            }
            store.compact();

            long live = entries / 10 * (8L + valueLength);
            assertThat((double) RealFiles.size(directory) / (double) live).isLessThanOrEqualTo(1.3);
            Fixtures.assertYields(
                    tree.scan(KeyRange.all()),
                    IntStream.range(0, entries)
                            .filter(kept)
                            .mapToObj(i -> Map.entry(key(i), value(i, valueLength)))
                            .iterator());
            store.verify();
        }
    }

    @Test
    void itGivesWayToASnapshotAndWorksOnAFullDisk() {
        SimulatedDisk disk = new SimulatedDisk();
        try (PioStore store = Fixtures.stepped(disk, Fixtures.SMALL)) {
            PioTree tree = Fixtures.load(store.tree("t"), 100_000, 100);
            NavigableMap<byte[], byte[]> model = Fixtures.contents(tree);
            try (Snapshot snapshot = store.snapshot()) {
                tree.deleteRange(KeyRange.between(key(0), key(30_000)));
                long before = disk.usedBytes();
                assertThat(store.compact()).isFalse();
                assertThat(disk.usedBytes()).isLessThan(before + before / 8);
                Fixtures.assertHolds(snapshot.tree("t"), model);
            }
            assertThat(store.compact()).isTrue();
            long full = disk.usedBytes();
            disk.setCapacity(full);
            tree.deleteRange(KeyRange.between(key(0), key(50_000)));
            store.compact();
            assertThat(disk.usedBytes()).isLessThan(full - 20_000 * 100);
            Fixtures.assertHolds(tree, model.tailMap(key(50_000), true));
            store.verify();
        }
    }

    @Test
    void largeValuesAmongSmallOnesAreStillRewrittenOnlyTwice() {
        try (PioStore store = Fixtures.stepped(new SimulatedDisk(), Fixtures.SMALL)) {
            try (BulkLoader loader = store.tree("t").bulkLoader()) {
                IntStream.range(0, 8000).forEach(i -> loader.add(key(i), value(i, i % 10 == 0 ? 9000 : 100)));
                loader.commit();
            }
            Statistics before = store.statistics();
            store.compact();
            assertThat(store.statistics().bytesWritten() - before.bytesWritten())
                    .isLessThan(3 * before.usedDataBytes());
            store.verify();
        }
    }

    @Test
    void aWriterThatAppendsWithoutEndCannotKeepItFromEnding(@TempDir Path directory) throws Exception {
        try (PioStore store = PioStore.open(directory, Fixtures.SMALL)) {
            PioTree tree = Fixtures.load(store.tree("t"), 50_000, 100);
            AtomicBoolean done = new AtomicBoolean();
            AtomicLong end = new AtomicLong(50_000);
            Threads.run(2, thread -> {
                try {
                    if (thread == 0) {
                        store.compact();
                    }
                    while (thread == 1 && !done.get()) {
                        tree.put(key(end.get()), value(end.get(), lengthOf(end.getAndIncrement())));
                    }
                } finally {
                    done.set(true);
                }
            });
            assertThat(end).hasValueGreaterThan(50_000);
            Fixtures.assertYields(
                    tree.scan(KeyRange.all()),
                    LongStream.range(0, end.get())
                            .mapToObj(i -> Map.entry(key(i), value(i, lengthOf(i))))
                            .iterator());
        }
    }

    private static int lengthOf(long key) {
        return key >= 50_000 && key % 2 == 0 ? 30_000 : 100;
    }
}
