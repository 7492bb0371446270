package io.piotree;

import static io.piotree.Fixtures.key;
import static io.piotree.Fixtures.stepped;
import static org.assertj.core.api.Assertions.assertThat;

import io.piotree.sim.SimulatedDisk;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(300)
class CompressedStoreTest {
    private static final int BYTES = 12_000_000;
    private static final StoreOptions OPTIONS = Fixtures.SMALL.withMemoryBudget(8 << 20);

    @ParameterizedTest
    @ValueSource(ints = {300, 3000, 4096, 40_000, 1_000_000})
    void textTakesUnderHalfItsSizeByDefaultAndEitherSettingReadsBoth(int length) {
        long[] used = new long[2];
        for (int off = 0; off < 2; off++) {
            SimulatedDisk disk = new SimulatedDisk();
            try (PioStore store = stepped(disk, off == 0 ? OPTIONS : OPTIONS.withCompression(false))) {
                fill(store.tree("t"), length);
                store.compact();
                used[off] = store.statistics().usedDataBytes();
            }
            try (PioStore store = stepped(disk, OPTIONS.withCompression(off == 1))) {
                check(store, length);
            }
        }
        assertThat(used[0]).isLessThan(BYTES / 2);
        assertThat(used[1]).isGreaterThan(BYTES);
    }

    @Test
    void aLookupIsStillOneReadOfLessThanABlock() {
        SimulatedDisk disk = new SimulatedDisk();
        try (PioStore store = stepped(disk, OPTIONS)) {
            fill(store.tree("t"), 300);
            store.compact();
        }
        try (PioStore store = stepped(disk, Fixtures.SMALL)) {
            new SplittableRandom(1)
                    .ints(2000, 0, BYTES / 300)
                    .forEach(i -> store.tree("t").get(key(i)));
            assertThat(store.statistics().reads()).isBetween(1500L, 2020L);
            assertThat(store.statistics().bytesRead() / store.statistics().reads())
                    .isLessThan(3000);
        }
    }

    @Test
    void itIsReadAndWrittenWhereTheNativeLibraryCannotLoad(@TempDir Path directory) throws Exception {
        try (PioStore store = PioStore.open(directory, OPTIONS)) {
            fill(store.tree("t"), 3000);
            store.tree("large").put(key(1), Fixtures.text(1, 500_000));
        }
        List<String> noLibrary = List.of("-DZstdNativePath=" + directory.resolve("absent"));
        try (ChildJvm child = new ChildJvm(noLibrary, WithoutTheLibrary.class, directory)) {
            assertThat(child.finish()).contains("read with no library");
        }
        try (PioStore store = PioStore.open(directory, OPTIONS)) {
            assertThat(store.tree("large").get(key(2))).isEqualTo(Fixtures.text(2, 500_000));
            check(store, 3000);
        }
    }

    static final class WithoutTheLibrary {
        private WithoutTheLibrary() {}

        public static void main(String[] arguments) {
            try (PioStore store = PioStore.open(Path.of(arguments[0]), OPTIONS)) {
                check(store, 3000);
                assertThat(store.tree("large").get(key(1))).isEqualTo(Fixtures.text(1, 500_000));
                store.tree("large").put(key(2), Fixtures.text(2, 500_000));
            }
            System.out.println(com.github.luben.zstd.util.Native.isLoaded() ? "it loaded" : "read with no library");
        }
    }

    private static void fill(PioTree tree, int length) {
        int count = BYTES / length;
        IntStream.range(0, count)
                .map(i -> (int) (i * 7919L % count))
                .forEach(i -> tree.put(key(i), Fixtures.text(i, length)));
    }

    private static void check(PioStore store, int length) {
        Fixtures.assertYields(
                store.tree("t").scan(KeyRange.all()),
                IntStream.range(0, BYTES / length)
                        .mapToObj(i -> Map.entry(key(i), Fixtures.text(i, length)))
                        .iterator());
        store.verify();
    }
}
