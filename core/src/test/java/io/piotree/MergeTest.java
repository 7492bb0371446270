package io.piotree;

import static io.piotree.Fixtures.key;
import static io.piotree.Fixtures.value;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.piotree.engine.config.Background;
import io.piotree.sim.Fault;
import io.piotree.sim.Io;
import io.piotree.sim.SimulatedDisk;
import io.piotree.storage.Counter;
import java.io.ByteArrayOutputStream;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class MergeTest {
    private static final TreeOptions COUNTS = TreeOptions.defaults().withMerger(Merger.ADD_LONGS);
    private static final TreeOptions LISTS = TreeOptions.defaults().withMerger(Merger.APPEND);
    private static final byte[] ONE = Codecs.LONG.encode(1L);

    private final SimulatedDisk disk = new SimulatedDisk();
    private final AtomicLong calls = new AtomicLong();
    private final Merger sum = (value, operand) -> {
        calls.incrementAndGet();
        return Merger.ADD_LONGS.merge(value, operand);
    };

    @Test
    void itReadsNothingAndAFlushFindsTheValuesInBatches() {
        try (PioStore store = Fixtures.stepped(disk, Fixtures.SMALL)) {
            Fixtures.load(store.tree("t", LISTS), 100_000, 100);
        }
        try (PioStore store = Fixtures.stepped(disk, Fixtures.SMALL)) {
            IntStream.range(0, 1000).forEach(i -> store.tree("t").merge(key(100L * i), ONE));
            assertThat(store.statistics().bytesRead()).isZero();
            assertThat(store.statistics().merges()).isEqualTo(1000);
            store.checkpoint();
            assertThat(Fixtures.count(store, Counter.FLUSH_READ_ROUNDS)).isLessThan(200);
            assertThat(store.tree("t").get(key(500))).isEqualTo(Merger.APPEND.merge(value(500, 100), ONE));
        }
    }

    @Test
    void aHotKeysOperandsFoldInTheQueue() {
        try (PioStore store = Fixtures.stepped(disk, Fixtures.SMALL)) {
            PioTree tree = store.tree("t", TreeOptions.defaults().withMerger(Merger.associative(sum)));
            IntStream.range(0, 50_000).forEach(i -> tree.merge(key(1), ONE));
            assertThat(store.statistics().flushes()).isZero();
            assertThat(store.statistics().queueBytes()).isLessThan(16 << 10);
            calls.set(0);
            assertThat(Codecs.LONG.decode(tree.get(key(1)))).isEqualTo(50_000);
            assertThat(calls).hasValueLessThan(400);
        }
    }

    @Test
    void aLongListIsWholeThoughEverNearerKeysKeepJoiningItsPage() {
        for (int length : new int[] {300, 2000, 4000, 8000}) {
            for (int sides = 1; sides <= 3; sides++) {
                try (PioStore store =
                        Fixtures.stepped(new SimulatedDisk(), Fixtures.SMALL.withMemoryBudget(64 << 20))) {
                    PioTree tree = store.tree("t", LISTS);
                    byte[] hot = new byte[1000];
                    Arrays.fill(hot, (byte) 1);
                    ByteArrayOutputStream list = new ByteArrayOutputStream();
                    for (int i = 0; i < hot.length - 1; i++) {
                        for (int last = 0; last <= 2; last += 2) {
                            if (((sides >> (last / 2)) & 1) != 0) {
                                byte[] near = Arrays.copyOf(hot, i + 1);
                                near[i] = (byte) last;
                                tree.put(near, ONE);
                            }
                        }
                        tree.merge(hot, value(i, length));
                        list.writeBytes(value(i, length));
                    }
                    assertThat(Arrays.mismatch(tree.get(hot), list.toByteArray()))
                            .isNegative();
                }
            }
        }
    }

    @Test
    void aReadOfManyOperandsThatCannotBeCombinedHasThemFlushed() {
        try (PioStore store = Fixtures.stepped(disk, Fixtures.SMALL)) {
            PioTree tree = store.tree("t", TreeOptions.defaults().withMerger(sum));
            IntStream.range(0, 5000).forEach(i -> tree.merge(key(1), ONE));
            assertThat(calls).hasValue(0);
            assertThat(Codecs.LONG.decode(tree.get(key(1)))).isEqualTo(5000);
            Fixtures.stepUntilIdle(store);
            calls.set(0);
            assertThat(Codecs.LONG.decode(tree.get(key(1)))).isEqualTo(5000);
            assertThat(calls).hasValue(0);
        }
    }

    @Test
    void operandsThatComeDuringAFlushAreNotFoldedWithThoseThatItHasTaken() {
        try (PioStore store = Fixtures.stepped(disk, Fixtures.SMALL)) {
            PioTree tree = store.tree("t", COUNTS);
            IntStream.range(0, 10).forEach(i -> tree.merge(key(1), ONE));
            AtomicBoolean first = new AtomicBoolean(true);
            disk.observe(io -> {
                if (io.equals(new Io(Io.Type.SYNC, Fixtures.DATA)) && first.getAndSet(false)) {
                    IntStream.range(0, 2000).forEach(i -> tree.merge(key(1), ONE));
                }
                return Fault.NONE;
            });
            store.checkpoint();
            assertThat(Codecs.LONG.decode(tree.get(key(1)))).isEqualTo(2010);
        }
    }

    @Test
    void theLogKeepsEveryOperandOfAFoldedEntry() {
        PioStore store =
                Fixtures.stepped(disk, Fixtures.SMALL.withLogSize(256 << 10).withDurability(Durability.BUFFERED));
        PioTree tree = store.tree("t", COUNTS);
        for (int i = 1; i <= 30_000; i++) {
            tree.merge(key(1), ONE);
            if (i % 2500 == 0) {
                try (PioStore again = Fixtures.stepped(disk.afterKill(), Fixtures.TINY)) {
                    assertThat(Codecs.LONG.decode(again.tree("t").get(key(1)))).isEqualTo(i);
                }
            }
        }
        store.close();
    }

    @Test
    void threadsThatMergeIntoFewKeysLoseNothingAndReadersNeverSeeACountFall() {
        try (PioStore store =
                PioStore.open(disk, Fixtures.TINY.withOpqSize(64 << 10).settings(Background.SHARED))) {
            PioTree counts = store.tree("counts", COUNTS);
            PioTree lists = store.tree("lists", LISTS);
            IntStream.range(0, 4)
                    .mapToObj(thread -> CompletableFuture.runAsync(
                            () -> {
                                for (long i = 0, seen = 0; i < 10_000; i++) {
                                    store.write(new WriteBatch()
                                            .merge(counts, key(i % 2), ONE)
                                            .merge(lists, key(i % 2), new byte[] {(byte) thread}));
                                    try (Snapshot snapshot = store.snapshot()) {
                                        long count = Codecs.LONG.decode(
                                                snapshot.tree("counts").get(key(0)));
                                        assertThat(count)
                                                .isGreaterThanOrEqualTo(seen)
                                                .isEqualTo(
                                                        snapshot.tree("lists").get(key(0)).length);
                                        seen = count;
                                    }
                                }
                            },
                            task -> new Thread(task).start()))
                    .toList()
                    .forEach(CompletableFuture::join);
            assertThat(counts.asMap(Codecs.BYTES, Codecs.LONG).values()).containsExactly(20_000L, 20_000L);
        }
    }

    static Stream<Merger> badMergers() {
        return Stream.of(
                (value, operand) -> null,
                (value, operand) -> {
                    Arrays.fill(value, (byte) 0);
                    Arrays.fill(operand, (byte) 0);
                    throw new IllegalStateException("boom");
                },
                (value, operand) -> {
                    throw new StackOverflowError();
                });
    }

    @ParameterizedTest
    @MethodSource("badMergers")
    void aMergerThatFailsHarmsOneKeyAndLosesNothing(Merger bad) {
        byte[] poison = Codecs.LONG.encode(13L);
        Merger picky =
                (value, operand) -> (Arrays.equals(operand, poison) ? bad : Merger.ADD_LONGS).merge(value, operand);
        for (Merger merger : List.of(picky, Merger.associative(picky))) {
            try (PioStore store = Fixtures.stepped(new SimulatedDisk(), Fixtures.TINY)) {
                PioTree tree = store.tree("t", TreeOptions.defaults().withMerger(merger));
                tree.put(key(1), ONE);
                store.write(new WriteBatch()
                        .merge(tree, key(1), ONE)
                        .merge(tree, key(1), poison)
                        .merge(tree, key(2), ONE));
                for (int round = 0; round < 2; round++) {
                    assertThatThrownBy(() -> tree.get(key(1))).isInstanceOfSatisfying(MergeException.class, e -> {
                        assertThat(Codecs.LONG.decode(e.value())).isEqualTo(2);
                        assertThat(e.operands()).containsExactly(poison);
                    });
                    assertThat(tree.get(key(2))).isEqualTo(ONE);
                    assertThat(tree.asMap(Codecs.BYTES, Codecs.LONG).keySet()).hasSize(2);
                    store.compact();
                }
                IntStream.range(0, 3000).forEach(i -> tree.merge(key(1), ONE));
                store.checkpoint();
                store.verify();
                store.tree("t", TreeOptions.defaults().withMerger(sum));
                assertThat(Codecs.LONG.decode(tree.get(key(1)))).isEqualTo(3015);
            }
        }
    }

    @Test
    void recoveryAndBackupKeepTheOperandsOfAMergerThatTheyDoNotHave() {
        PioStore store = Fixtures.stepped(disk, Fixtures.SMALL.withDurability(Durability.BUFFERED));
        PioTree tree = store.tree("t", TreeOptions.defaults().withMerger(sum));
        IntStream.range(0, 3000).forEach(i -> tree.merge(key(i % 100), ONE));
        SimulatedDisk copy = new SimulatedDisk();
        try (PioStore plain = Fixtures.stepped(disk.afterKill(), Fixtures.TINY)) {
            assertThatThrownBy(() -> plain.tree("t").get(key(1)))
                    .isInstanceOf(MergeException.class)
                    .hasMessageContaining("has not been given its merger");
            plain.backup(copy);
        }
        store.close();
        try (PioStore restored = Fixtures.stepped(copy.readOnly(), Fixtures.TINY)) {
            assertThat(restored.tree("t", TreeOptions.defaults().withMerger(sum))
                            .asMap(Codecs.BYTES, Codecs.LONG)
                            .values())
                    .hasSize(100)
                    .containsOnly(30L);
        }
    }

    @Test
    void aNewMergerGetsNoOperandThatWasMeantForTheOld() {
        try (PioStore store = Fixtures.stepped(disk, Fixtures.SMALL)) {
            PioTree tree = store.tree("t", COUNTS);
            store.write(new WriteBatch().merge(tree, key(1), ONE).merge(tree, key(1), ONE));
            assertThatThrownBy(() -> tree.merge(key(1), new byte[3]))
                    .isInstanceOf(IllegalArgumentException.class)
                    .hasMessageContaining("8 bytes");
            assertThat(store.tree("t", LISTS).get(key(1))).isEqualTo(Codecs.LONG.encode(2L));
            store.tree("t", TreeOptions.defaults());
            assertThatThrownBy(() -> tree.merge(key(1), ONE))
                    .isInstanceOf(IllegalStateException.class)
                    .hasMessageContaining("has no merger");
        }
    }

    @Test
    void operandsForAValueThatDamageHasTakenGiveAnErrorAndNoWrongValue() {
        for (int length : List.of(100, 20_000)) {
            SimulatedDisk damaged = new SimulatedDisk();
            try (PioStore store = Fixtures.stepped(damaged, Fixtures.SMALL)) {
                Fixtures.load(store.tree("t", LISTS), 300, length);
            }
            byte[] file = damaged.contents(Fixtures.DATA);
            file[new String(file, ISO_8859_1).indexOf(new String(value(150, 96), ISO_8859_1))] ^= 1;
            damaged.replace(Fixtures.DATA, file);
            try (PioStore store = Fixtures.stepped(damaged, Fixtures.SMALL)) {
                PioTree tree = store.tree("t");
                store.write(new WriteBatch().merge(tree, key(150), ONE).merge(tree, key(0), ONE));
                for (int round = 0; round < 2; round++) {
                    assertThatThrownBy(() -> tree.get(key(150))).isInstanceOf(CorruptionException.class);
                    assertThat(tree.get(key(0))).hasSize(length + ONE.length);
                    store.checkpoint();
                }
                tree.put(key(150), ONE);
                assertThat(tree.get(key(150))).isEqualTo(ONE);
            }
        }
    }

    @Test
    void aValueThatCannotBeReadForAWhileIsNotGivenUpAndFailsNoOtherWrite() {
        try (PioStore store = Fixtures.stepped(disk, Fixtures.SMALL)) {
            PioTree tree = store.tree("t", LISTS);
            tree.put(key(1), value(1, 100_000));
            for (Fault fault : List.of(Fault.EIO, Fault.FLIP)) {
                store.checkpoint();
                byte[] before = tree.get(key(1));
                tree.merge(key(1), ONE);
                AtomicInteger faultsLeft = new AtomicInteger(6);
                disk.observe(io -> io.equals(new Io(Io.Type.READ, Fixtures.DATA)) && faultsLeft.getAndDecrement() > 0
                        ? fault
                        : Fault.NONE);
                store.checkpoint();
                assertThat(faultsLeft).hasNegativeValue();
                assertThat(tree.get(key(1))).isEqualTo(Merger.APPEND.merge(before, ONE));
            }
            assertThat(Fixtures.count(store, Counter.MENDS)).isZero();
        }
    }

    @Test
    void aKeyWhoseOperandsPileUpUnappliedRefusesMoreUntilItIsPutRight() {
        try (PioStore store = Fixtures.stepped(disk, Fixtures.SMALL)) {
            PioTree tree = store.tree("t", TreeOptions.defaults().withMerger(sum));
            tree.put(key(1), new byte[3]);
            assertThatThrownBy(() ->
                            IntStream.range(0, 1_000_000).forEach(i -> tree.merge(key(1), Codecs.LONG.encode(1L + i))))
                    .isInstanceOf(MergeException.class);
            tree.put(key(1), ONE);
            tree.merge(key(1), ONE);
            assertThat(Codecs.LONG.decode(tree.get(key(1)))).isEqualTo(2);
        }
    }

    @Test
    void whatAMergeExceptionShowsIsTheCallersToChange() {
        try (PioStore store = Fixtures.stepped(disk, Fixtures.SMALL)) {
            PioTree tree = store.tree("t", COUNTS);
            try (Transaction transaction = store.begin()) {
                transaction.put(tree, key(1), new byte[3]);
                transaction.merge(tree, key(1), ONE);
                spoilTwice(() -> transaction.get(tree, key(1)));
                transaction.commit();
            }
            spoilTwice(() -> tree.get(key(1)));
            store.checkpoint();
            spoilTwice(() -> tree.get(key(1)));
        }
    }

    private static void spoilTwice(Runnable read) {
        for (int i = 0; i < 2; i++) {
            assertThatThrownBy(read::run).isInstanceOfSatisfying(MergeException.class, e -> {
                assertThat(e.value()).isEqualTo(new byte[3]);
                assertThat(e.operands()).containsExactly(ONE);
                Arrays.fill(e.value(), (byte) 1);
                Arrays.fill(e.operands().get(0), (byte) 1);
            });
        }
    }

    @Test
    void aTransactionThatOnlyMergesAKeyDoesNotConflictOverIt() {
        try (PioStore store = Fixtures.stepped(disk, Fixtures.SMALL);
                Transaction blind = store.begin();
                Transaction reader = store.begin()) {
            PioTree tree = store.tree("t", COUNTS);
            blind.merge(tree, key(1), ONE);
            reader.merge(tree, key(1), ONE);
            assertThat(reader.get(tree, key(1))).isEqualTo(ONE);
            tree.merge(key(1), ONE);
            blind.commit();
            assertThatThrownBy(reader::commit).isInstanceOf(ConflictException.class);
            assertThat(Codecs.LONG.decode(tree.get(key(1)))).isEqualTo(2);
        }
    }
}
