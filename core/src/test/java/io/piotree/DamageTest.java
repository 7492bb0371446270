package io.piotree;

import static io.piotree.Fixtures.key;
import static io.piotree.Fixtures.stepped;
import static io.piotree.Fixtures.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.piotree.engine.admin.StoreDirectory;
import io.piotree.sim.Fault;
import io.piotree.sim.Io;
import io.piotree.sim.SimulatedDisk;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Damage gives the right answer or a corruption exception that names the file and offset: never a wrong answer. */
@Timeout(300)
class DamageTest {
    private static final int KEYS = 300;
    private static final StoreOptions OPTIONS = Fixtures.TINY.withLeafSize(1024);

    private final SplittableRandom random = new SplittableRandom(1);
    private final NavigableMap<byte[], byte[]> model = Fixtures.emptyMap();
    private int detected;

    enum Harm {
        FLIP_A_BIT,
        ZERO_A_SECTOR,
        GARBLE_A_SECTOR,
        COPY_ANOTHER_BLOCK,
        TRUNCATE
    }

    @ParameterizedTest
    @EnumSource
    void anywhereInAClosedStore(Harm harm) {
        SimulatedDisk disk = new SimulatedDisk();
        try (PioStore store = stepped(disk, OPTIONS)) {
            write(store, 1500);
        }
        harmEachFile(disk, harm);
        assertThat(detected).isGreaterThan(10);
    }

