package io.piotree;

import static io.piotree.Fixtures.count;
import static io.piotree.Fixtures.key;
import static io.piotree.Fixtures.stepped;
import static io.piotree.Fixtures.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.primitives.Bytes;
import io.piotree.engine.config.Background;
import io.piotree.sim.Fault;
import io.piotree.sim.Io;
import io.piotree.sim.SimulatedDisk;
import io.piotree.storage.Counter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Snapshots and cursors may stay open under any number of writes. They cost disk, and not memory. */
@Timeout(300)
class OldReaderTest {
    private static final int KEYS = 10_000;
    private static final long BUDGET = 1 << 20;

    /** What one holds of its own, however old it is. */
    private static final long A_CURSOR = 32 << 10;

    private final SimulatedDisk disk = new SimulatedDisk();

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void anyNumberKeepTheirMomentsWithinTheBudget(boolean background) {
        StoreOptions options = Fixtures.SMALL;
        try (PioStore store = PioStore.open(disk, options.settings(background ? Background.SHARED : null))) {
            PioTree tree = store.tree("t");
            List<Snapshot> snapshots = new ArrayList<>();
            List<Cursor> cursors = new ArrayList<>();
            for (int round = 0; round < 12; round++) {
                overwriteAll(tree, round);
                snapshots.add(store.snapshot());
                cursors.add(tree.scanDescending(KeyRange.all()));
                assertThat(cursors.get(round).next()).isTrue();
                assertThat(store.statistics().reservedBytes()).isLessThan(BUDGET / 2 + cursors.size() * A_CURSOR);
            }
            overwriteAll(tree, 12);
            assertThat(count(store, Counter.SWAPS)).isGreaterThan(12);

            for (int round : List.of(5, 0, 11, 6, 1, 2, 10, 3, 9, 4, 8, 7)) {
                try (Snapshot snapshot = snapshots.get(round)) {
                    assertHasRound(snapshot.tree("t"), round);
                }
                // Whatever that has freed is used again.
                overwriteAll(tree, 13);
                Fixtures.assertYields(
                        cursors.get(round),
                        contentsOf(round)
                                .descendingMap()
                                .tailMap(key(KEYS - 1), false)
                                .entrySet()
                                .iterator());
            }
            store.checkpoint();
            store.verify();
            assertThat(store.statistics().reservedBytes()).isZero();
            assertThat(store.statistics().usedDataBytes()).isLessThan(2L * KEYS * 120);
        }
    }

    /** Evenly spread keys make all the pages outgrow one size at about the same time. */
    @Test
    void whatTheQueuesPagesOutgrowIsGivenBack() {
        try (PioStore store = stepped(disk, Fixtures.SMALL.withMemoryBudget(32 << 20))) {
            PioTree tree = store.tree("t");
            for (long i = 0; i < 100_000; i++) {
                tree.put(key(i * 7919 % 100_000), value(i, 100));
                Statistics now = store.statistics();
                assertThat(now.reservedBytes()).isLessThan(now.queueBytes() / 4 + (256 << 10));
            }
        }
    }

    @Test
    void aWriterThatOutrunsTheSwapsMakesThemItself() {
        try (PioStore store = stepped(disk, Fixtures.SMALL)) {
            PioTree tree = store.tree("t");
            overwriteAll(tree, 0);
            try (Snapshot snapshot = store.snapshot()) {
                tree.deleteRange(KeyRange.all());
                tree.put(key(0), key(0));

                assertThat(store.statistics().reservedBytes()).isLessThan(BUDGET / 4);
                assertHasRound(snapshot.tree("t"), 0);
            }
        }
    }

    @Test
    void thoseOfNearlyTheSameMomentShareWhatTheyKeep() {
        try (PioStore store = stepped(disk, Fixtures.SMALL)) {
            PioTree tree = store.tree("t");
            overwriteAll(tree, 0);
            List<Snapshot> snapshots = new ArrayList<>();
            for (int i = 0; i < 1000; i++) {
                tree.put(key(-1), key(i));
                snapshots.add(store.snapshot());
            }
            overwriteAll(tree, 1);
            store.checkpoint();

            assertThat(store.statistics().usedDataBytes()).isLessThan(5L * KEYS * 120);
            for (int i = 0; i < snapshots.size(); i++) {
                assertThat(snapshots.get(i).tree("t").get(key(-1))).isEqualTo(key(i));
            }
        }
    }

