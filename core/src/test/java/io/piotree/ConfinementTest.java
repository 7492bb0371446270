package io.piotree;

import static io.piotree.Fixtures.count;
import static io.piotree.Fixtures.key;
import static io.piotree.Fixtures.stepped;
import static io.piotree.Fixtures.value;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.primitives.Bytes;
import io.piotree.sim.Fault;
import io.piotree.sim.Io;
import io.piotree.sim.SimulatedDisk;
import io.piotree.storage.Counter;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Damage costs only the entries that it hit: writes go on and can be read. A read fault that passes costs nothing. */
@Timeout(300)
class ConfinementTest {
    private static final int KEYS = 600;
    private static final StoreOptions OPTIONS = Fixtures.TINY.withLeafSize(2048);
    private static final byte[] MARK = "a value that can be found in the file".getBytes(UTF_8);

    private final SimulatedDisk disk = new SimulatedDisk();
    private final NavigableMap<byte[], byte[]> model = Fixtures.emptyMap();

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aWriteToALeafWithDamagedRunsCanBeReadAndSoCanItsBase(boolean packed) throws IOException {
        StoreOptions options = Fixtures.SMALL.withPackedAppends(packed);
        try (PioStore store = stepped(disk, options)) {
            IntStream.range(0, 200).forEach(i -> put(store, key(i), value(i, 100)));
            store.checkpoint();
            put(store, key(5), MARK);
        }
        flipABitOfTheMark();
        assertThat(salvaged()).hasSize(199);

        try (PioStore store = stepped(disk, options)) {
            put(store, key(1000), key(1));
        }

        assertThat(salvaged()).hasSize(200).containsKey(key(1000));
        try (PioStore store = stepped(disk, options)) {
            PioTree tree = store.tree("t");
            assertThat(unreadable(tree, 1001)).containsExactly(5);
            assertThatThrownBy(() -> tree.getAll(List.of(key(4), key(5)))).isInstanceOf(CorruptionException.class);
            assertThatThrownBy(tree::last).isInstanceOf(CorruptionException.class);
            assertThatThrownBy(store::verify).hasMessageContaining("entries were lost there");

            tree.delete(key(5));
            model.remove(key(5));
            store.compact();
            assertThat(unreadable(tree, 1001)).isEmpty();
        }
    }

    @Test
    void aLargeBatchGetsPastDamageAndItsDeletesOfLostKeysLast() {
        try (PioStore store = stepped(disk, Fixtures.SMALL)) {
            model.putAll(Fixtures.contents(Fixtures.load(store.tree("t"), KEYS, 1000)));
        }
        // The segment of keys 20 to 23.
        disk.overwrite(Fixtures.DATA, 6 * 4096L + 2000, new byte[] {1, 2, 3});

        try (PioStore store = stepped(disk, Fixtures.SMALL)) {
            PioTree tree = store.tree("t");
            WriteBatch batch = new WriteBatch().delete(tree, key(22));
            model.remove(key(22));
            for (int i = 1; i < KEYS; i += 2) {
                batch.put(tree, key(i), value(-i, 1000));
                model.put(key(i), value(-i, 1000));
            }
            assertThat(batch.sizeInBytes()).isGreaterThan(store.maxBatchBytes());
            store.write(batch);

            assertThat(unreadable(tree, KEYS)).containsExactly(20);
        }
    }

