package io.piotree;

import static io.piotree.Fixtures.key;
import static io.piotree.Fixtures.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.sun.jna.Platform;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** A budget needs no heap to match, and a store needs no more to recover than the budget that it is opened with. */
@Timeout(300)
class SmallMemoryTest {
    private static final List<String> SMALL_HEAP = List.of("-Xmx16m", "-XX:MaxDirectMemorySize=4m");
    private static final int ENTRIES = 48_000;
    private static final int VALUE = 1000;
    private static final StoreOptions LARGE =
            StoreOptions.defaults().withMemoryBudget(4L << 30).withDurability(Durability.BUFFERED);

    @TempDir
    Path directory;

    @Test
    void aBudgetFarAboveTheHeapFillsAndGoesBackToTheSystem() throws Exception {
        assumeTrue(Platform.isLinux());
        assertThat(run(List.of("-Xmx32m"), Filler.class)).isEqualTo("done");
    }

    @Test
    void aStoreThatWasKilledWithOneHugeBatchInItsLogOpensInLittleMemory(@TempDir Path scratch) throws Exception {
        assumeTrue(Platform.isLinux());
        run(List.of(), Crasher.class);
        Map<String, String> before = RealFiles.fingerprint(directory);
        List<String> flags = new ArrayList<>(SMALL_HEAP);
        flags.add("-Djava.io.tmpdir=" + scratch);
        assertThat(run(flags, Opener.class, true)).isEqualTo("within");
        assertThat(scratch).isEmptyDirectory();

        flags.add("-Djava.io.tmpdir=" + scratch.resolve("absent"));
        flags.add("-Djna.tmpdir=" + scratch);
        assertThat(run(flags, Opener.class, true))
                .contains("holds its log in memory")
                .endsWith("beyond");
        assertThat(RealFiles.fingerprint(directory)).isEqualTo(before);
        assertThat(run(SMALL_HEAP, Opener.class, false)).isEqualTo("within");
    }

    @Test
    void keysWithLongPrefixesAreQueuedAndMergedInLittleHeap() throws Exception {
        assumeTrue(Platform.isLinux());
        assertThat(run(List.of("-Xmx48m"), LongKeys.class)).isEqualTo("done");
    }

    @Test
    void aKeyThatIsMergedWithoutEndAndNeverReadNeedsLittleHeap() throws Exception {
        assumeTrue(Platform.isLinux());
        assertThat(run(List.of("-Xmx32m"), HotKey.class)).isEqualTo("done");
    }

    private String run(List<String> flags, Class<?> main, Object... more) throws Exception {
        Object[] arguments =
                Stream.concat(Stream.of(directory), Stream.of(more)).toArray();
        try (ChildJvm child = new ChildJvm(flags, main, arguments)) {
            return child.finish();
        }
    }

    private static void check(PioTree tree, int entries) {
        Fixtures.assertYields(
                tree.scan(KeyRange.all()),
                LongStream.range(0, entries)
                        .mapToObj(i -> Map.entry(key(i), value(i, VALUE)))
                        .iterator());
    }

    static final class HotKey {
        public static void main(String[] args) {
            try (PioStore store = PioStore.open(Path.of(args[0]), LARGE)) {
                PioTree tree = store.tree(
                        "t",
                        TreeOptions.defaults()
                                .withMerger((value, operand) -> key(value == null ? 1 : Fixtures.number(value) + 1)));
                IntStream.range(0, ENTRIES).forEach(i -> tree.merge(key(1), value(i, VALUE)));
                assertThat(tree.get(key(1))).isEqualTo(key(ENTRIES));
            }
            System.out.println("done");
        }
    }

    static final class Filler {
        public static void main(String[] args) throws IOException {
            int entries = 7 * ENTRIES;
            long open;
            try (PioStore store = PioStore.open(Path.of(args[0]), LARGE)) {
                PioTree tree = store.tree("t");
                LongStream.range(0, entries).forEach(i -> tree.put(key(i), value(i, VALUE)));
                assertThat(store.statistics().queueBytes()).isGreaterThan(300 << 20);
                store.checkpoint();
                check(tree, entries);
                assertThat(store.statistics().reads()).isZero();
                open = RealFiles.residentBytes();
            }
            assertThat(open - RealFiles.residentBytes()).isGreaterThan((long) entries * VALUE);
            System.out.print("done");
        }
    }

    static final class Crasher {
        public static void main(String[] args) {
            PioStore store = PioStore.open(Path.of(args[0]), LARGE);
            WriteBatch batch = new WriteBatch();
            for (long i = 0; i < ENTRIES; i++) {
                long scattered = i * 7919 % ENTRIES;
                batch.put(store.tree("t"), key(scattered), value(scattered, VALUE));
            }
            store.write(batch);
            assertThat(store.statistics().logBytes()).isGreaterThan(ENTRIES * VALUE);
            Runtime.getRuntime().halt(0);
        }
    }

    static final class Opener {
        public static void main(String[] args) {
            boolean readOnly = Boolean.parseBoolean(args[1]);
            StoreOptions options = LARGE.withMemoryBudget(8 << 20).withReadOnly(readOnly);
            try (PioStore store = PioStore.open(Path.of(args[0]), options)) {
                boolean within = store.statistics().memoryBytes() <= 8 << 20;
                check(store.tree("t"), ENTRIES);
                store.verify();
                assertThat(
                                catchThrowable(() -> store.tree("t").delete(key(0)))
                                        instanceof UnsupportedOperationException)
                        .isEqualTo(readOnly);
                System.out.print(within ? "within" : "beyond");
            }
        }
    }

    static final class LongKeys {
        public static void main(String[] args) {
            try (PioStore store = PioStore.open(Path.of(args[0]), LARGE)) {
                IntStream.range(0, 1500).forEach(i -> store.tree("queued").put(keyAfter(60_000, i), key(i)));
                PioTree tree = store.tree("merged");
                try (BulkLoader loader = tree.bulkLoader()) {
                    IntStream.range(0, 30_000).forEach(i -> loader.add(keyAfter(4096, i), value(i, 8)));
                    loader.commit();
                }
                IntStream.range(0, 300).forEach(i -> tree.delete(keyAfter(4096, 100 * i)));
                store.checkpoint();
                store.verify();
            }
            System.out.println("done");
        }

        private static byte[] keyAfter(int prefix, int number) {
            return ByteBuffer.allocate(prefix + Integer.BYTES)
                    .putInt(prefix, number)
                    .array();
        }
    }
}
