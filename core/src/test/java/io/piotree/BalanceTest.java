package io.piotree;

import static io.piotree.Fixtures.key;
import static io.piotree.Fixtures.stepped;
import static io.piotree.Fixtures.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.piotree.io.os.Jna;
import io.piotree.sim.SimulatedDisk;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** A budget's memory goes to whatever has lately saved most I/O, and is a cap for cursors too. */
@Timeout(300)
class BalanceTest {
    private static final int BUDGET = 4 << 20;
    private static final StoreOptions OPTIONS = Fixtures.SMALL.withMemoryBudget(BUDGET);

    @Test
    void theQueueGivesWayToReadsAndComesBackForWrites() {
        try (PioStore follows = stepped(new SimulatedDisk(), OPTIONS);
                PioStore fixed = stepped(new SimulatedDisk(), OPTIONS.withOpqSize(BUDGET / 2))) {
            long fixedReads = readsOnceSettled(fixed);
            assertThat(readsOnceSettled(follows)).isLessThan(fixedReads * 2 / 3);
            assertThat(fixed.statistics().opqSize()).isEqualTo(BUDGET / 2);
            assertThat(follows.statistics().opqSize()).isLessThan(BUDGET / 4);

            overwrite(follows, 60_000);
            assertThat(follows.statistics().opqSize()).isEqualTo(BUDGET / 2);
            assertThat(follows.statistics().memoryBytes()).isLessThanOrEqualTo(BUDGET);
        }
    }

    @Test
    void aWriterNeverWaitsForTheWholeOfAShrinking() {
        try (PioStore store = stepped(new SimulatedDisk(), OPTIONS)) {
            PioTree tree = Fixtures.load(store.tree("t"), 60_000, 100);
            overwrite(store, 9000);
            read(tree, 30_000, 40_000);
            assertThat(store.statistics().queueFill()).isBetween(0.75, 0.85);
        }
    }

    @Test
    void theCacheHasTheBuffersThatLieIdle() throws IOException {
        Jna.loadIfPossible();
        assumeTrue(Jna.loadedAbi() != null, "an I/O buffer can be given back only by native code");

        try (PioStore store = stepped(new SimulatedDisk(), OPTIONS)) {
            PioTree tree = Fixtures.load(store.tree("t"), 60_000, 100);
            long buffers = store.statistics().bufferBytes();
            read(tree, 60_000, 20_000);
            long idle = store.statistics().bufferBytes();
            assertThat(idle).isLessThan(buffers - BUDGET / 8 - BUDGET / 10);
            assertThat(store.statistics().memoryBytes()).isBetween(BUDGET * 15L / 16, (long) BUDGET);
            tree.getAll(IntStream.range(0, 64).mapToObj(i -> key(900L * i)).toList());
            assertThat(store.statistics().bufferBytes()).isGreaterThan(idle + BUDGET / 64);
            tree.put(key(1), key(1));
            store.checkpoint();
            assertThat(store.statistics().bufferBytes()).isGreaterThan(buffers - BUDGET / 8);
            assertThat(store.statistics().memoryBytes()).isLessThanOrEqualTo(BUDGET);
        }
    }

    @Test
    void manyLongScansStayWithinTheBudgetAndGiveItBack() {
        try (PioStore store = stepped(new SimulatedDisk(), OPTIONS)) {
            PioTree tree = Fixtures.load(store.tree("t"), 200_000, 100);
            long idle = store.statistics().reservedBytes();
            List<Cursor> cursors = new ArrayList<>();
            for (int i = 0; i < 20; i++) {
                Cursor cursor = tree.scan(KeyRange.from(key(i * 5000L)));
                cursors.add(cursor);
                for (int next = i * 5000; next < i * 5000 + 15_000; next++) {
                    Fixtures.assertNext(cursor, Map.entry(key(next), value(next, 100)));
                }
                assertThat(store.statistics().reservedBytes() - idle).isBetween((i + 1L) * 12_000, BUDGET / 2L);
            }
            tree.get(key(199_999));
            assertThat(store.statistics().memoryBytes()).isLessThanOrEqualTo(BUDGET);
            cursors.forEach(Cursor::close);
            assertThat(store.statistics().reservedBytes()).isEqualTo(idle);
        }
    }

    /** Of gets on data that fits the budget, but not beside a full OPQ. */
    private static long readsOnceSettled(PioStore store) {
        PioTree tree = Fixtures.load(store.tree("t"), 60_000, 100);
        overwrite(store, 9000);
        for (int round = 0; round < 10; round++) {
            read(tree, 29_000, 4000);
            Fixtures.stepUntilIdle(store);
        }
        long before = store.statistics().reads();
        read(tree, 29_000, 10_000);
        return store.statistics().reads() - before;
    }

    private static void overwrite(PioStore store, int count) {
        for (long i = 0; i < count; i++) {
            store.tree("t").put(key(i * 7919 % 60_000), value(i, 100));
        }
    }

    private static void read(PioTree tree, int keys, int count) {
        SplittableRandom random = new SplittableRandom(count);
        for (int i = 0; i < count; i++) {
            assertThat(tree.get(key(random.nextInt(keys)))).hasSize(100);
        }
    }
}
