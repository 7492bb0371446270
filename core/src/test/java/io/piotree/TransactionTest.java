package io.piotree;

import static io.piotree.Fixtures.count;
import static io.piotree.Fixtures.key;
import static io.piotree.Fixtures.stepped;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.piotree.sim.Fault;
import io.piotree.sim.Io;
import io.piotree.sim.SimulatedDisk;
import io.piotree.storage.Counter;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A transaction commits exactly when nothing that it looked at has been written since it began. */
class TransactionTest {
    private static final int KEYS = 40;

    enum Meanwhile {
        FEW_WRITES,
        TOO_MANY_TO_LIST,
        A_LOAD
    }

    @Property(tries = 900, seed = "1")
    void itConflictsExactlyWhenAWriteMeetsWhatItRead(@ForAll long seed, @ForAll Meanwhile meanwhile) {
        SplittableRandom random = new SplittableRandom(seed);
        try (PioStore store = stepped(new SimulatedDisk(), Fixtures.TINY)) {
            PioTree tree = store.tree("t");
            PioTree other = store.tree("other");
            IntStream.range(0, KEYS / 4).forEach(i -> tree.put(key(4L * i), key(i)));
            try (Transaction transaction = store.begin()) {
                BitSet read = new BitSet();
                for (int i = random.nextInt(4); i > 0; i--) {
                    readAtRandom(transaction, tree, random, read);
                }
                int written = random.nextInt(KEYS);
                if (meanwhile == Meanwhile.A_LOAD) {
                    try (BulkLoader loader = tree.bulkLoader()) {
                        loader.add(key(written), key(-1));
                        loader.add(key(1000), key(-1));
                        loader.commit();
                    }
                } else {
                    tree.put(key(written), key(-1));
                }
                for (int i = 0; meanwhile == Meanwhile.TOO_MANY_TO_LIST && i < 2000; i++) {
                    tree.put(key(1000 + i % 10), key(i));
                }
                other.put(key(random.nextInt(KEYS)), key(-1));
                if (random.nextBoolean()) {
                    store.checkpoint();
                }
                transaction.put(other, key(KEYS), key(1));

                Throwable outcome = catchThrowable(transaction::commit);
                assertThat(outcome instanceof ConflictException)
                        .as("%s, after reading %s", written, read)
                        .isEqualTo(read.get(written));
                assertThat(other.get(key(KEYS)) == null).isEqualTo(read.get(written));
            }
        }
    }

    @Test
    void writeSkewIsRefused() {
        try (PioStore store = stepped(new SimulatedDisk(), Fixtures.SMALL);
                Transaction first = store.begin();
                Transaction second = store.begin()) {
            PioTree a = store.tree("a");
            PioTree b = store.tree("b");
            assertThat(first.get(a, key(1))).isNull();
            assertThat(second.get(b, key(1))).isNull();
            first.put(b, key(1), key(1));
            second.put(a, key(1), key(1));
            first.commit();
            assertThatThrownBy(second::commit)
                    .isInstanceOf(ConflictException.class)
                    .hasMessageContaining("Nothing was applied; run it again");
            assertThat(a.first()).isNull();
            assertThat(store.statistics().conflicts()).isEqualTo(1);
            assertThatThrownBy(second::commit).hasMessage("the transaction is closed");
        }
    }

    @Test
    void writesThatPassTheLogByConflictToo() {
        List<Consumer<PioStore>> writes = List.of(
                store -> store.tree("t").deleteRange(KeyRange.from(key(10))),
                store -> store.tree("t").deleteRange(KeyRange.between(key(500), key(501))),
                store -> store.dropTree("t"),
                store -> Fixtures.load(store.tree("empty"), 1000, 1));
        for (Consumer<PioStore> write : writes) {
            try (PioStore store = stepped(new SimulatedDisk(), Fixtures.SMALL)) {
                PioTree tree = Fixtures.load(store.tree("t"), 1000, 10);
                try (Transaction transaction = store.begin()) {
                    transaction.get(tree, key(500));
                    transaction.get(store.tree("empty"), key(500));
                    write.accept(store);
                    assertThat(transaction.get(tree, key(500))).isEqualTo(Fixtures.value(500, 10));
                    transaction.put(store.tree("other"), key(1), new byte[20_000]);
                    assertThatThrownBy(transaction::commit).isInstanceOf(ConflictException.class);
                }
                store.verify();
            }
        }
    }