    @Test
    void aScanGoesAsFarAsALossAndDeletingItsRangeMakesTheStoreSound() {
        try (PioStore store = stepped(disk, Fixtures.SMALL)) {
            // Segments of 4 entries and one block, from block 1 on.
            model.putAll(Fixtures.contents(Fixtures.load(store.tree("t"), KEYS, 1000)));
        }
        disk.overwrite(Fixtures.DATA, 6 * 4096L + 2000, new byte[] {1, 2, 3});

        try (Warnings warnings = new Warnings();
                PioStore store = stepped(disk, Fixtures.SMALL)) {
            PioTree tree = store.tree("t");
            // Too long to be appended.
            put(store, key(21), value(0, 7000));
            store.checkpoint();

            assertThat(warnings.messages())
                    .singleElement()
                    .asString()
                    .contains("from 0000000000000014 up to 0000000000000018");
            assertThat(unreadable(tree, KEYS)).containsExactly(20, 22, 23);
            assertYieldsAndThenFails(tree.scan(KeyRange.all()), model.headMap(key(20), false));
            assertYieldsAndThenFails(
                    tree.scanDescending(KeyRange.all()),
                    model.tailMap(key(24), true).descendingMap());

            tree.deleteRange(KeyRange.between(key(20), key(24)));
            model.subMap(key(20), key(24)).clear();
            Fixtures.assertHolds(tree, model);
            store.checkpoint();
            Fixtures.assertHolds(tree, model);
            store.verify();
        }
    }

    @Test
    void aCrashWhileDamageIsTakenOutLosesNoMore() {
        try (PioStore store = stepped(disk, Fixtures.SMALL)) {
            model.putAll(Fixtures.contents(Fixtures.load(store.tree("t"), 100, 1000)));
        }
        disk.overwrite(Fixtures.DATA, 6 * 4096L + 2000, new byte[] {1, 2, 3});
        PioStore store = stepped(disk, Fixtures.SMALL.withDurability(Durability.SYNC));
        put(store, key(21), value(0, 7000));
        List<SimulatedDisk> crashes = new ArrayList<>();
        disk.observe(io -> {
            crashes.addAll(io.type() == Io.Type.READ ? List.of() : List.of(disk.afterWorstPowerLoss()));
            return Fault.NONE;
        });
        store.checkpoint();

        assertThat(count(store, Counter.EXCISIONS)).isEqualTo(1);
        for (SimulatedDisk crashed : crashes) {
            try (PioStore reopened = stepped(crashed, Fixtures.SMALL)) {
                assertThat(unreadable(reopened.tree("t"), 100)).containsExactly(20, 22, 23);
            }
        }
    }

    /** Leaves, runs, internal nodes and outside values are all hit, under flushes, cuts, merges and compaction. */
    @Test
    void whateverIsDamagedWritesGoOnAndCanBeReadAndNothingElseIsLost() {
        long excisions = 0;
        for (int seed = 0; seed < 40; seed++) {
            SplittableRandom random = new SplittableRandom(seed);
            SimulatedDisk harmed = new SimulatedDisk(seed, 512, 4096);
            model.clear();
            try (PioStore store = stepped(harmed, OPTIONS)) {
                write(store, random, 1500, new BitSet());
            }
            byte[] file = harmed.contents(Fixtures.DATA);
            int[] live =
                    IntStream.range(4096, file.length).filter(i -> file[i] != 0).toArray();
            random.ints(12, 0, live.length).forEach(i -> harmed.overwrite(Fixtures.DATA, live[i], value(i, 2)));

            BitSet written = new BitSet();
            PioStore store = stepped(harmed, OPTIONS);
            List<Integer> hit = unreadable(store.tree("t"), KEYS);
            write(store, random, 500, written);
            if (seed % 2 == 0) {
                store.compact();
            }
            store.sync();
            excisions += count(store, Counter.EXCISIONS);
            assertThat(count(store, Counter.MENDS)).isZero();

            try (PioStore reopened = stepped(harmed.afterPowerLoss(), OPTIONS)) {
                PioTree tree = reopened.tree("t");
                assertThat(unreadable(tree, KEYS)).as("seed " + seed).allMatch(i -> hit.contains(i) && !written.get(i));
                tree.deleteRange(KeyRange.all());
                reopened.compact();
                reopened.verify();
                assertThat(reopened.statistics().usedDataBytes()).isEqualTo(4096);
            }
        }
        assertThat(excisions).isGreaterThan(80);
    }

