package io.piotree;

import static io.piotree.Fixtures.count;
import static io.piotree.Fixtures.key;
import static io.piotree.Fixtures.stepped;
import static io.piotree.Fixtures.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.piotree.sim.SimulatedDisk;
import io.piotree.storage.Counter;
import io.piotree.tree.node.NodeRef;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.NavigableMap;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Parents' buffers: what they save, what they cost reads, and that every kind of read sees them. */
@Timeout(300)
class BufferTest {
    private static final int KEYS = 200_000;
    /** A sweep brings a leaf two or three entries. */
    private static final StoreOptions OPTIONS =
            Fixtures.SMALL.withMemoryBudget(8 << 20).withOpqSize(128 << 10).withLogSize(8 << 20);

    private final SimulatedDisk disk = new SimulatedDisk();
    private final SplittableRandom random = new SplittableRandom(1);
    private final NavigableMap<byte[], byte[]> model = Fixtures.emptyMap();

    @Test
    void sparseWritesCostFarLessThanIfEachSweepWentToTheLeaves() {
        long[] written = new long[2];
        for (int direct = 0; direct < 2; direct++) {
            try (PioStore store = stepped(new SimulatedDisk(), OPTIONS)) {
                PioTree tree = Fixtures.load(store.tree("t"), KEYS, 100);
                long before = store.statistics().bytesWritten();
                for (int i = 0; i < 60_000; i++) {
                    tree.put(key(random.nextInt(KEYS)), value(i, 100));
                    if (direct == 1 ? i % 1500 == 0 : i == 59_999) {
                        Fixtures.flushToLeaves(store);
                    }
                    Fixtures.step(store);
                }
                written[direct] = store.statistics().bytesWritten() - before;
            }
        }
        assertThat(written[0]).isLessThan(written[1] / 2);
    }

    @Test
    void aCheckpointRewritesTheLeavesOnlyOnceEnoughHasBeenWritten() {
        try (PioStore store = stepped(disk, OPTIONS)) {
            PioTree tree = Fixtures.load(store.tree("t"), KEYS, 100);
            long data = store.statistics().usedDataBytes();
            long before = store.statistics().bytesWritten();
            random.ints(3000, 0, KEYS).forEach(i -> tree.put(key(i), value(i, 100)));
            store.checkpoint();
            assertThat(store.statistics().queueBytes()).isZero();
            assertThat(store.statistics().bytesWritten() - before).isLessThan(data / 20);

            random.ints(KEYS, 0, KEYS).forEach(i -> tree.put(key(i), value(i, 100)));
            store.checkpoint();
            assertThat(Fixtures.roots(store)).noneMatch(root -> root.ref().has(NodeRef.BUFFERS));
        }
    }

    @Test
    void writesToFewLeavesGoStraightToThem() {
        try (PioStore store = stepped(disk, OPTIONS)) {
            PioTree tree = Fixtures.load(store.tree("t"), KEYS, 100);
            for (int i = 0; i < 20_000; i++) {
                tree.put(key(i % 2 == 0 ? KEYS + i : 777 + i % 100), value(i, 100));
            }
            assertThat(store.statistics().flushes()).isPositive();
            assertThat(count(store, Counter.BUFFERED_RUNS)).isZero();
        }
    }

    @Test
    void everyKindOfReadSeesThemAfterAReopening() {
        fillBuffers();
        try (PioStore store = stepped(disk.readOnly(), OPTIONS)) {
            PioTree tree = store.tree("t");
            store.verify();
            Fixtures.assertHolds(tree, model);
            Fixtures.assertYields(
                    tree.scanDescending(KeyRange.all()),
                    model.descendingMap().entrySet().iterator());
            for (int i = 0; i < 300; i++) {
                int from = random.nextInt(2 * KEYS);
                byte[] low = key(from);
                byte[] high = key(from + (1L << random.nextInt(15)));
                NavigableMap<byte[], byte[]> part = model.subMap(low, true, high, false);
                Fixtures.assertYields(
                        tree.scan(KeyRange.between(low, high)), part.entrySet().iterator());
                Fixtures.assertYields(
                        tree.scanDescending(KeyRange.between(low, high)),
                        part.descendingMap().entrySet().iterator());
                Fixtures.assertValue(tree.get(low), model.get(low), low);
            }
            assertThat(tree.approximateCount(KeyRange.all())).isCloseTo(model.size(), withinPercentage(3));
        }
        try (PioStore store = stepped(disk.readOnly(), OPTIONS)) {
            List<byte[]> keys =
                    random.ints(20_000, 0, 2 * KEYS).mapToObj(Fixtures::key).toList();
            Iterator<byte[]> values = store.tree("t").getAll(keys).iterator();
            keys.forEach(key -> Fixtures.assertValue(values.next(), model.get(key), key));
        }
    }

