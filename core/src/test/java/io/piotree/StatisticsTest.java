package io.piotree;

import static io.piotree.Fixtures.count;
import static io.piotree.Fixtures.key;
import static io.piotree.Fixtures.stepped;
import static io.piotree.Fixtures.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.piotree.sim.SimulatedDisk;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.assertj.core.data.Percentage;
import org.junit.jupiter.api.Test;

/** The figures follow what was done, and the estimates what is there. */
class StatisticsTest {
    private final SimulatedDisk disk = new SimulatedDisk();

    @Test
    void eachOperationAndEachKindOfHitIsCounted() {
        try (PioStore store = stepped(disk, Fixtures.SMALL)) {
            Fixtures.load(store.tree("t"), 1000, 100);
        }
        try (PioStore store = stepped(disk, Fixtures.SMALL)) {
            PioTree tree = store.tree("t");
            assertThat(store.statistics().hitRate()).isZero();
            store.write(new WriteBatch()
                    .put(tree, key(1), key(1))
                    .put(tree, key(2), key(2))
                    .delete(tree, key(3)));
            tree.getAll(List.of(key(1), key(3), key(500)));
            tree.get(key(500));
            tree.get(key(501));
            try (Cursor cursor = tree.scan(KeyRange.all())) {
                Statistics counted = store.statistics();
                assertThat(List.of(counted.puts(), counted.deletes(), counted.gets(), counted.scans()))
                        .containsExactly(2L, 1L, 5L, 1L);
                assertThat(List.of(
                                counted.queueHits(), counted.recordHits(), counted.cacheHits(), counted.cacheMisses()))
                        .containsExactly(2L, 1L, 1L, 1L);
                assertThat(counted.hitRate()).isEqualTo(0.8);
                assertThat(counted.meanReadBatch()).isEqualTo(1);
                assertThat(counted.openReaders()).isEqualTo(1);
                assertThat(counted.queueFill()).isEqualTo((double) counted.queueBytes() / (512 << 10));
                assertThat(cursor.next()).isTrue();
            }
            IntStream.range(0, 20_000).forEach(i -> tree.put(key(i), value(i, 100)));
            tree.deleteRange(KeyRange.from(key(100)));
            Statistics loaded = store.statistics();
            assertThat(loaded.rangeDeletes()).isEqualTo(1);
            assertThat(loaded.stalls()).isPositive();
            assertThat(loaded.stallTime()).isPositive();
            assertThat(loaded.meanWriteBatch()).isBetween(1.0, 64.0);
            assertThat(loaded.memoryBytes()).isBetween(loaded.bufferBytes(), 1L << 20);
        }
    }

    @Test
    void estimatesAreCloseAndCostNoMoreForALongerRange() {
        int keys = 400_000;
        SplittableRandom random = new SplittableRandom(1);
        int[] lengths = new int[keys];
        try (PioStore store =
                stepped(disk, Fixtures.SMALL.withMemoryBudget(4 << 20).withLeafSize(8192))) {
            PioTree tree = store.tree("t");
            for (int i = 0; i < 2 * keys; i++) {
                int key = random.nextInt(keys);
                if (i % 5 == 0) {
                    tree.delete(key(key));
                    lengths[key] = 0;
                } else {
                    lengths[key] = 8 + random.nextInt(40);
                    tree.put(key(key), new byte[lengths[key] - 8]);
                }
            }
            assertThat(store.statistics().queueFill()).isGreaterThan(0.5);
            for (int length : new int[] {300, 3000, 30_000, 300_000}) {
                KeyRange range = KeyRange.between(key(777), key(777L + length));
                long before = store.statistics().readBatches();
                long count = tree.approximateCount(range);
                assertThat(store.statistics().readBatches() - before).isLessThan(30);
                int[] present = Arrays.stream(lengths, 777, 777 + length)
                        .filter(bytes -> bytes > 0)
                        .toArray();
                Percentage error = withinPercentage(length == 300 ? 0 : 5);
                assertThat(count).isCloseTo(present.length, error);
                assertThat(tree.approximateSize(range))
                        .isCloseTo(IntStream.of(present).sum(), error);
            }
        }
    }
}