    @ParameterizedTest
    @CsvSource({"FLIP, 1", "FLIP, 40", "EIO, 1", "EIO, 3", "EIO, 40"})
    void readFaultsThatPassLoseNothing(Fault fault, int inARow) {
        int faults = 0;
        for (int seed = 0; seed < 25; seed++) {
            SplittableRandom random = new SplittableRandom(seed);
            SimulatedDisk erring = new SimulatedDisk(seed, 512, 4096);
            model.clear();
            try (PioStore first = stepped(erring, OPTIONS)) {
                write(first, random, 600, new BitSet());
            }
            // With a cold cache, or flushes would never read.
            try (PioStore store = stepped(erring, OPTIONS)) {
                AtomicInteger left = new AtomicInteger();
                AtomicInteger made = new AtomicInteger();
                erring.observe(io -> {
                    if (io.type() != Io.Type.READ || !io.file().equals(Fixtures.DATA)) {
                        return Fault.NONE;
                    }
                    left.compareAndSet(0, random.nextInt(4) == 0 && made.get() < 2 * inARow + 20 ? inARow : 0);
                    made.addAndGet(Integer.signum(left.get()));
                    return left.getAndUpdate(count -> Math.max(0, count - 1)) > 0 ? fault : Fault.NONE;
                });
                for (int i = 0; i < 60; i++) {
                    byte[] key = key(random.nextInt(KEYS));
                    byte[] value = value(i, 30);
                    untilItSucceeds(() -> put(store, key, value));
                    if (i % 10 == 9) {
                        untilItSucceeds(store::checkpoint);
                    }
                }
                erring.observe(io -> Fault.NONE);
                faults += made.get();
            }
            try (PioStore store = stepped(erring, OPTIONS)) {
                Fixtures.assertHolds(store.tree("t"), model);
                store.verify();
            }
        }
        assertThat(faults).isGreaterThan(100);
    }

    @ParameterizedTest
    @ValueSource(ints = {512, 256 << 10})
    void sectorsThatCannotBeReadAreGivenUpOnlyOnceThatHasLasted(int length) {
        long from = 6 * 4096L;
        try (PioStore store = stepped(disk, Fixtures.SMALL)) {
            model.putAll(Fixtures.contents(Fixtures.load(store.tree("t"), 4000, 1000)));
        }
        try (PioStore store = stepped(disk, Fixtures.SMALL)) {
            // Too long to be appended.
            put(store, key(21), value(0, 7000));
            disk.setUnreadable(Fixtures.DATA, from, from + length);
            for (int second = 0; second < 30; second += 10) {
                assertThatThrownBy(store::checkpoint).isExactlyInstanceOf(StoreException.class);
                store.tree("other").put(key(second), key(second));
                disk.pass(Duration.ofSeconds(10));
            }

            // Not while much of the device is away, however long.
            disk.setUnreadable(Fixtures.DATA, from, from + (2 << 20));
            assertThatThrownBy(store::checkpoint).isExactlyInstanceOf(StoreException.class);
            assertThat(count(store, Counter.EXCISIONS) + count(store, Counter.MENDS))
                    .isZero();

            disk.setUnreadable(Fixtures.DATA, from, from + length);
            store.checkpoint();
            disk.setUnreadable(Fixtures.DATA, 0, 0);
            assertThat(unreadable(store.tree("t"), 4000))
                    .startsWith(20, 22, 23)
                    .hasSizeLessThan(length == 512 ? 4 : 47);
        }
    }