    @Test
    void aLookupStaysNearOneRead() {
        fillBuffers();
        try (PioStore store = stepped(disk.readOnly(), OPTIONS.withMemoryBudget(2 << 20))) {
            List<byte[]> keys = List.copyOf(model.keySet());
            random.ints(5000, 0, keys.size()).forEach(i -> store.tree("t").get(keys.get(i)));
            assertThat(store.statistics().reads()).isBetween(4000L, 5500L);
        }
    }

    @Test
    void scansThatKeepPayingForABufferHaveItPushedDownAndNoOther() {
        fillBuffers();
        try (PioStore store = stepped(disk, OPTIONS)) {
            PioTree tree = store.tree("t");
            KeyRange range = KeyRange.between(key(1000), key(1010));
            tree.scan(range).next();
            Fixtures.stepUntilIdle(store);
            assertThat(count(store, Counter.PUSHDOWNS)).isZero();

            for (int i = 0; i < 2000; i++) {
                Fixtures.assertYields(
                        tree.scan(range),
                        model.subMap(key(1000), key(1010)).entrySet().iterator());
                Fixtures.stepUntilIdle(store);
            }
            assertThat(count(store, Counter.PUSHDOWNS)).isOne();
            Fixtures.flushToLeaves(store);
            assertThat(count(store, Counter.PUSHDOWNS)).isGreaterThan(10);
            Fixtures.assertHolds(tree, model);
            store.verify();
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1 << 20, 8 << 20})
    void aCutAndALargeCommitTakeThemAlong(int budget) {
        fillBuffers();
        try (PioStore store = stepped(disk, OPTIONS.withMemoryBudget(budget))) {
            PioTree tree = store.tree("t");
            WriteBatch batch = new WriteBatch();
            for (int i = 150_000; i < 250_000; i += 7) {
                batch.put(tree, key(i), key(i));
                model.put(key(i), key(i));
            }
            store.write(batch);
            assertThat(count(store, Counter.LARGE_FLUSHES)).isOne();
            Fixtures.assertHolds(tree, model);
            tree.deleteRange(KeyRange.between(key(5000), key(100_000)));
            model.subMap(key(5000), key(100_000)).clear();
            // It reads the last leaf at once, which its pushdown has only just written.
            tree.deleteRange(KeyRange.from(key(2 * KEYS - 300)));
            model.tailMap(key(2 * KEYS - 300)).clear();
            Fixtures.stepUntilIdle(store);
            Fixtures.assertHolds(tree, model);
            store.verify();

            store.dropTree("t");
            Fixtures.stepUntilIdle(store);
            assertThat(store.statistics().usedDataBytes()).isEqualTo(4096);
        }
    }

    @Test
    void deletesGetPastThemOnAFullDisk() {
        fillBuffers();
        try (PioStore store = stepped(disk, OPTIONS)) {
            PioTree tree = store.tree("t");
            assertThat(store.statistics().dataFileBytes() - store.statistics().usedDataBytes())
                    .as("the room for one pushdown")
                    .isGreaterThan(2 << 20);
            disk.setCapacity(disk.usedBytes());
            assertThatThrownBy(() -> IntStream.iterate(1, i -> i + 1).forEach(i -> put(tree, random.nextInt(4 * KEYS))))
                    .isInstanceOf(DiskFullException.class);
            for (int i = 0; i < 4 * KEYS; i++) {
                byte[] key = key(i * 7919L % (4 * KEYS));
                if (i % 3 > 0 && model.remove(key) != null) {
                    tree.delete(key);
                }
            }
            IntStream.range(0, 50_000).forEach(i -> put(tree, random.nextInt(4 * KEYS)));
            Fixtures.assertHolds(tree, model);
            store.verify();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"step", "checkpoint", "put"})
    void aCutThroughTwoOfThemGetsPastAFullDisk(String next) {
        fillBuffers();
        try (PioStore store = stepped(disk, OPTIONS)) {
            PioTree tree = store.tree("t");
            disk.setCapacity(disk.usedBytes());
            tree.deleteRange(KeyRange.between(key(5000), key(100_000)));
            model.subMap(key(5000), key(100_000)).clear();
            if (next.equals("step")) {
                Fixtures.stepUntilIdle(store);
            } else if (next.equals("checkpoint")) {
                store.checkpoint();
            }
            IntStream.range(0, 5000).forEach(i -> put(tree, random.nextInt(KEYS)));
            Fixtures.assertHolds(tree, model);
            store.verify();
        }
    }