    @Test
    void oneThatOnlyReadsOrOnlyWritesNeverConflicts() {
        try (PioStore store = stepped(new SimulatedDisk(), Fixtures.SMALL);
                Transaction reader = store.begin();
                Transaction writer = store.begin()) {
            PioTree tree = store.tree("t");
            reader.get(tree, key(1));
            writer.put(tree, key(1), key(2));
            IntStream.range(0, 10_000).forEach(i -> tree.put(key(i), key(i)));

            reader.commit();
            writer.commit();
            assertThat(tree.get(key(1))).isEqualTo(key(2));
            assertThat(store.statistics().openReaders()).isZero();
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void whileALargeValueIsWrittenOnlyAWriteToWhatWasReadConflicts(boolean sameKey) {
        SimulatedDisk disk = new SimulatedDisk();
        try (PioStore store = stepped(disk, Fixtures.SMALL)) {
            PioTree tree = store.tree("t");
            atNext(
                    Io.Type.WRITE,
                    disk,
                    () -> IntStream.range(sameKey ? 0 : 1, 10_000).forEach(i -> tree.put(key(i), key(i))));
            assertThat(tree.putIfAbsent(key(0), new byte[70_000])).isEqualTo(sameKey ? key(0) : null);
            assertThat(store.statistics().conflicts()).isEqualTo(sameKey ? 1 : 0);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void whileItsReadsAreMadeAgainOnlyAWriteToThemConflicts(boolean sameKey) {
        SimulatedDisk disk = new SimulatedDisk();
        try (PioStore store = stepped(disk, Fixtures.SMALL)) {
            PioTree tree = Fixtures.load(store.tree("t"), 5000, 1000);
            PioTree busy = store.tree("busy");
            Runnable tooManyToList = () -> IntStream.range(0, 2000).forEach(i -> busy.put(key(0), key(i)));
            try (Transaction transaction = store.begin()) {
                // Far more than the cache holds.
                Fixtures.assertYields(
                        transaction.scan(tree, KeyRange.all()),
                        Fixtures.contents(tree).entrySet().iterator());
                transaction.put(busy, key(1), key(1));
                tree.put(key(0), Fixtures.value(0, 1000));
                tooManyToList.run();
                atNext(Io.Type.READ, disk, () -> {
                    (sameKey ? tree : busy).put(key(2), key(2));
                    tooManyToList.run();
                });

                assertThat(catchThrowable(transaction::commit) instanceof ConflictException)
                        .isEqualTo(sameKey);
            }
            assertThat(count(store, Counter.REREADS)).isOne();
            assertThat(busy.get(key(1)) == null).isEqualTo(sameKey);
        }
    }

    @Test
    void aCursorSeesTheWritesMadeBeforeItAndNoLaterOne() {
        try (PioStore store = stepped(new SimulatedDisk(), Fixtures.SMALL);
                Transaction transaction = store.begin()) {
            PioTree tree = store.tree("t");
            IntStream.range(0, 500).forEach(i -> transaction.put(tree, key(2L * i), key(i)));
            int seen = 0;
            try (Cursor cursor = transaction.scan(tree, KeyRange.all())) {
                for (; cursor.next(); seen++) {
                    assertThat(cursor.value()).isEqualTo(key(seen));
                    transaction.put(tree, key(2L * seen + 1), key(0));
                    transaction.delete(tree, key(2L * seen + 2));
                }
            }
            transaction.commit();
            assertThat(seen).isEqualTo(500);
            assertThat(Fixtures.contents(tree)).hasSize(501);
        }
    }

    @Test
    void misuseIsRefusedAndTheTransactionGoesOn() {
        try (PioStore store = stepped(new SimulatedDisk(), Fixtures.TINY);
                PioStore other = stepped(new SimulatedDisk(), Fixtures.TINY);
                Transaction transaction = store.begin()) {
            PioTree tree = store.tree("t");
            assertThatThrownBy(() -> transaction.get(other.tree("t"), key(1)))
                    .hasMessageContaining("belongs to another store");
            transaction.put(tree, key(1), new byte[8000]);
            transaction.put(tree, key(2), new byte[8000]);
            assertThatThrownBy(() -> transaction.put(tree, new byte[70_000], key(3)))
                    .hasMessageContaining("over the limit of 65536 bytes");
            transaction.get(tree, key(1))[0] = 1;
            transaction.commit();
            assertThat(Fixtures.contents(tree).values()).containsExactly(new byte[8000], new byte[8000]);
        }
    }

    @Timeout(300)
    @ParameterizedTest
    @EnumSource(names = {"SYNC", "DEFERRED"})
    void contendedUpdatesLoseNothing(Durability durability, @TempDir Path directory) throws Exception {
        int rounds = 300;
        try (PioStore store = PioStore.open(directory, Fixtures.TINY.withDurability(durability))) {
            PioTree counters = store.tree("counters");
            PioTree tickets = store.tree("tickets");
            counters.put(key(0), key(0));
            AtomicInteger claimed = new AtomicInteger();
            Threads.run(4, thread -> {
                for (int i = 0; i < rounds; i++) {
                    claimed.addAndGet(counters.putIfAbsent(key(1L + i), key(thread)) == null ? 1 : 0);
                    for (byte[] old = null;
                            old == null || !counters.compareAndSet(key(0), old, key(Fixtures.number(old) + 1)); ) {
                        old = counters.get(key(0));
                    }
                    takeATicket(store, tickets);
                }
            });
            assertThat(claimed).hasValue(rounds);
            assertThat(counters.get(key(0))).isEqualTo(key(4L * rounds));
            assertThat(Fixtures.contents(tickets)).hasSize(4 * rounds);
            assertThat(store.statistics().conflicts()).isPositive();
        }
    }

    /** As another thread might, at the worst moment. */
    private static void atNext(Io.Type type, SimulatedDisk disk, Runnable action) {
        disk.observe(io -> {
            if (io.equals(new Io(type, Fixtures.DATA))) {
                disk.observe(later -> Fault.NONE);
                action.run();
            }
            return Fault.NONE;
        });
    }

    /** Right only if the gap above the last key counts as read. */
    private static void takeATicket(PioStore store, PioTree tickets) {
        while (true) {
            try (Transaction transaction = store.begin();
                    Cursor last = transaction.scanDescending(tickets, KeyRange.all())) {
                transaction.put(tickets, key(last.next() ? Fixtures.number(last.key()) + 1 : 0), new byte[50]);
                transaction.commit();
                return;
            } catch (ConflictException e) {
                // Another thread took that ticket.
            }
        }
    }

    private static void readAtRandom(Transaction transaction, PioTree tree, SplittableRandom random, BitSet read) {
        int from = random.nextInt(KEYS);
        int to = from + random.nextInt(12);
        boolean descending = random.nextBoolean();
        if (to == from) {
            transaction.get(tree, key(from));
            read.set(from);
        } else if (to == from + 1) {
            transaction.getAll(tree, List.of(key(from), key(to)));
            read.set(from, to + 1);
        } else {
            KeyRange range = KeyRange.between(key(from), key(to));
            try (Cursor cursor = descending ? transaction.scanDescending(tree, range) : transaction.scan(tree, range)) {
                int start = descending ? to - 1 : from;
                if (random.nextBoolean()) {
                    start = from + random.nextInt(to - from);
                    cursor.seek(key(start));
                }
                for (int steps = random.nextInt(4); steps > 0; steps--) {
                    int reached = cursor.next() ? (int) Fixtures.number(cursor.key()) : descending ? from : to - 1;
                    read.set(Math.min(start, reached), Math.max(start, reached) + 1);
                }
            }
        }
    }
}