    @Test
    void oneOutlastsAFailedSyncAndTheRecoveryFromIt() {
        try (PioStore store = stepped(disk, Fixtures.SMALL)) {
            PioTree tree = store.tree("t");
            overwriteAll(tree, 0);
            try (Snapshot snapshot = store.snapshot()) {
                tree.deleteRange(KeyRange.all());
                disk.observe(io -> io.equals(new Io(Io.Type.SYNC, Fixtures.DATA)) ? Fault.EIO : Fault.NONE);
                assertThatThrownBy(() -> overwriteAll(tree, 1)).isInstanceOf(StoreException.class);
                disk.observe(io -> Fault.NONE);
                overwriteAll(tree, 2);

                assertThat(count(store, Counter.MENDS)).isOne();
                assertThat(count(store, Counter.SWAPS)).isPositive();
                assertHasRound(snapshot.tree("t"), 0);
            }
            assertHasRound(tree, 2);
            store.checkpoint();
            store.verify();
            assertThat(store.statistics().reservedBytes()).isZero();
        }
    }

    @Test
    void aFullDiskCanStillBeEmptiedUnderOne() {
        try (PioStore store = stepped(disk, Fixtures.SMALL)) {
            PioTree tree = store.tree("t");
            overwriteAll(tree, 0);
            disk.setCapacity(disk.usedBytes());
            try (Snapshot snapshot = store.snapshot()) {
                assertThatThrownBy(() -> IntStream.range(1, 10).forEach(round -> overwriteAll(tree, round)))
                        .isInstanceOf(DiskFullException.class);
                tree.deleteRange(KeyRange.all());
                assertHasRound(snapshot.tree("t"), 0);
            }
            overwriteAll(tree, 10);
            assertHasRound(tree, 10);
        }
    }

    @Test
    void damageToWhatWasSwappedOutIsReported() {
        byte[] mark = value(-1, 100);
        try (PioStore store = stepped(disk, Fixtures.SMALL)) {
            PioTree tree = store.tree("t");
            IntStream.range(0, 2000).forEach(i -> tree.put(key(i), i == 0 ? mark : value(i, 100)));
            try (Snapshot snapshot = store.snapshot()) {
                tree.deleteRange(KeyRange.all());
                Fixtures.stepUntilIdle(store);
                int at = Bytes.indexOf(disk.contents(Fixtures.DATA), mark);
                disk.overwrite(Fixtures.DATA, at, new byte[] {(byte) ~mark[0]});

                assertThatThrownBy(() -> snapshot.tree("t").get(key(0))).isInstanceOf(CorruptionException.class);
                assertThat(snapshot.tree("t").get(key(1000))).isEqualTo(value(1000, 100));
            }
            store.verify();
        }
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void theQueueIsOffTheHeapAndGoesBackToTheSystemAtAClose(@TempDir Path directory) throws Exception {
        List<String> flags = List.of("-Xms24m", "-Xmx24m", "-XX:+AlwaysPreTouch", "-XX:MaxDirectMemorySize=1m");
        try (ChildJvm child = new ChildJvm(flags, LargeQueue.class, directory)) {
            assertThat(child.finish()).endsWith("given back");
        }
    }

    static final class LargeQueue {
        private LargeQueue() {}

        public static void main(String[] arguments) throws IOException {
            StoreOptions options = Fixtures.SMALL.withMemoryBudget(256 << 20);
            PioStore.open(Path.of(arguments[0]), options).close();
            long idle = residentBytes();
            try (PioStore store = PioStore.open(Path.of(arguments[0]), options)) {
                PioTree tree = store.tree("t");
                IntStream.range(0, 100_000).forEach(i -> tree.put(key(i * 7919L % 100_000), value(i, 1000)));
                assertThat(store.statistics().flushes()).isZero();
                assertThat(residentBytes() - idle)
                        .isBetween(100_000_000L, store.statistics().memoryBytes() + (16 << 20));
                // Or the close would fill the cache.
                tree.deleteRange(KeyRange.from(key(10)));
            }
            assertThat(residentBytes() - idle).isLessThan(24 << 20);
            System.out.println("given back");
        }

        private static long residentBytes() throws IOException {
            try (Stream<String> lines = Files.lines(Path.of("/proc/self/status"))) {
                String line = lines.filter(each -> each.startsWith("RssAnon:"))
                        .findFirst()
                        .orElseThrow();
                return 1024 * Long.parseLong(line.replaceAll("\\D", ""));
            }
        }
    }

    private static void overwriteAll(PioTree tree, int round) {
        for (long i = 0; i < KEYS; i++) {
            long number = i * 7919 % KEYS;
            tree.put(key(number), value(round * (long) KEYS + number, 100));
        }
    }

    private static NavigableMap<byte[], byte[]> contentsOf(int round) {
        NavigableMap<byte[], byte[]> contents = Fixtures.emptyMap();
        IntStream.range(0, KEYS).forEach(i -> contents.put(key(i), value(round * (long) KEYS + i, 100)));
        return contents;
    }

    private static void assertHasRound(TreeView tree, int round) {
        NavigableMap<byte[], byte[]> expected = contentsOf(round);
        Fixtures.assertHolds(tree, expected);
        assertThat(tree.getAll(List.copyOf(expected.keySet()))).containsExactlyElementsOf(expected.values());
    }
}
