package io.piotree;

import static io.piotree.Fixtures.key;
import static io.piotree.Fixtures.stepped;
import static io.piotree.Fixtures.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.piotree.sim.SimulatedDisk;
import java.nio.file.Path;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Filters are stored whole, and cached as far as they save reads. */
@Timeout(300)
class FilterTest {
    private static final int KEYS = 1_000_000;

    private final SimulatedDisk disk = new SimulatedDisk();

    @Test
    void aStoreWrittenOrBackedUpInTheLeastMemoryHasThemWhole(@TempDir Path directory) {
        try (PioStore store = load(Fixtures.SMALL)) {
            store.backup(directory);
        }
        StoreOptions roomy = Fixtures.SMALL.withMemoryBudget(4 << 20);
        try (PioStore original = stepped(disk, roomy);
                PioStore copy = PioStore.open(directory, roomy)) {
            assertThat(readsForAbsentKeys(original)).isLessThan(0.012);
            assertThat(readsForAbsentKeys(copy)).isLessThan(0.012);
        }
    }

    @Test
    void inMemoryForHalfOfThemTheyStillSaveMostReads() {
        load(Fixtures.SMALL).close();
        // Half of the filters, each whole, would save half.
        try (PioStore store = stepped(disk, Fixtures.SMALL.withMemoryBudget(1200 << 10))) {
            assertThat(readsForAbsentKeys(store)).isBetween(0.012, 0.25);
        }
    }

    @Test
    void lookupsOfKeysThatArePresentNeverReadOne() {
        load(Fixtures.SMALL).close();
        try (PioStore store = stepped(disk, Fixtures.SMALL)) {
            new SplittableRandom(1)
                    .ints(5000, 0, KEYS)
                    .forEach(i -> store.tree("t").get(key(2L * i)));
            assertThat(store.statistics().reads()).isLessThan(5000 + 50);
        }
    }

    @Test
    void oneThatIsDamagedCostsNoEntryAndNoWrite() {
        try (PioStore store = stepped(disk, Fixtures.SMALL)) {
            IntStream.range(0, 100).forEach(i -> store.tree("t").put(key(2L * i), value(i, 20)));
        }
        byte[] file = disk.contents(Fixtures.DATA);
        // The only leaf ends with it.
        int last =
                IntStream.range(0, file.length).filter(i -> file[i] != 0).max().orElseThrow();
        disk.overwrite(Fixtures.DATA, last - 50, new byte[40]);

        try (PioStore store = stepped(disk, Fixtures.SMALL)) {
            PioTree tree = store.tree("t");
            assertThatThrownBy(store::verify).isInstanceOf(CorruptionException.class);
            IntStream.range(0, 200)
                    .forEach(i -> assertThat(tree.get(key(i)) != null).isEqualTo(i % 2 == 0));
            tree.put(key(1), key(1));
            store.checkpoint();
            store.verify();
            assertThat(Fixtures.contents(tree)).hasSize(101);
        }
    }

    private PioStore load(StoreOptions options) {
        PioStore store = stepped(disk, options);
        try (BulkLoader loader = store.tree("t").bulkLoader()) {
            IntStream.range(0, KEYS).forEach(i -> loader.add(key(2L * i), value(i, 16)));
            loader.commit();
        }
        return store;
    }

    /** For each, once the cache has settled. */
    private static double readsForAbsentKeys(PioStore store) {
        SplittableRandom random = new SplittableRandom(1);
        long before = 0;
        for (int round = 0; round < 2; round++) {
            before = store.statistics().reads();
            random.ints(20_000, 0, KEYS)
                    .forEach(i ->
                            assertThat(store.tree("t").get(key(2L * i + 1))).isNull());
        }
        return (store.statistics().reads() - before) / 20_000.0;
    }

    @Test
    void oneThatIsCachedNeverSpeaksForALaterLeafInItsPlace() {
        try (PioStore store = Fixtures.stepped(new SimulatedDisk(), Fixtures.SMALL)) {
            for (int round = 0; round < 6; round++) {
                PioTree tree = store.tree("t");
                long first = 1_000_000L * round;
                try (BulkLoader loader = tree.bulkLoader()) {
                    LongStream.range(0, 40_000)
                            .forEach(i -> loader.add(Fixtures.key(first + 2 * i), Fixtures.value(i, 100)));
                    loader.commit();
                }
                for (long key = first; key < first + 80_000; key += 37) {
                    assertThat(tree.get(Fixtures.key(key)) != null).isEqualTo(key % 2 == 0);
                }
                store.dropTree("t");
                Fixtures.stepUntilIdle(store);
            }
        }
    }
}