    @ParameterizedTest
    @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "TRUNCATE")
    void anywhereInAStoreThatHasYetToRecover(Harm harm) {
        SimulatedDisk disk = new SimulatedDisk();
        PioStore store = stepped(disk, OPTIONS);
        write(store, 1500);
        // Only a later record can tell damage from a torn tail. These change nothing, and are each synced.
        for (int i = 0; i < 3; i++) {
            store.sync();
            store.tree("t").delete(key(-1));
        }
        store.sync();
        harmEachFile(disk.afterPowerLoss(), harm);
        assertThat(detected).isGreaterThan(10);
    }

    @ParameterizedTest
    @EnumSource(names = {"FLIP", "LOST", "MISDIRECTED"})
    void aDiskThatWritesWronglyWithoutSayingSo(Fault fault) {
        for (int seed = 0; seed < 100; seed++) {
            SimulatedDisk disk = new SimulatedDisk(seed, 512, 4096);
            model.clear();
            try (PioStore first = stepped(disk, OPTIONS)) {
                write(first, 300);
            }
            // With a cold cache, or flushes would never read.
            PioStore store = stepped(disk, OPTIONS);
            disk.observe(io ->
                    io.equals(new Io(Io.Type.WRITE, Fixtures.DATA)) && random.nextInt(10) == 0 ? fault : Fault.NONE);
            // With the header hit too, the device is not believed until a recovery has written that again.
            Throwable stopped = catchThrowable(() -> write(store, 300));
            assertThat(stopped).matches(e -> e == null || e.getMessage().contains("intact piotree header"));
            disk.observe(io -> Fault.NONE);
            write(store, 10);
            checkReads(store);
            store.close();
            checkOpenAndReads(disk);
        }
        assertThat(detected).isGreaterThan(20);
    }

    @Test
    void rangesAroundADamagedSegmentStayReadable() {
        SimulatedDisk disk = new SimulatedDisk();
        try (PioStore store = stepped(disk, Fixtures.SMALL)) {
            // Segments of 4 entries and one block, from block 1 on.
            Fixtures.load(store.tree("t"), 600, 1000);
        }
        long segment = (1 + 5) * 4096L;
        disk.overwrite(Fixtures.DATA, segment + 2000, new byte[] {1, 2, 3});
        try (PioStore store = stepped(disk, Fixtures.SMALL)) {
            PioTree tree = store.tree("t");
            for (Runnable read : List.<Runnable>of(
                    () -> tree.get(key(20)), () -> tree.getAll(List.of(key(0), key(23))), store::verify)) {
                CorruptionException e = (CorruptionException) catchThrowable(read::run);
                assertThat(e.file()).isEqualTo(disk.directory().resolve(Fixtures.DATA));
                assertThat(e.offset()).isEqualTo(segment);
                assertThat(e).hasMessageContaining(e.file() + " is damaged at offset " + segment);
            }
            try (Cursor cursor = tree.scan(KeyRange.all())) {
                IntStream.range(0, 20).forEach(i -> Fixtures.assertNext(cursor, Map.entry(key(i), value(i, 1000))));
                assertThatThrownBy(cursor::next).isInstanceOf(CorruptionException.class);
                assertThatThrownBy(cursor::next).isInstanceOf(CorruptionException.class);
            }
            Fixtures.assertYields(
                    tree.scan(KeyRange.from(key(24))),
                    IntStream.range(24, 600)
                            .mapToObj(i -> Map.entry(key(i), value(i, 1000)))
                            .iterator());
        }
    }

    @Test
    void eitherCheckpointSlotAloneIsEnoughAndLosingBothIsReported() {
        SimulatedDisk disk = new SimulatedDisk();
        try (PioStore store = stepped(disk, OPTIONS)) {
            write(store, 500);
        }
        List<String> slots = List.of("piotree.checkpoint-a", "piotree.checkpoint-b");
        for (String slot : slots) {
            disk.overwrite(slot, 20, new byte[8]);
            try (PioStore store = stepped(disk, OPTIONS)) {
                Fixtures.assertHolds(store.tree("t"), model);
                store.verify();
                disk.overwrite(slot, 20, new byte[8]);
                assertThatThrownBy(store::verify).hasMessageContaining(slot + " is damaged");
            }
        }
        slots.forEach(slot -> disk.overwrite(slot, 20, new byte[8]));
        assertThatThrownBy(() -> stepped(disk, OPTIONS)).isInstanceOf(CorruptionException.class);
        assertThat(disk.openFiles()).isZero();
    }

    @Test
    void aFileThatIsMissingOrFromAnotherStoreIsReportedAndNeverReplaced() {
        SimulatedDisk disk = new SimulatedDisk();
        SimulatedDisk other = new SimulatedDisk();
        stepped(disk, OPTIONS).close();
        stepped(other, OPTIONS).close();
        for (String name : disk.list()) {
            if (name.equals(StoreDirectory.FOLLOWERS)) {
                // It holds nothing that outlasts a process, and is made again.
                continue;
            }
            SimulatedDisk harmed = disk.afterPowerLoss();
            harmed.replace(name, null);
            assertThatThrownBy(() -> stepped(harmed, OPTIONS))
                    .isInstanceOf(CorruptionException.class)
                    .hasMessageEndingWith(name + " is damaged at offset 0: the file is missing");
            assertThat(harmed.list()).doesNotContain(name);
        }
        disk.replace(Fixtures.DATA, other.contents(Fixtures.DATA));
        assertThatThrownBy(() -> stepped(disk, OPTIONS)).hasMessageContaining("belongs to another store");
    }

    @Test
    void damageToASyncedRecordIsReportedRatherThanTakenForTheTail() {
        SimulatedDisk disk = new SimulatedDisk();
        PioTree tree =
                stepped(disk, Fixtures.SMALL.withDurability(Durability.SYNC)).tree("t");
        IntStream.range(0, 5).forEach(i -> tree.put(key(i), key(i)));
        for (int record = 0; record < 4; record++) {
            for (int at : new int[] {0, 15, 20, 4000}) {
                SimulatedDisk harmed = disk.afterPowerLoss();
                harmed.overwrite(Fixtures.REDO_LOG, record * 4096L + at, new byte[] {(byte) 0xa5, 0x5a});
                CorruptionException e = (CorruptionException) catchThrowable(() -> stepped(harmed, OPTIONS));
                assertThat(e.file()).hasFileName(Fixtures.REDO_LOG);
                assertThat(e.offset()).isBetween(record * 4096L, record * 4096L + at);
            }
        }
    }

    @Test
    void aTailCutAtAnyByteOpensWithWholeBatchesOnly() {
        SimulatedDisk disk = new SimulatedDisk();
        PioStore store = stepped(disk, OPTIONS.withDurability(Durability.BUFFERED));
        PioTree a = store.tree("a");
        PioTree b = store.tree("b");
        List<Long> ends = new ArrayList<>();
        for (int i = 0; i < 8; i++) {
            store.write(new WriteBatch().put(a, key(i), value(i, 3 * i)).put(b, key(i), key(i)));
            ends.add(store.engine().gauges().logBytes());
        }
        byte[] log = disk.contents(Fixtures.REDO_LOG);
        for (int cut = 0; cut <= ends.get(7); cut++) {
            long length = cut;
            long whole = ends.stream().filter(end -> end <= length).count();
            SimulatedDisk torn = disk.afterKill();
            torn.replace(Fixtures.REDO_LOG, Arrays.copyOf(log, cut));
            try (PioStore reopened = stepped(torn, OPTIONS)) {
                assertThat(Fixtures.contents(reopened.tree("a"))).hasSize((int) whole);
                assertThat(Fixtures.contents(reopened.tree("b"))).hasSize((int) whole);
                reopened.tree("a").put(key(0), key(0));
                reopened.sync();
                reopened.verify();
            }
        }
    }

    private void write(PioStore store, int operations) {
        PioTree tree = store.tree("t");
        for (int i = 0; i < operations; i++) {
            byte[] key = key(random.nextInt(KEYS));
            if (random.nextInt(5) == 0) {
                tree.delete(key);
                model.remove(key);
            } else {
                byte[] value = value(random.nextLong(), random.nextInt(100) == 0 ? 9000 : 30);
                tree.put(key, value);
                model.put(key, value);
            }
        }
    }

    private void harmEachFile(SimulatedDisk disk, Harm harm) {
        for (String name : disk.list()) {
            byte[] bytes = disk.contents(name);
            // Most of a file is zeros that nothing reads.
            int[] live =
                    IntStream.range(0, bytes.length).filter(i -> bytes[i] != 0).toArray();
            for (int i = name.equals(Fixtures.DATA) ? 250 : 60; i > 0 && live.length > 0; i--) {
                SimulatedDisk harmed = disk.afterPowerLoss();
                int at = live[random.nextInt(live.length)];
                int otherBlock = live[random.nextInt(live.length)] & -4096;
                switch (harm) {
                    case FLIP_A_BIT -> harmed.overwrite(name, at, new byte[] {(byte) (bytes[at] ^ (1 << (i % 8)))});
                    case ZERO_A_SECTOR -> harmed.overwrite(name, at & -512, new byte[512]);
                    case GARBLE_A_SECTOR -> harmed.overwrite(name, at & -512, value(i, 512));
                    case COPY_ANOTHER_BLOCK ->
                        harmed.overwrite(name, at & -4096, Arrays.copyOfRange(bytes, otherBlock, otherBlock + 4096));
                    case TRUNCATE -> harmed.replace(name, Arrays.copyOf(bytes, at));
                }
                try {
                    checkOpenAndReads(harmed);
                } catch (AssertionError | RuntimeException e) {
                    throw new AssertionError(harm + " in " + name + " at " + at, e);
                }
            }
        }
    }

    private void checkOpenAndReads(SimulatedDisk disk) {
        rightOrCorrupt(() -> {
            try (PioStore store = stepped(disk, OPTIONS)) {
                if (!checkReads(store)) {
                    assertThatThrownBy(store::verify).isInstanceOf(CorruptionException.class);
                }
            }
        });
        assertThat(disk.openFiles()).isZero();
    }

    /** Returns whether everything could be read. */
    private boolean checkReads(PioStore store) {
        PioTree tree = store.tree("t");
        boolean whole = rightOrCorrupt(() -> Fixtures.assertHolds(tree, model));
        for (int i = 0; i < KEYS; i += 3) {
            byte[] key = key(i);
            whole &= rightOrCorrupt(() -> Fixtures.assertValue(tree.get(key), model.get(key), key));
        }
        return whole;
    }

    private boolean rightOrCorrupt(Runnable check) {
        try {
            check.run();
            return true;
        } catch (CorruptionException e) {
            assertThat(e).hasMessageStartingWith(e.file() + " is damaged at offset " + e.offset());
            detected++;
            return false;
        }
    }
}