    @Test
    void aRefusalThatPassedCountsForNothingLater() {
        try (PioStore store = stepped(disk, Fixtures.SMALL)) {
            model.putAll(Fixtures.contents(Fixtures.load(store.tree("t"), 4000, 1000)));
        }
        try (PioStore store = stepped(disk, Fixtures.SMALL)) {
            put(store, key(21), value(0, 7000));
            for (int round = 0; round < 2; round++) {
                disk.setUnreadable(Fixtures.DATA, 6 * 4096L, 7 * 4096L);
                assertThatThrownBy(store::checkpoint).isExactlyInstanceOf(StoreException.class);
                disk.setUnreadable(Fixtures.DATA, 0, 0);
                // The scan reads too much for the segment to stay cached.
                Fixtures.assertHolds(store.tree("t"), model);
                IntStream.range(100, 4000).forEach(i -> store.tree("t").get(key(i)));
                disk.pass(Duration.ofHours(1));
            }
        }
    }

    @Test
    void aFlippedBitInAReadOfTheLogIsNotTakenForItsEnd() {
        PioStore first = stepped(disk, Fixtures.SMALL.withLogSize(64 << 10));
        IntStream.range(0, 40).forEach(i -> put(first, key(i), value(i, i == 20 ? 60_000 : 1000)));
        first.sync();

        for (int read = 0; read < 40; read++) {
            SimulatedDisk crashed = disk.afterPowerLoss();
            AtomicInteger untilFault = new AtomicInteger(read % 8);
            crashed.observe(
                    io -> io.type() == Io.Type.READ && untilFault.getAndDecrement() == 0 ? Fault.FLIP : Fault.NONE);
            untilItSucceeds(() -> {
                try (PioStore store = stepped(crashed, Fixtures.SMALL)) {
                    Fixtures.assertHolds(store.tree("t"), model);
                }
            });
        }
    }

    private static void untilItSucceeds(Runnable action) {
        for (int tries = 0; tries < 200; tries++) {
            try {
                action.run();
                return;
            } catch (StoreException e) {
                // The fault has yet to pass.
            }
        }
        action.run();
    }

    private void put(PioStore store, byte[] key, byte[] value) {
        store.tree("t").put(key, value);
        model.put(key, value);
    }

    private void write(PioStore store, SplittableRandom random, int operations, BitSet written) {
        for (int i = 0; i < operations; i++) {
            int number = random.nextInt(KEYS);
            int roll = random.nextInt(300);
            written.set(number);
            if (roll == 0) {
                store.tree("t").deleteRange(KeyRange.between(key(number), key(number + 60L)));
                model.subMap(key(number), key(number + 60L)).clear();
                written.set(number, number + 60);
            } else if (roll < 80) {
                store.tree("t").delete(key(number));
                model.remove(key(number));
            } else {
                put(store, key(number), value(random.nextLong(), roll < 82 ? 9000 : 30));
            }
        }
    }

    /** Every other key below the limit must give the model's answer. */
    private List<Integer> unreadable(PioTree tree, int limit) {
        List<Integer> keys = new ArrayList<>();
        for (int i = 0; i < limit; i++) {
            try {
                Fixtures.assertValue(tree.get(key(i)), model.get(key(i)), key(i));
            } catch (CorruptionException e) {
                keys.add(i);
            }
        }
        return keys;
    }

    private static void assertYieldsAndThenFails(Cursor cursor, Map<byte[], byte[]> entries) {
        try (cursor) {
            entries.entrySet().forEach(entry -> Fixtures.assertNext(cursor, entry));
            assertThatThrownBy(cursor::next).isInstanceOf(CorruptionException.class);
        }
    }

    private void flipABitOfTheMark() {
        int at = Bytes.indexOf(disk.contents(Fixtures.DATA), MARK);
        disk.overwrite(Fixtures.DATA, at, new byte[] {(byte) (MARK[0] ^ 1)});
    }

    private NavigableMap<byte[], byte[]> salvaged() throws IOException {
        SalvageTest.Found found = SalvageTest.salvage(disk.afterKill());
        found.entries.forEach((key, value) -> Fixtures.assertValue(value, model.get(key), key));
        assertThat(model.keySet()).allMatch(key -> found.entries.containsKey(key) || found.isLost(key));
        return found.entries;
    }
}
