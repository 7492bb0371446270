package io.piotree;

import static io.piotree.Fixtures.count;
import static io.piotree.Fixtures.key;
import static io.piotree.Fixtures.stepped;
import static io.piotree.Fixtures.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.piotree.sim.Fault;
import io.piotree.sim.Io;
import io.piotree.sim.SimulatedDisk;
import io.piotree.storage.Counter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Transactions, batches and loads may be far larger than memory, and stay atomic and in their place among writes. */
@Timeout(300)
class LargeWriteTest {
    /** Values that end in their own checksum give every leaf the checksums of the one that lay there before. */
    @Test
    void nothingThatAnAbandonedLoadHasCachedPassesForALaterOnes() {
        try (PioStore store = Fixtures.stepped(
                new SimulatedDisk(), Fixtures.SMALL.withMemoryBudget(4 << 20).withCompression(false))) {
            PioTree tree = store.tree("tree");
            for (int round = 0; round < 2; round++) {
                try (BulkLoader loader = tree.bulkLoader()) {
                    for (int i = 0; i < 20_000; i++) {
                        loader.add(key(i), Fixtures.checksummed(2L * i + round, 200));
                    }
                    if (round == 1) {
                        loader.commit();
                    }
                }
            }
            IntStream.range(0, 20_000)
                    .forEach(
                            i -> Fixtures.assertValue(tree.get(key(i)), Fixtures.checksummed(2L * i + 1, 200), key(i)));
        }
    }

    private static final int KEYS = 6000;
    private static final long BUDGET = 1 << 20;

    private final SimulatedDisk disk = new SimulatedDisk();

