package io.piotree.baselines;

import static io.piotree.baselines.Fixtures.key;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.piotree.IoBackend;
import io.piotree.baselines.index.Index;
import java.io.IOException;
import java.nio.file.Path;
import java.util.stream.LongStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What {@link Index} and {@link IndexStore} promise, on each of the five. */
class IndexContractTest {
    private static final IndexOptions OPTIONS = IndexOptions.of(1 << 20, IoBackend.AUTO);

    @TempDir
    Path directory;

    @Property(tries = 8, seed = "2011", shrinking = ShrinkingMode.OFF)
    void indexesThatShareAStoreEachAgreeWithASortedMap(
            @ForAll long seed, @ForAll @IntRange(min = 1, max = 4) int tuning, @ForAll @IntRange(max = 1500) int loaded)
            throws IOException {
        int maxEntryBytes = OPTIONS.withNodeSize(512).maxEntryBytes();
        for (IndexKind kind : IndexKind.values()) {
            Fixtures.inDirectory(path -> {
                try (IndexStore store = Fixtures.tiny(kind, path, tuning)) {
                    History first = new History(store.index("first"), seed, maxEntryBytes);
                    History second = new History(store.index("second"), ~seed, maxEntryBytes);
                    first.load(loaded);
                    for (int deletesInTen : new int[] {1, 10, 5}) {
                        for (int i = 0; i < 500; i++) {
                            first.step(deletesInTen);
                            second.step(deletesInTen);
                        }
                        first.checkAll();
                        store.flush();
                        second.checkAll();
                    }
                } catch (AssertionError e) {
                    throw new AssertionError(kind.title() + " is wrong", e);
                }
            });
        }
    }

    @ParameterizedTest
    @EnumSource
    void eachUsesMostOfItsBudgetAndNoMore(IndexKind kind) {
        try (IndexStore store = kind.open(directory, OPTIONS)) {
            Index index = store.index("a");
            Fixtures.loadEven(index, 200_000);
            for (long i = 0; i < 3000; i++) {
                index.put(Fixtures.key(i * 7919 % 400_000), Fixtures.key(i));
                index.get(Fixtures.key(i * 104_729 % 400_000));
            }
            long budget = OPTIONS.memoryBudget();
            assertThat(store.memoryBytes()).isBetween(budget * 3 / 4, budget);
        }
    }

    @ParameterizedTest
    @EnumSource
    void theLargestNodesHoldTheLargestEntries(IndexKind kind) {
        IndexOptions options = OPTIONS.withNodeSize(32 << 10);
        try (IndexStore store = kind.open(directory, options)) {
            History history = new History(store.index("a"), 1, kind == IndexKind.PIO ? 2048 : options.maxEntryBytes());
            history.load(500);
            for (int i = 0; i < 500; i++) {
                history.step(2);
            }
            history.checkAll();
        }
    }

    @ParameterizedTest
    @EnumSource
    void aLoadTakesEffectOnlyIfItCommits(IndexKind kind) {
        try (IndexStore store = kind.open(directory, OPTIONS)) {
            Index index = store.index("a");
            try (Index.Loader dropped = index.loader()) {
                LongStream.range(0, 5000).forEach(i -> dropped.add(key(i), key(i)));
                assertThatThrownBy(() -> dropped.add(key(4999), key(0)))
                        .isInstanceOf(IllegalArgumentException.class)
                        .hasMessageContaining("ascending");
            }
            assertThat(Fixtures.numbers(index, false)).isEmpty();

            Fixtures.loadEven(index, 3);
            assertThat(Fixtures.numbers(store.index("a"), true)).containsExactly(4L, 2L, 0L);
            assertThatThrownBy(index::loader).isInstanceOf(IllegalStateException.class);
        }
    }

    @ParameterizedTest
    @EnumSource
    void aFlushWritesWhatWaitsInMemoryOnTheBackendThatWasAskedFor(IndexKind kind) {
        try (IndexStore store = kind.open(directory, IndexOptions.of(1 << 20, IoBackend.PORTABLE))) {
            Index index = store.index("a");
            store.flush();
            IoCounts before = store.io();
            index.put(key(1), key(2));
            assertThat(store.io().since(before).writes()).isZero();
            store.flush();
            assertThat(store.io().since(before).writes()).isPositive();
            assertThat(store.io().since(before).logBytes() > 0).isEqualTo(kind == IndexKind.PIO);
            assertThat(store.backend()).isEqualTo(IoBackend.PORTABLE);
        }
    }

    @ParameterizedTest
    @EnumSource
    void aClosedStoreAndAUsedDirectoryAreRefused(IndexKind kind) {
        IndexStore store = kind.open(directory, OPTIONS);
        Index index = store.index("a");
        store.close();
        assertThatThrownBy(() -> index.put(key(1), key(1))).isInstanceOf(IllegalStateException.class);
        assertThatThrownBy(() -> kind.open(directory, OPTIONS))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining(directory.toString());
    }

    @ParameterizedTest
    @EnumSource(names = "PIO", mode = EnumSource.Mode.EXCLUDE)
    void anEntryOverTheLimitIsRefusedByName(IndexKind kind) {
        try (IndexStore store = kind.open(directory, OPTIONS)) {
            Index index = store.index("a");
            assertThatThrownBy(() -> index.put(new byte[900], new byte[93]))
                    .isInstanceOf(IllegalArgumentException.class)
                    .hasMessageContainingAll("993 bytes", "992 bytes");
            index.delete(new byte[5000]);
            assertThat(index.get(new byte[900])).isNull();
        }
    }

    @Test
    void optionsOutOfRangeAreRefusedByName() {
        assertThatThrownBy(() -> OPTIONS.withNodeSize(3000)).hasMessageContaining("power of two");
        assertThatThrownBy(() -> OPTIONS.withK(1)).hasMessageContaining("k must be from 2");
        assertThatThrownBy(() -> OPTIONS.withC(0)).hasMessageContaining("C must be from 1");
        assertThatThrownBy(() -> IndexOptions.of(1000, IoBackend.AUTO)).hasMessageContaining("memory budget");
    }
}
