package io.piotree;

import static io.piotree.Fixtures.key;
import static io.piotree.Fixtures.stepped;
import static io.piotree.Fixtures.value;
import static org.assertj.core.api.Assertions.assertThat;

import io.piotree.sim.SimulatedDisk;
import io.piotree.storage.Counter;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The cache of records, which is in use only when the data is far larger than memory. */
class RecordCacheTest {
    private static final int KEYS = 100_000;
    private static final int POPULAR = 700;

    private final SimulatedDisk disk = new SimulatedDisk();

    @Test
    void scatteredPopularKeysStayCachedThoughTheirSegmentsCouldNotAndFlushesKeepThemSo() {
        try (PioStore store = stepped(disk, Fixtures.SMALL)) {
            PioTree tree = Fixtures.load(store.tree("t"), KEYS, 100);
            IntStream.range(0, POPULAR).forEach(i -> tree.get(popular(i)));
            assertThat(store.statistics().reads()).isGreaterThan(POPULAR * 9 / 10);

            IntStream.range(0, POPULAR).forEach(i -> tree.put(popular(i), value(-i, 90)));
            store.checkpoint();
            long reads = store.statistics().reads();
            IntStream.range(0, POPULAR)
                    .forEach(i -> assertThat(tree.get(popular(i))).isEqualTo(value(-i, 90)));
            assertThat(store.statistics().reads()).isEqualTo(reads);
            assertThat(store.statistics().cacheBytes())
                    .isLessThanOrEqualTo(store.engine().settings().sharedBytes());
        }
    }

    @Test
    void aRangeDeleteOrADropEvictsOnlyWhatItDeletes() {
        try (PioStore store = stepped(disk, Fixtures.SMALL)) {
            PioTree tree = Fixtures.load(store.tree("t"), KEYS, 100);
            PioTree other = Fixtures.load(store.tree("other"), 1000, 100);
            IntStream.range(0, POPULAR).forEach(i -> tree.get(popular(i)));

            other.deleteRange(KeyRange.from(key(100)));
            // Each in a step of its own.
            for (int i = 0; i < 3; i++) {
                tree.deleteRange(KeyRange.between(key(2000L * i), key(2000L * i + 1000)));
            }
            Fixtures.stepUntilIdle(store);
            store.dropTree("other");

            long hits = store.statistics().recordHits();
            int deleted = 0;
            for (int i = 0; i < POPULAR; i++) {
                long number = Fixtures.number(popular(i));
                boolean gone = number < 5000 && number % 2000 < 1000;
                deleted += gone ? 1 : 0;
                assertThat(tree.get(popular(i))).isEqualTo(gone ? null : value(number, 100));
            }
            assertThat(deleted).isPositive();
            assertThat(store.statistics().recordHits() - hits).isEqualTo(POPULAR - deleted);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3})
    void everyReaderSeesItsOwnVersionThroughOverwritesDeletesAndEvictions(int seed) {
        SplittableRandom random = new SplittableRandom(seed);
        try (PioStore store = stepped(disk, Fixtures.SMALL.withBcnt(300))) {
            Fixtures.load(store.tree("ballast"), KEYS / 4, 100);
            List<PioTree> trees = List.of(store.tree("a"), store.tree("b"));
            Map<Integer, byte[]> now = new HashMap<>();
            Map<Integer, byte[]> then = Map.of();
            Snapshot snapshot = store.snapshot();
            for (int step = 0; step < 40_000; step++) {
                // Both trees have the same keys, and the small ones are popular.
                int slot = random.nextInt(1 + random.nextInt(4000));
                PioTree tree = trees.get(slot % 2);
                byte[] key = key(slot / 2);
                int roll = random.nextInt(1000);
                if (roll < 200) {
                    now.put(slot, value(step, roll < 4 ? 3000 * roll : roll));
                    tree.put(key, now.get(slot));
                } else if (roll == 200) {
                    tree.deleteRange(KeyRange.between(key, key(slot / 2 + 400L)));
                    IntStream.range(0, 400).forEach(i -> now.remove(slot + 2 * i));
                } else if (roll < 250) {
                    now.remove(slot);
                    tree.delete(key);
                } else if (roll < 700) {
                    Fixtures.assertValue(tree.get(key), now.get(slot), key);
                } else if (roll < 800) {
                    Fixtures.assertValue(tree.getAll(List.of(key)).get(0), now.get(slot), key);
                } else if (roll < 997) {
                    Fixtures.assertValue(snapshot.tree(tree.name()).get(key), then.get(slot), key);
                } else if (roll < 999) {
                    store.checkpoint();
                } else {
                    snapshot.close();
                    snapshot = store.snapshot();
                    then = Map.copyOf(now);
                }
            }
            assertThat(Fixtures.count(store, Counter.RECORD_HITS)).isGreaterThan(2000);
        }
    }

    @Test
    void noReaderSeesAValueOlderThanAWriteThatHadReturnedWhileFlushesRun() throws Exception {
        AtomicLongArray written = new AtomicLongArray(8);
        AtomicBoolean done = new AtomicBoolean();
        try (PioStore store = stepped(disk, Fixtures.SMALL)) {
            PioTree ballast = Fixtures.load(store.tree("ballast"), KEYS / 4, 100);
            PioTree tree = store.tree("t");
            IntStream.range(0, 8).forEach(i -> tree.put(key(i), key(0)));
            Threads.run(3, thread -> {
                SplittableRandom random = new SplittableRandom(thread);
                try {
                    for (long round = 1; thread == 0 ? round <= 1500 : !done.get(); round++) {
                        int i = random.nextInt(8);
                        if (thread == 0) {
                            // Every other write is too long to cache, so readers keep admitting the key anew.
                            tree.put(key(i), Arrays.copyOf(key(round), round % 2 == 0 ? 8 : 3000));
                            written.set(i, round);
                            store.checkpoint();
                        } else {
                            long least = written.get(i);
                            assertThat(Fixtures.number(tree.get(key(i)))).isGreaterThanOrEqualTo(least);
                        }
                    }
                } finally {
                    done.set(true);
                }
            });
            assertThat(ballast.get(key(1))).isEqualTo(value(1, 100));
            assertThat(Fixtures.count(store, Counter.RECORD_HITS)).isPositive();
        }
    }

    private static byte[] popular(int i) {
        return key((long) i * KEYS / POPULAR);
    }
}
