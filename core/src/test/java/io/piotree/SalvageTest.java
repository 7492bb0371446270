package io.piotree;

import static io.piotree.Fixtures.key;
import static io.piotree.Fixtures.stepped;
import static io.piotree.Fixtures.value;
import static org.assertj.core.api.Assertions.assertThat;

import io.piotree.engine.admin.Salvage;
import io.piotree.engine.version.TreeRules;
import io.piotree.entry.History;
import io.piotree.recovery.FlushRange;
import io.piotree.sim.SimulatedDisk;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.NavigableMap;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Whatever the damage, salvage gives only true entries, and owns up to every one that it misses. */
@Timeout(300)
class SalvageTest {
    private final NavigableMap<byte[], byte[]> model = Fixtures.emptyMap();

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void eachKeyIsSalvagedOrLiesInALostRange(boolean closed) throws IOException {
        SimulatedDisk disk = written(closed);
        SplittableRandom random = new SplittableRandom(1);
        int blocks = (disk.contents(Fixtures.DATA).length - (512 << 10)) / 4096;
        int withLosses = 0;
        long salvaged = 0;
        for (int round = 0; round < 150; round++) {
            SimulatedDisk harmed = disk.afterPowerLoss();
            for (int i = 0; i < 12; i++) {
                harmed.overwrite(Fixtures.DATA, 4096L * random.nextInt(blocks) + random.nextInt(500), value(i, 40));
            }
            if (round % 10 == 0) {
                harmed.replace(
                        Fixtures.DATA, Arrays.copyOf(harmed.contents(Fixtures.DATA), 4096 * random.nextInt(blocks)));
            }
            Found found = salvage(harmed);
            found.entries.forEach((key, value) -> Fixtures.assertValue(value, model.get(key), key));
            assertThat(model.keySet()).allMatch(key -> found.entries.containsKey(key) || found.isLost(key));
            withLosses += found.lost.isEmpty() ? 0 : 1;
            salvaged += found.entries.size();
        }
        assertThat(withLosses).isGreaterThan(50);
        assertThat(salvaged).isGreaterThan(150L * model.size() / 2);
    }

    @Test
    void oneDamagedSegmentLosesOnlyItsOwnKeys() throws IOException {
        SimulatedDisk disk = new SimulatedDisk();
        try (PioStore store = stepped(disk, Fixtures.SMALL)) {
            // Segments of 4 entries and one block, from block 1 on.
            Fixtures.load(store.tree("t"), 600, 1000);
        }
        disk.overwrite(Fixtures.DATA, 6 * 4096L + 4000, new byte[200]);
        Found found = salvage(disk);
        assertThat(found.entries).hasSize(592);
        assertThat(found.lost).hasSize(1);
        assertThat(IntStream.range(0, 600).filter(i -> found.isLost(key(i))))
                .containsExactly(20, 21, 22, 23, 24, 25, 26, 27);
    }

    @ParameterizedTest
    @CsvSource({"piotree.data, assuming blocks", "piotree.flush-log, may be back", "piotree.redo-log, may be missing"})
    void aStoreThatWillNotOpenIsSalvagedWithAWarning(String file, String warning) throws IOException {
        SimulatedDisk disk = written(false);
        disk.overwrite(file, 0, new byte[file.equals(Fixtures.DATA) ? 64 : 4096]);
        disk.replace("piotree.checkpoint-a", null);
        Found found = salvage(disk);
        assertThat(found.warnings).singleElement().asString().contains(file, warning);
        if (file.equals(Fixtures.REDO_LOG)) {
            assertThat(found.entries).hasSizeGreaterThan(model.size() * 9 / 10);
        } else {
            assertThat(found.entries.values()).containsExactlyElementsOf(model.values());
        }
    }

    /** The batch's parts are 4,608 bytes, so that salvage finds its footing at the very next. */
    @ParameterizedTest
    @ValueSource(ints = {0, 1, 3, 4})
    void aBatchWithADamagedPartIsSalvagedWholeOrNotAtAll(int part) throws IOException {
        SimulatedDisk disk = new SimulatedDisk();
        PioStore store = stepped(disk, Fixtures.SMALL);
        PioTree tree = store.tree("t");
        for (int first : new int[] {0, 100}) {
            WriteBatch batch = new WriteBatch();
            IntStream.range(first, first + 5).forEach(i -> batch.put(tree, key(i), value(i, 4580)));
            store.write(batch);
            store.sync();
        }
        SimulatedDisk harmed = disk.afterPowerLoss();
        assertThat(salvage(harmed).entries).hasSize(10);
        harmed.overwrite(Fixtures.REDO_LOG, 4608L * part + 100, new byte[8]);
        Found found = salvage(harmed);
        assertThat(found.warnings).hasSize(1);
        assertThat(found.entries.keySet().stream().map(Fixtures::number))
                .containsExactlyElementsOf(part == 4 ? List.of() : List.of(100L, 101L, 102L, 103L, 104L));
    }

    private SimulatedDisk written(boolean closed) {
        SimulatedDisk disk = new SimulatedDisk();
        PioStore store = stepped(disk, Fixtures.TINY.withLeafSize(2048).withLogSize(1 << 20));
        PioTree tree = store.tree("t");
        for (int i = 0; i < 3300; i++) {
            byte[] key = key(i * 7919L % 1500);
            if (i % 7 == 0) {
                tree.delete(key);
                model.remove(key);
            } else {
                model.put(key, value(i, i % 200 == 1 ? 9000 : 30));
                tree.put(key, model.get(key));
            }
            if (i == 3000) {
                store.checkpoint();
            }
        }
        store.sync();
        if (closed) {
            store.close();
        }
        return disk.afterPowerLoss();
    }

    static Found salvage(SimulatedDisk disk) throws IOException {
        Found found = new Found();
        Salvage.read(disk.readOnly(), null, found);
        assertThat(disk.openFiles()).isZero();
        return found;
    }

    static final class Found implements Salvage.Listener {
        final NavigableMap<byte[], byte[]> entries = Fixtures.emptyMap();
        final List<FlushRange> lost = new ArrayList<>();
        final List<String> warnings = new ArrayList<>();

        boolean isLost(byte[] key) {
            return lost.stream().anyMatch(range -> range.contains(0, key));
        }

        @Override
        public void tree(String name, TreeRules rules) {
            assertThat(name).isEqualTo("t");
        }

        @Override
        public void entry(byte[] key, History value) {
            assertThat(entries.ceilingKey(key)).isNull();
            entries.put(key, value.value());
        }

        @Override
        public void lost(byte[] low, byte[] high, String cause) {
            assertThat(cause).contains(Fixtures.DATA);
            lost.add(new FlushRange(0, low, high));
        }

        @Override
        public void warning(String message) {
            warnings.add(message);
        }
    }
}