    @Property(tries = 12, seed = "1")
    void aTransactionOfManyBudgetsActsAsAMapWould(@ForAll long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        SimulatedDisk device = new SimulatedDisk();
        List<NavigableMap<byte[], byte[]>> model = List.of(Fixtures.emptyMap(), Fixtures.emptyMap());
        try (PioStore store = stepped(device, Fixtures.SMALL.withLeafSize(1024 << random.nextInt(7)))) {
            List<PioTree> trees = List.of(store.tree("0"), store.tree("1"));
            model.get(0).putAll(Fixtures.contents(Fixtures.load(trees.get(0), KEYS / 2, 100)));
            for (int i = 0; i < 200; i++) {
                byte[] key = key(random.nextInt(KEYS));
                trees.get(i % 2).put(key, key(i));
                model.get(i % 2).put(key, key(i));
            }
            trees.get(0).deleteRange(KeyRange.between(key(100), key(900)));
            model.get(0).subMap(key(100), key(900)).clear();
            NavigableMap<byte[], byte[]> before = new TreeMap<>(model.get(0));

            List<Runnable> openCursors = new ArrayList<>();
            try (Snapshot snapshot = store.snapshot();
                    Transaction transaction = store.begin()) {
                for (int i = 0; i < 12_000; i++) {
                    int tree = random.nextInt(2);
                    act(transaction, trees.get(tree), model.get(tree), random, openCursors);
                    assertThat(store.statistics().memoryBytes()).isLessThanOrEqualTo(BUDGET);
                }
                Fixtures.assertHolds(trees.get(0), before);
                transaction.commit();
                Fixtures.assertHolds(snapshot.tree("0"), before);
            }
            assertThat(count(store, Counter.SPILLS)).isGreaterThan(16);

            try (PioStore recovered = stepped(device.afterWorstPowerLoss(), Fixtures.SMALL)) {
                assertHolds(recovered, model);
            }
            Fixtures.load(store.tree("takes what is free"), 4000, 1000);
            openCursors.forEach(Runnable::run);
            assertHolds(store, model);
            store.checkpoint();
            assertThat(store.statistics().reservedBytes()).isZero();
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {-1, 0, 2, 2 * KEYS - 2})
    void readsThatOutgrowMemoryConflictExactly(int written) {
        for (boolean tooManyToList : List.of(false, true)) {
            try (PioStore store = stepped(new SimulatedDisk(), Fixtures.SMALL)) {
                PioTree tree = Fixtures.load(store.tree("t"), KEYS, 8);
                try (Transaction transaction = store.begin()) {
                    IntStream.range(0, KEYS).forEach(i -> transaction.get(tree, key(2L * i)));
                    assertThat(count(store, Counter.SPILLS)).isGreaterThan(2);
                    transaction.put(store.tree("result"), key(0), key(0));
                    tree.put(key(written), key(-1));
                    IntStream.range(0, tooManyToList ? KEYS : 10).forEach(i -> tree.put(key(2L * i + 1), key(-1)));

                    assertThat(catchThrowable(transaction::commit) instanceof ConflictException)
                            .isEqualTo(written >= 0);
                }
                assertThat(store.tree("result").first() == null).isEqualTo(written >= 0);
                store.verify();
            }
        }
    }

    @Test
    void aTransactionReadsWithinItsBudgetWhereNothingCanBeWritten() {
        try (PioStore store = stepped(disk, Fixtures.SMALL)) {
            Fixtures.load(store.tree("t"), KEYS, 8);
        }
        disk.setCapacity(disk.usedBytes());
        for (SimulatedDisk device : List.of(disk.afterKill().readOnly(), disk)) {
            try (PioStore store = stepped(device, Fixtures.SMALL);
                    Transaction transaction = store.begin()) {
                PioTree tree = store.tree("t");
                for (int i = 0; i < KEYS; i++) {
                    assertThat(transaction.get(tree, key(i))).isEqualTo(value(i, 8));
                    assertThat(store.statistics().reservedBytes()).isLessThan(BUDGET / 4);
                }
                transaction.commit();
            }
        }
    }

    @Test
    void aTransactionThatFitsTheLogCanEmptyAFullDisk() {
        try (PioStore store = stepped(disk, Fixtures.SMALL)) {
            PioTree tree = Fixtures.load(store.tree("t"), 2000, 100);
            store.checkpoint();
            disk.setCapacity(disk.usedBytes());
            try (Transaction transaction = store.begin()) {
                IntStream.range(0, 2000).forEach(i -> transaction.delete(tree, key(i)));
                transaction.commit();
            }
            assertThat(tree.first()).isNull();
        }
    }

    @Test
    void anOldReaderDoesNotMakeALargeCommitHoldUpOtherWriters() {
        try (PioStore store = stepped(disk, Fixtures.SMALL)) {
            PioTree tree = store.tree("t");
            PioTree other = store.tree("other");
            IntStream.range(0, 3000).forEach(i -> tree.put(key(i), value(i, 100)));
            try (Snapshot snapshot = store.snapshot()) {
                store.write(batchOf(tree, 0, 3000, 1000));
                other.put(key(0), key(0));

                assertThat(store.statistics().stalls()).isZero();
                assertThat(snapshot.tree("t").get(key(7))).isEqualTo(value(7, 100));
            }
        }
    }

    @Test
    void manyTransactionsTogetherKeepToTheBudget() {
        try (PioStore store = stepped(disk, Fixtures.SMALL)) {
            PioTree tree = store.tree("t");
            List<Transaction> all = Stream.generate(store::begin).limit(12).toList();
            for (int i = 0; i < 12 * 400; i++) {
                all.get(i % 12).put(tree, key(i), value(i, 300));
                assertThat(store.statistics().reservedBytes()).isLessThan(BUDGET * 3 / 8);
            }
            all.forEach(Transaction::commit);

            // Each is small enough for the log, though it had to leave memory.
            assertThat(count(store, Counter.SPILLS)).isPositive();
            assertThat(count(store, Counter.LARGE_FLUSHES)).isZero();
            assertThat(Fixtures.contents(tree).entrySet())
                    .hasSize(12 * 400)
                    .allMatch(entry -> Arrays.equals(entry.getValue(), value(Fixtures.number(entry.getKey()), 300)));
        }
    }

    @Test
    void whatIsGivenUpLeavesNothingOnTheDiskOrInTheCache() {
        try (PioStore store = stepped(disk, Fixtures.SMALL.withLeafSize(512))) {
            PioTree tree = store.tree("t");
            long used = store.statistics().usedDataBytes();
            try (Transaction transaction = store.begin()) {
                IntStream.range(0, 100_000).forEach(i -> transaction.put(tree, key(i * 7919L % 100_000), value(i, 8)));
                assertThat(store.statistics().usedDataBytes()).isGreaterThan(used + BUDGET);
            }
            assertThat(store.statistics().usedDataBytes()).isEqualTo(used);

            // Internal nodes that nobody needs would stay, and leave these no room.
            PioTree small = Fixtures.load(store.tree("small"), 400, 1000);
            Runnable readAll = () -> IntStream.range(0, 400).forEach(i -> small.get(key(i)));
            IntStream.range(0, 3).forEach(round -> readAll.run());
            long reads = count(store, Counter.CALLER_READS);
            readAll.run();
            assertThat(count(store, Counter.CALLER_READS)).isEqualTo(reads);
        }
    }

    @Test
    void aFullDiskRefusesALargeBatchWholeWhereverItStrikes() {
        int refusals = 0;
        for (long room = 0; room < 8 << 20; room += 512 << 10) {
            SimulatedDisk device = new SimulatedDisk();
            try (PioStore store = stepped(device, Fixtures.SMALL)) {
                PioTree tree = Fixtures.load(store.tree("t"), 2000, 100);
                NavigableMap<byte[], byte[]> before = Fixtures.contents(tree);
                device.setCapacity(device.usedBytes() + room);
                Throwable refusal = catchThrowable(() -> store.write(batchOf(tree, 0, 2000, 1000)));
                if (refusal == null) {
                    assertThat(Fixtures.contents(tree).values()).allMatch(value -> value.length == 1000);
                } else {
                    assertThat(refusal).isInstanceOf(DiskFullException.class);
                    Fixtures.assertHolds(tree, before);
                    refusals++;
                }
                store.verify();
            }
        }
        assertThat(refusals).isBetween(5, 15);
    }

    /** Its last step appended to a leaf of its own. That leaf's undo image must never be written over what follows. */
    @Test
    void theSpaceOfACommitThatFailedIsSafeToUse() {
        PioStore store = stepped(disk, Fixtures.SMALL.withDurability(Durability.SYNC));
        PioTree first = store.tree("first");
        PioTree second = store.tree("second");
        WriteBatch batch = batchOf(second, 0, 4000, 1000);
        // Just over what one step takes.
        IntStream.range(0, 280).forEach(i -> batch.put(first, key(i), value(i, 100)));
        disk.observe(io -> {
            if (io.equals(new Io(Io.Type.SYNC, Fixtures.FLUSH_LOG))) {
                disk.setCapacity(disk.usedBytes());
            }
            return Fault.NONE;
        });
        assertThatThrownBy(() -> store.write(batch)).isInstanceOf(DiskFullException.class);
        assertThat(count(store, Counter.PACKED_APPENDS)).isPositive();
        disk.observe(io -> Fault.NONE);
        disk.setCapacity(Long.MAX_VALUE);

        first.put(key(0), value(0, 8 << 20));

        try (PioStore recovered = stepped(disk.afterWorstPowerLoss(), Fixtures.SMALL)) {
            Fixtures.assertValue(recovered.tree("first").get(key(0)), value(0, 8 << 20), key(0));
        }
    }

    @Test
    void aWriteAmongItsKeysWaitsForALargeCommitAndOthersDoNot() throws Exception {
        try (PioStore store = stepped(disk, Fixtures.SMALL)) {
            PioTree tree = Fixtures.load(store.tree("t"), 2000, 100);
            FutureTask<byte[]> inside = new FutureTask<>(() -> tree.putIfAbsent(key(2500), key(-1)));
            Thread writer = new Thread(inside);
            disk.observe(io -> {
                if (io.equals(new Io(Io.Type.SYNC, Fixtures.DATA))) {
                    disk.observe(later -> Fault.NONE);
                    writer.start();
                    while (writer.getState() != Thread.State.WAITING && !inside.isDone()) {
                        Thread.onSpinWait();
                    }
                    tree.put(key(0), key(-1));
                    assertThat(tree.get(key(2500))).isNull();
                }
                return Fault.NONE;
            });

            store.write(batchOf(tree, 1000, 3000, 1000));

            assertThat(inside.get()).isEqualTo(value(2500, 1000));
            assertThat(tree.getAll(List.of(key(0), key(2500)))).containsExactly(key(-1), value(2500, 1000));
        }
    }

    @Test
    void noReaderSeesPartOfALargeCommit(@TempDir Path directory) throws Exception {
        int keys = 40;
        try (PioStore store = PioStore.open(directory, Fixtures.TINY.withDurability(Durability.SYNC))) {
            List<PioTree> trees = List.of(store.tree("a"), store.tree("b"));
            AtomicInteger writing = new AtomicInteger(3);
            Threads.run(4, thread -> {
                try {
                    for (int round = 0; thread == 3 ? writing.get() > 0 : round < 30; round++) {
                        if (thread == 3) {
                            assertThat(counters(store, keys)).hasSizeLessThanOrEqualTo(1);
                        } else {
                            // The first thread's commits fit the log.
                            incrementAll(store, trees, keys, thread == 0 ? 8 : 1000);
                        }
                    }
                } finally {
                    writing.decrementAndGet();
                }
            });
            assertThat(counters(store, keys)).containsExactly(90L);
            assertThat(count(store, Counter.LARGE_FLUSHES)).isEqualTo(60);
            store.verify();
        }
    }

    @Test
    void aTransactionMayBeManyTimesTheHeap(@TempDir Path directory) throws Exception {
        try (ChildJvm child = new ChildJvm(List.of("-Xmx24m"), Huge.class, directory)) {
            assertThat(child.finish()).endsWith("150000 entries");
        }
    }

    static final class Huge {
        private Huge() {}

        public static void main(String[] arguments) {
            int entries = 150_000;
            try (PioStore store =
                    PioStore.open(Path.of(arguments[0]), StoreOptions.defaults().withMemoryBudget(8 << 20))) {
                PioTree tree = store.tree("t");
                try (Transaction transaction = store.begin()) {
                    for (long i = 0; i < entries; i++) {
                        long number = i * 7919 % entries;
                        transaction.put(tree, key(number), value(number, 1000));
                    }
                    transaction.commit();
                }
                int found = 0;
                try (Cursor cursor = tree.scan(KeyRange.all())) {
                    while (cursor.next() && Arrays.equals(cursor.value(), value(found, 1000))) {
                        found++;
                    }
                }
                System.out.println(found + " entries");
            }
        }
    }

    private static void act(
            Transaction transaction,
            PioTree tree,
            NavigableMap<byte[], byte[]> map,
            SplittableRandom random,
            List<Runnable> openCursors) {
        int number = random.nextInt(KEYS);
        byte[] key = key(number);
        int roll = random.nextInt(3000);
        if (roll == 0) {
            NavigableMap<byte[], byte[]> expected = new TreeMap<>(map.tailMap(key, true));
            Cursor cursor = transaction.scan(tree, KeyRange.from(key));
            openCursors.add(
                    () -> Fixtures.assertYields(cursor, expected.entrySet().iterator()));
        } else if (roll < 30) {
            byte[] end = key(number + 50L);
            Fixtures.assertYields(
                    transaction.scanDescending(tree, KeyRange.between(key, end)),
                    map.subMap(key, true, end, false).descendingMap().entrySet().iterator());
        } else if (roll < 60) {
            assertThat(transaction.getAll(tree, List.of(key, key(0)))).containsExactly(map.get(key), map.get(key(0)));
        } else if (roll < 600) {
            Fixtures.assertValue(transaction.get(tree, key), map.get(key), key);
        } else if (roll < 1100) {
            transaction.delete(tree, key);
            map.remove(key);
        } else {
            byte[] value = value(random.nextLong(), roll < 1120 ? 9000 + roll : random.nextInt(400));
            transaction.put(tree, key, value);
            map.put(key, value);
        }
    }

    private static void assertHolds(PioStore store, List<NavigableMap<byte[], byte[]>> model) {
        for (int i = 0; i < model.size(); i++) {
            PioTree tree = store.tree(String.valueOf(i));
            Fixtures.assertHolds(tree, model.get(i));
            for (int number = 0; number < KEYS; number++) {
                Fixtures.assertValue(tree.get(key(number)), model.get(i).get(key(number)), key(number));
            }
        }
        store.verify();
    }

    private static WriteBatch batchOf(PioTree tree, int from, int to, int valueLength) {
        WriteBatch batch = new WriteBatch();
        IntStream.range(from, to).forEach(i -> batch.put(tree, key(i), value(i, valueLength)));
        return batch;
    }

    private static void incrementAll(PioStore store, List<PioTree> trees, int keys, int valueLength) {
        while (true) {
            try (Transaction transaction = store.begin()) {
                byte[] old = transaction.get(trees.get(0), key(keys / 2));
                byte[] next = Arrays.copyOf(key(old == null ? 1 : Fixtures.number(old) + 1), valueLength);
                trees.forEach(tree -> IntStream.range(0, keys).forEach(i -> transaction.put(tree, key(i), next)));
                transaction.commit();
                return;
            } catch (ConflictException e) {
                // Another thread counted first.
            }
        }
    }

    /** The different counts that one snapshot shows, with 0 for an absent key. */
    private static Set<Long> counters(PioStore store, int keys) {
        Set<Long> counts = new HashSet<>();
        try (Snapshot snapshot = store.snapshot()) {
            for (int i = 0; i < 2 * keys; i++) {
                byte[] value = snapshot.tree(i < keys ? "a" : "b").get(key(i % keys));
                counts.add(value == null ? 0 : Fixtures.number(value));
            }
        }
        return counts;
    }
}
