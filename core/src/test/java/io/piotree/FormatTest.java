package io.piotree;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.piotree.sim.Fault;
import io.piotree.sim.Io;
import io.piotree.sim.SimulatedDisk;
import io.piotree.storage.Counter;
import io.piotree.storage.DataHeader;
import io.piotree.tree.node.NodeRef;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Files of every format so far can be read, and those of a later one are left alone. */
class FormatTest {
    // Every format keeps the version and the header's checksum in these places.
    private static final int VERSION = 8;
    private static final int CHECKSUM = 60;

    private static final int SEGMENT_SIZE = 44;

    static Stream<String> goldenStores() {
        return IntStream.rangeClosed(1, DataHeader.FORMAT_VERSION)
                .mapToObj(format -> "format-" + format)
                .flatMap(name ->
                        name.equals("format-1") ? Stream.of(name) : Stream.of(name, name + GoldenStore.ENCRYPTED));
    }

    @ParameterizedTest
    @MethodSource("goldenStores")
    void aGoldenStoreRecoversAndCanBeWrittenTo(String file) throws IOException {
        GoldenStore golden = GoldenStore.read(file);
        StoreOptions options = file.endsWith(GoldenStore.ENCRYPTED)
                ? StoreOptions.defaults().withEncryptionKey(Fixtures.KEY)
                : StoreOptions.defaults();
        SimulatedDisk disk = golden.onSimulatedDisk();
        try (PioStore store = Fixtures.stepped(disk, options)) {
            assertThat(GoldenStore.listingOf(store)).isEqualTo(golden.listing());
            assertThat(List.of(Counter.IMAGES_UNDONE, Counter.OPERATIONS_REDONE, Counter.OPERATIONS_NOT_REDONE))
                    .allMatch(counter -> Fixtures.count(store, counter) > 0);
            store.verify();
            for (String name : store.treeNames()) {
                Fixtures.contents(store.tree(name)).forEach(store.tree(name)::put);
            }
        }
        try (PioStore store = Fixtures.stepped(disk, options)) {
            assertThat(GoldenStore.listingOf(store)).isEqualTo(golden.listing());
            store.verify();
        }
    }

    @ParameterizedTest
    @CsvSource({"false, false", "true, false", "true, true"})
    void theMigrationFromFormat1SurvivesACrashAtAnyStepAndNeedsNoRoom(boolean full, boolean noReserve)
            throws IOException {
        GoldenStore golden = GoldenStore.read(1);
        SimulatedDisk disk = golden.onSimulatedDisk();
        if (noReserve) {
            cutToItsLastBlockInUse(disk);
        }
        disk.setCapacity(full ? disk.usedBytes() : Long.MAX_VALUE);
        List<SimulatedDisk> crashes = crashesWhileOpening(disk);
        assertThat(versionOf(disk)).isEqualTo(DataHeader.FORMAT_VERSION);

        int tornHeaders = 0;
        for (SimulatedDisk crashed : crashes) {
            boolean torn = versionOf(crashed) != 1 && versionOf(crashed) != DataHeader.FORMAT_VERSION;
            tornHeaders += torn ? 1 : 0;
            try (PioStore store = Fixtures.stepped(crashed.afterKill().readOnly(), Fixtures.SMALL)) {
                assertThat(GoldenStore.listingOf(store)).isEqualTo(golden.listing());
            }
            for (SimulatedDisk again : torn ? crashesWhileOpening(crashed) : List.of(crashed)) {
                try (PioStore store = Fixtures.stepped(again, Fixtures.SMALL)) {
                    assertThat(GoldenStore.listingOf(store)).isEqualTo(golden.listing());
                    store.verify();
                }
                assertThat(versionOf(again)).isEqualTo(DataHeader.FORMAT_VERSION);
            }
        }
        assertThat(tornHeaders).isPositive();
    }

    @Test
    void theBackgroundRewritesFormat1InPlaceAndACrashAtAnyStepLosesNothing() throws IOException {
        GoldenStore golden = GoldenStore.read(1);
        SimulatedDisk disk = golden.onSimulatedDisk();
        // Steps of 16 KiB.
        StoreOptions options = Fixtures.TINY.withLeafSize(2048).withOpqSize(4096);
        List<SimulatedDisk> crashes = new ArrayList<>();
        try (PioStore store = Fixtures.stepped(disk, options)) {
            assertThat(hasFormat1(store)).isTrue();
            disk.observe(io -> {
                if (io.type() != Io.Type.READ) {
                    crashes.add(io.type() == Io.Type.SYNC ? disk.afterWorstPowerLoss() : disk.afterPowerLoss());
                }
                return Fault.NONE;
            });
            Fixtures.stepUntilIdle(store);
            disk.observe(io -> Fault.NONE);
            assertThat(Fixtures.count(store, Counter.MIGRATION_STEPS)).isGreaterThan(2);
        }
        for (SimulatedDisk crashed : crashes) {
            try (PioStore store = Fixtures.stepped(crashed, options)) {
                store.verify();
                Fixtures.stepUntilIdle(store);
                assertThat(hasFormat1(store)).isFalse();
                assertThat(GoldenStore.listingOf(store)).isEqualTo(golden.listing());
                store.verify();
            }
        }
    }

