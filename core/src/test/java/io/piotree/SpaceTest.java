package io.piotree;

import static io.piotree.Fixtures.key;
import static io.piotree.Fixtures.stepped;
import static io.piotree.Fixtures.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.piotree.engine.config.Background;
import io.piotree.sim.SimulatedDisk;
import java.util.Map;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Space comes back with no call to {@code compact()}, and that call needs little room. */
@Timeout(300)
class SpaceTest {
    private static final int BYTES = 60_000_000;

    private final SimulatedDisk disk = new SimulatedDisk();

    enum Deletes {
        ONE_BY_ONE,
        RANGES
    }

    @ParameterizedTest
    @CsvSource({"ONE_BY_ONE, 200", "ONE_BY_ONE, 5000", "ONE_BY_ONE, 30000", "RANGES, 200", "RANGES, 30000"})
    void afterNineTenthsAreDeletedTheDiskThatItTakesFalls(Deletes deletes, int length) {
        int count = BYTES / length;
        int stretch = count / 10;
        try (PioStore store = stepped(disk, Fixtures.SMALL.withMemoryBudget(64 << 20))) {
            PioTree tree = Fixtures.load(store.tree("t"), count, length);
            IntPredicate kept = i -> deletes == Deletes.RANGES ? i % stretch >= stretch / 10 * 9 : i % 10 == 9;
            for (int i = 0; i < count; i++) {
                if (deletes == Deletes.RANGES && i % stretch == 0) {
                    tree.deleteRange(KeyRange.between(key(i), key(i + stretch / 10 * 9L)));
                } else if (deletes == Deletes.ONE_BY_ONE && !kept.test(i)) {
                    tree.delete(key(i));
                }
            }
            Fixtures.stepUntilIdle(store);

            assertThat(disk.usedBytes()).isLessThan(BYTES / 5);
            Fixtures.assertYields(
                    tree.scan(KeyRange.all()),
                    IntStream.range(0, count)
                            .filter(kept)
                            .mapToObj(i -> Map.entry(key(i), value(i, length)))
                            .iterator());
            store.verify();
        }
    }

    @Test
    void theBackgroundGivesADroppedTreesSpaceBackUnasked() throws InterruptedException {
        try (PioStore store = PioStore.open(disk, Fixtures.SMALL.settings(Background.SHARED))) {
            Fixtures.load(store.tree("dropped"), BYTES / 2000, 1000);
            PioTree kept = Fixtures.load(store.tree("kept"), 1000, 1000);
            store.dropTree("dropped");
            while (store.statistics().dataFileBytes() > BYTES / 10) {
                Thread.sleep(10);
            }
            assertThat(kept.get(key(999))).isEqualTo(value(999, 1000));
        }
    }

    @Test
    void deletesOfKeysThatNeverReachedTheLeavesStartNoFlush() {
        try (PioStore store = stepped(disk, Fixtures.SMALL.withMemoryBudget(64 << 20))) {
            PioTree tree = Fixtures.load(store.tree("t"), 1000, 5000);
            for (int i = 1000; i < 100_000; i++) {
                tree.delete(key(i));
                Fixtures.step(store);
            }
            assertThat(store.statistics().flushes()).isZero();
        }
    }

    @Test
    void aCompactionNeedsOnlyTwoPercentOfSpareRoom() {
        try (PioStore store = stepped(disk, Fixtures.SMALL.withMemoryBudget(4 << 20))) {
            PioTree tree = store.tree("t");
            int count = BYTES / 500;
            IntStream.range(0, count).forEach(i -> tree.put(key(i * 7919L % count), value(i, 492)));
            store.compact();
            IntStream.range(0, count / 50).forEach(i -> tree.delete(key(50L * i)));
            long before = disk.usedBytes();
            disk.setCapacity(before + before / 50);

            assertThat(store.compact()).isTrue();
            assertThat(disk.usedBytes()).isLessThan(Math.min(before, BYTES * 11L / 10));
            store.verify();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"put", "checkpoint", "compact", "step"})
    void aKillAtAnyShorteningOfTheFileLeavesAStoreThatOpens(String cause) {
        SimulatedDisk own = new SimulatedDisk();
        StoreOptions options = Fixtures.SMALL.withMemoryBudget(64 << 20);
        try (PioStore store = Fixtures.stepped(own, options)) {
            Fixtures.load(store.tree("x"), cause.equals("step") ? 8000 : 2000, 1000);
            store.dropTree("x");
            long before = own.contents(Fixtures.DATA).length;
            while (store.statistics().usedDataBytes() > 4096) {
                Fixtures.step(store);
            }
            own.setCapacity(own.usedBytes());
            switch (cause) {
                case "put" ->
                    assertThatThrownBy(() -> store.tree("y").put(Fixtures.key(1), Fixtures.value(1, 16 << 20)))
                            .isInstanceOf(DiskFullException.class);
                case "checkpoint" -> store.checkpoint();
                case "compact" -> store.compact();
                default -> Fixtures.stepUntilIdle(store);
            }
            assertThat(own.contents(Fixtures.DATA)).hasSizeLessThan((int) before);
            try (PioStore killed = Fixtures.stepped(own.afterKill(), options)) {
                killed.verify();
            }
        }
    }
}
