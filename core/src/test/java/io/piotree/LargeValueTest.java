package io.piotree;

import static io.piotree.Fixtures.count;
import static io.piotree.Fixtures.key;
import static io.piotree.Fixtures.stepped;
import static io.piotree.Fixtures.value;
import static org.assertj.core.api.Assertions.assertThat;

import io.piotree.sim.SimulatedDisk;
import io.piotree.storage.Counter;
import java.util.Arrays;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What values that lie outside their leaves cost. */
@Timeout(300)
class LargeValueTest {
    private static final StoreOptions OPTIONS = Fixtures.SMALL.withMemoryBudget(16 << 20);

    private final SimulatedDisk disk = new SimulatedDisk();

    @Test
    void aLeafThatHasOneTakesRunsUntilAWriteReplacesIt() {
        try (PioStore store = stepped(disk, OPTIONS)) {
            PioTree tree = store.tree("t");
            IntStream.range(0, 200).forEach(i -> tree.put(key(i), value(i, i == 50 ? 100_000 : 100)));
            store.checkpoint();
            for (int i = 0; i < 5; i++) {
                tree.put(key(i), value(i, i == 3 ? 100_000 : 100));
                store.checkpoint();
            }
            assertThat(count(store, Counter.SHRINKS)).isZero();

            for (int replaced : new int[] {3, 50}) {
                long used = store.statistics().usedDataBytes();
                tree.put(key(replaced), key(0));
                store.checkpoint();
                assertThat(store.statistics().usedDataBytes()).isLessThan(used - 90_000);
                store.verify();
            }
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aScanReadsThemInBatchesAndOnlyIfItAsksForThem(boolean descending) {
        try (PioStore store = stepped(disk, OPTIONS)) {
            PioTree tree = Fixtures.load(store.tree("t"), 2000, 10_000);
            long before = store.statistics().bytesRead();
            try (Cursor keys = tree.scan(KeyRange.all())) {
                while (keys.next()) {
                    keys.key();
                }
            }
            assertThat(store.statistics().bytesRead() - before).isLessThan(200_000);

            long batches = store.statistics().readBatches();
            try (Cursor cursor = descending ? tree.scanDescending(KeyRange.all()) : tree.scan(KeyRange.all())) {
                for (int nth = 0; nth < 2000; nth++) {
                    int i = descending ? 1999 - nth : nth;
                    assertThat(cursor.next()).isTrue();
                    Fixtures.assertValue(cursor.value(), value(i, 10_000), key(i));
                    assertThat(cursor.key()).isEqualTo(key(i));
                }
                assertThat(cursor.next()).isFalse();
            }
            assertThat(store.statistics().readBatches() - batches).isLessThan(2000 / 20);
        }
    }

    @Test
    void oneThatIsInDemandIsCached() {
        try (PioStore store = stepped(disk, OPTIONS)) {
            PioTree tree = Fixtures.load(store.tree("t"), 10, 30_000);
            Arrays.fill(tree.get(key(3)), (byte) 0);
            long reads = store.statistics().reads();
            assertThat(tree.get(key(3))).isEqualTo(value(3, 30_000));
            assertThat(store.statistics().reads()).isEqualTo(reads);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {8193, 20_000, 65_536})
    void thoseThatAreLoggedAreWrittenInBatchesAndSurviveAKill(int length) {
        PioStore first = stepped(disk, OPTIONS.withDurability(Durability.BUFFERED));
        IntStream.range(0, 1500).forEach(i -> first.tree("t").put(key(i * 7 % 1000), value(i * 7 % 1000, length)));
        assertThat(count(first, Counter.WRITE_ROUNDS)).isLessThan(1500 / 3);
        try (PioStore store = stepped(disk.afterKill(), Fixtures.SMALL)) {
            Fixtures.assertYields(
                    store.tree("t").scan(KeyRange.all()),
                    IntStream.range(0, 1000)
                            .mapToObj(i -> Map.entry(key(i), value(i, length)))
                            .iterator());
            store.checkpoint();
            store.verify();
        }
        first.close();
    }

    @ParameterizedTest
    @ValueSource(ints = {3700, 4096, 8192})
    void shorterOnesThatFillTheirBlocksAreWrittenOnceAndFreedWhenReplaced(int length) {
        int count = 40_000_000 / length;
        try (PioStore store = stepped(disk, OPTIONS.withOpqSize(1 << 20))) {
            PioTree tree = store.tree("t");
            for (int round = 1; round <= 2; round++) {
                IntStream.range(0, count).map(i -> i * 7919 % count).forEach(i -> tree.put(key(i), value(i, length)));
                store.checkpoint();
                assertThat(count(store, Counter.BYTES_WRITTEN)).isLessThan(round * 60_000_000L);
                assertThat(store.statistics().usedDataBytes()).isLessThan(48_000_000);
            }
            assertThat(tree.get(key(7))).isEqualTo(value(7, length));
            store.verify();
        }
    }

    /** Whether a flush runs out of memory just before such a value depends on how its entries fall. */
    @ParameterizedTest
    @CsvSource({"4096, 40", "4096, 150", "1024, 40", "1024, 150", "16384, 150"})
    void thoseThatAFlushHasNoMemoryForAreFreed(int leafSize, int every) {
        try (PioStore store = stepped(disk, Fixtures.SMALL.withLeafSize(leafSize))) {
            PioTree tree = Fixtures.load(store.tree("t"), 100_000, 20);
            for (int i = 0; i < 2000; i++) {
                tree.put(key(50L * i), value(i, i % every == every - 1 ? 8200 : 1));
            }
            store.checkpoint();
            store.verify();
        }
    }
}