    private static void cutToItsLastBlockInUse(SimulatedDisk disk) {
        byte[] file = disk.contents(Fixtures.DATA);
        int length = file.length;
        do {
            length -= 4096;
            disk.replace(Fixtures.DATA, Arrays.copyOf(file, length));
        } while (catchThrowable(() -> {
                    try (PioStore store = Fixtures.stepped(disk.afterKill().readOnly(), Fixtures.SMALL)) {
                        store.verify();
                    }
                })
                == null);
        disk.replace(Fixtures.DATA, Arrays.copyOf(file, length + 4096));
    }

    private static boolean hasFormat1(PioStore store) {
        return Fixtures.roots(store).stream().anyMatch(root -> root.ref().has(NodeRef.FORMAT_1));
    }

    private static List<SimulatedDisk> crashesWhileOpening(SimulatedDisk disk) {
        List<SimulatedDisk> crashes = new ArrayList<>();
        disk.observe(io -> {
            if (io.type() == Io.Type.SYNC) {
                crashes.addAll(List.of(disk.afterKill(), disk.afterWorstPowerLoss()));
            } else if (io.type() == Io.Type.WRITE && !io.file().equals(Fixtures.DATA)) {
                assertThat(versionOf(disk.afterWorstPowerLoss()))
                        .as("before anything that an older build would misread")
                        .isEqualTo(DataHeader.FORMAT_VERSION);
            }
            return Fault.NONE;
        });
        Fixtures.stepped(disk, Fixtures.SMALL);
        return crashes;
    }

    private static int versionOf(SimulatedDisk disk) {
        return ByteBuffer.wrap(disk.contents(Fixtures.DATA))
                .order(ByteOrder.LITTLE_ENDIAN)
                .getInt(VERSION);
    }

    @ParameterizedTest
    @ValueSource(ints = {4 << 10, 8 << 10, 16 << 10})
    void theSegmentSizeInATunedHeaderIsWhatALookupReads(int segmentSize, @TempDir Path directory) throws IOException {
        PioStore.open(directory, Fixtures.SMALL.withTuning(0, 100_000, 108).withLeafSize(64 << 10))
                .close();
        byte[] file = Files.readAllBytes(directory.resolve(Fixtures.DATA));
        setInHeader(file, SEGMENT_SIZE, segmentSize);
        Files.write(directory.resolve(Fixtures.DATA), file);

        try (PioStore store = PioStore.open(directory, Fixtures.SMALL.withOpqSize(256 << 10))) {
            PioTree tree = Fixtures.load(store.tree("t"), 100_000, 100);
            SplittableRandom random = new SplittableRandom(1);
            Statistics before = store.statistics();
            random.ints(500, 0, 100_000).forEach(i -> tree.get(Fixtures.key(i)));
            Statistics after = store.statistics();
            assertThat((after.bytesRead() - before.bytesRead()) / (after.reads() - before.reads()))
                    .isCloseTo(segmentSize, withinPercentage(15));

            NavigableMap<byte[], byte[]> model = Fixtures.contents(tree);
            random.ints(5000, 0, 20_000).forEach(i -> {
                byte[] value = Fixtures.value(i, random.nextInt(1 << random.nextInt(14)));
                model.put(Fixtures.key(i), value);
                tree.put(Fixtures.key(i), value);
            });
            store.checkpoint();
            Fixtures.assertHolds(tree, model);
            store.verify();
        }
    }

    @Test
    void aNewerFormatIsRefusedWithNoByteChanged(@TempDir Path directory) throws IOException {
        int newer = DataHeader.FORMAT_VERSION + 1;
        // It has yet to recover, so an open that went ahead would write at once.
        GoldenStore golden = GoldenStore.read(DataHeader.FORMAT_VERSION);
        setInHeader(golden.files().get(Fixtures.DATA), VERSION, newer);
        golden.copyTo(directory);
        Files.createFile(directory.resolve("piotree.lock"));
        Map<String, String> before = RealFiles.fingerprint(directory);

        // The second attempt would meet a lock that the first had kept.
        for (int attempt = 0; attempt < 2; attempt++) {
            assertThatThrownBy(() -> PioStore.open(directory))
                    .isExactlyInstanceOf(StoreException.class)
                    .hasMessageContaining("has format version " + newer);
        }
        assertThat(RealFiles.fingerprint(directory)).isEqualTo(before);
    }

    private static void setInHeader(byte[] dataFile, int field, int value) {
        ByteBuffer header = ByteBuffer.wrap(dataFile).order(ByteOrder.LITTLE_ENDIAN);
        CRC32C crc = new CRC32C();
        crc.update(header.putInt(field, value).slice(0, CHECKSUM));
        header.putInt(CHECKSUM, (int) crc.getValue());
    }
}