    @Test
    void aPushdownToHundredsOfLeavesFitsTheSmallestFlushLog() {
        StoreOptions options =
                Fixtures.SMALL.withLeafSize(4096).withInternalNodeSize(32 << 10).withOpqSize(32 << 10);
        try (PioStore store = stepped(disk, options)) {
            PioTree tree = Fixtures.load(store.tree("t"), KEYS, 8);
            for (int round = 0; round < 4; round++) {
                random.ints(15_000, 0, KEYS).forEach(i -> tree.put(key(i), key(i)));
                store.checkpoint();
            }
            assertThat(count(store, Counter.PUSHDOWNS)).isGreaterThan(10);
            store.verify();
        }
    }

    @Test
    void theStoreVerifiesAtEveryStepOfFreeingThem() {
        try (PioStore store = stepped(disk, Fixtures.TINY.withLeafSize(1024).withInternalNodeSize(2048))) {
            PioTree tree = Fixtures.load(store.tree("t"), 20_000, 20);
            for (int i = 0; i < 3000; i++) {
                int number = random.nextInt(20_000);
                if (i % 5 == 0) {
                    tree.put(Arrays.copyOf(key(number), 9), value(i, 9000));
                } else {
                    tree.delete(key(number));
                }
            }
            assertThat(count(store, Counter.BUFFERED_RUNS)).isGreaterThan(20);
            store.dropTree("t");
            do {
                store.verify();
            } while (Fixtures.step(store));
            assertThat(store.statistics().usedDataBytes()).isEqualTo(4096);
        }
    }

    @Test
    void aWriteThatReplacesALargeValueNeverStopsInOne() {
        try (PioStore store = stepped(disk, OPTIONS)) {
            PioTree tree = Fixtures.load(store.tree("t"), KEYS, 100);
            for (int length : new int[] {1 << 20, 100}) {
                long used = store.statistics().usedDataBytes();
                tree.put(key(777), value(1, length));
                IntStream.range(0, 3000).forEach(i -> put(tree, 1000 + random.nextInt(KEYS / 10)));
                assertThat(store.statistics().usedDataBytes() < used).isEqualTo(length == 100);
            }
            assertThat(count(store, Counter.BUFFERED_RUNS)).isPositive();
            store.verify();
        }
    }

    @Test
    void damageToARunNeverBringsBackWhatItHid() {
        fillBuffers();
        byte[] mark = value(-1, 100);
        try (PioStore store = stepped(disk, OPTIONS)) {
            IntStream.range(0, 200).forEach(i -> put(store.tree("t"), random.nextInt(2 * KEYS)));
            store.tree("t").put(key(2000), mark);
        }
        byte[] file = disk.contents(Fixtures.DATA);
        int at = IntStream.range(0, file.length - mark.length)
                .filter(i -> Arrays.equals(file, i, i + mark.length, mark, 0, mark.length))
                .findFirst()
                .orElseThrow();
        disk.overwrite(Fixtures.DATA, at, new byte[8]);

        try (PioStore store = stepped(disk, OPTIONS)) {
            PioTree tree = store.tree("t");
            assertThatThrownBy(() -> tree.get(key(2000))).isInstanceOf(CorruptionException.class);
            Fixtures.flushToLeaves(store);
            assertThat(count(store, Counter.EXCISIONS)).isOne();
            assertThatThrownBy(() -> tree.get(key(2000))).isInstanceOf(CorruptionException.class);
            int unreadable = 0;
            for (int i = 0; i < 40_000; i++) {
                try {
                    Fixtures.assertValue(tree.get(key(i)), model.get(key(i)), key(i));
                } catch (CorruptionException e) {
                    unreadable++;
                }
            }
            assertThat(unreadable).isBetween(1, 400);
        }
    }

    /** Leaves a closed store whose buffers have new keys, overwrites and deletes. */
    private void fillBuffers() {
        try (PioStore store = stepped(disk, OPTIONS)) {
            PioTree tree = store.tree("t");
            try (BulkLoader loader = tree.bulkLoader()) {
                IntStream.range(0, KEYS).forEach(i -> model.put(key(2L * i), value(i, 100)));
                model.forEach(loader::add);
                loader.commit();
            }
            for (int i = 0; i < 15_000; i++) {
                int number = random.nextInt(2 * KEYS);
                if (i % 5 == 0) {
                    tree.delete(key(number));
                    model.remove(key(number));
                } else {
                    put(tree, number);
                }
            }
            assertThat(count(store, Counter.BUFFERED_RUNS)).isGreaterThan(100);
        }
    }

    private void put(PioTree tree, int number) {
        byte[] value = value(random.nextLong(), 100);
        tree.put(key(number), value);
        model.put(key(number), value);
    }
}
