package io.piotree;

import static io.piotree.Fixtures.key;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.piotree.sim.SimulatedDisk;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentNavigableMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CornersTest {
    private final SimulatedDisk disk = new SimulatedDisk();

    @Test
    void aRenameSwapsATreeInUnderItsReadersAndItsTransactions() {
        try (PioStore store = Fixtures.stepped(disk, Fixtures.SMALL)) {
            PioTree live = Fixtures.load(store.tree("live"), 5000, 100);
            live.put(key(5000), Fixtures.value(1, 100_000));
            assertThat(live.get(key(7))).hasSize(100);
            PioTree rebuilt = store.tree("rebuilt", TreeOptions.defaults().withMerger(Merger.APPEND));
            rebuilt.merge(key(1), key(2));
            try (Snapshot before = store.snapshot();
                    Transaction stale = store.begin()) {
                stale.put(live, key(9), stale.get(live, key(1)));
                store.renameTree("rebuilt", "live");
                assertThat(before.tree("live").get(key(1))).hasSize(100);
                assertThatThrownBy(stale::commit).isInstanceOf(ConflictException.class);
            }
            assertThat(store.treeNames()).containsExactly("live");
            assertThat(Fixtures.contents(live).values()).containsExactly(key(2));
            assertThat(live.get(key(7))).isNull();
            assertThat(live.options().merger()).contains(Merger.APPEND);
            assertThatThrownBy(() -> rebuilt.get(key(1))).hasMessageContaining("dropped");
            assertThatThrownBy(() -> store.renameTree("rebuilt", "live")).isInstanceOf(IllegalArgumentException.class);
            store.renameTree("live", "live");
            Fixtures.stepUntilIdle(store);
            assertThat(store.statistics().usedDataBytes()).isLessThan(64 << 10);
            store.verify();
        }
    }

    @Test
    void neitherAMistypedNameNorAMissingVolumeNeedGiveAnEmptyOne(@TempDir Path parent) {
        StoreOptions existing = Fixtures.SMALL.withCreateIfMissing(false);
        for (Path directory : List.of(parent, parent.resolve("absent"))) {
            assertThatThrownBy(() -> PioStore.open(directory, existing))
                    .isInstanceOf(StoreException.class)
                    .hasMessageContaining("holds no piotree store");
        }
        assertThat(parent).isEmptyDirectory();
        try (PioStore store = PioStore.open(parent, Fixtures.SMALL)) {
            store.tree("users").put(key(1), key(2));
        }
        try (PioStore store = PioStore.open(parent, existing)) {
            assertThat(store.findTree("user")).isEmpty();
            assertThat(store.findTree("users").orElseThrow().get(key(1))).isEqualTo(key(2));
            assertThat(store.treeNames()).containsExactly("users");
        }
    }

    @Test
    void aKeyOverTheLimitIsAbsentToEveryGet() {
        byte[] longest = new byte[64 << 10];
        byte[] over = new byte[200_000];
        try (PioStore store = Fixtures.stepped(disk, Fixtures.SMALL)) {
            PioTree tree = store.tree("t");
            tree.put(longest, key(1));
            for (int round = 0; round < 2; round++) {
                try (Transaction transaction = store.begin()) {
                    assertThat(Stream.of(tree.get(over), tree.getAsync(over).join(), transaction.get(tree, over)))
                            .containsOnlyNulls();
                    assertThat(List.of(
                                    tree.getAll(List.of(over, longest)),
                                    transaction.getAll(tree, List.of(over, longest))))
                            .allSatisfy(values -> assertThat(values).containsExactly(null, key(1)));
                    transaction.put(tree, key(1), key(1));
                    transaction.commit();
                }
                store.checkpoint();
            }
        }
    }

    @Test
    void typedMapsShowASnapshotAndATransaction() {
        try (PioStore store = Fixtures.stepped(disk, Fixtures.SMALL)) {
            PioTree tree = store.tree("t");
            ConcurrentNavigableMap<String, Long> live = tree.asMap(Codecs.STRING, Codecs.LONG);
            live.putAll(Map.of("a", 1L, "b", 2L, "c", 3L));
            try (Snapshot snapshot = store.snapshot();
                    Transaction transaction = store.begin()) {
                ConcurrentNavigableMap<String, Long> own = transaction.asMap(tree, Codecs.STRING, Codecs.LONG);
                own.merge("a", 10L, Long::sum);
                own.tailMap("b").clear();
                assertThat(own.putIfAbsent("c", 7L)).isNull();
                assertThat(own.descendingMap()).containsExactly(Map.entry("c", 7L), Map.entry("a", 11L));
                assertThat(live).hasSize(3);
                transaction.commit();
                assertThat(live).isEqualTo(Map.of("a", 11L, "c", 7L));

                ConcurrentNavigableMap<String, Long> old = snapshot.tree("t").asMap(Codecs.STRING, Codecs.LONG);
                assertThat(old).isEqualTo(Map.of("a", 1L, "b", 2L, "c", 3L));
                assertThat(List.<Runnable>of(
                                old::clear, old::pollFirstEntry, () -> old.put("a", 1L), () -> old.remove("a")))
                        .allSatisfy(write ->
                                assertThatThrownBy(write::run).isInstanceOf(UnsupportedOperationException.class));
            }
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {3, 3000})
    void aTransactionsRangesDeleteWhatOthersWroteThereUpToItsCommit(int ranges) {
        try (PioStore store = Fixtures.stepped(disk, Fixtures.SMALL);
                Transaction transaction = store.begin()) {
            PioTree tree = store.tree("t");
            for (long i = 0; i < ranges; i++) {
                transaction.put(tree, key(10 * i), key(1));
                transaction.deleteRange(tree, KeyRange.between(key(10 * i), key(10 * i + 9)));
                transaction.put(tree, key(10 * i + 1), key(2));
            }
            Fixtures.load(tree, 10 * ranges, 20);
            transaction.commit();
            assertThat(Fixtures.contents(tree).keySet())
                    .hasSize(2 * ranges)
                    .allMatch(key -> Fixtures.number(key) % 10 == 1 || Fixtures.number(key) % 10 == 9);
            assertThat(store.statistics().rangeDeletes()).isEqualTo(ranges);
            store.verify();
        }
    }

    @Test
    void aTransactionThatFoundANameEmptyConflictsWithARenameToIt() {
        try (PioStore store = Fixtures.stepped(disk, Fixtures.SMALL);
                Transaction transaction = store.begin()) {
            store.tree("a").put(key(1), key(1));
            store.renameTree("a", "b");
            assertThat(transaction.get(store.tree("b"), key(1))).isNull();
            transaction.put(store.tree("b"), key(1), key(2));
            assertThatThrownBy(transaction::commit).isInstanceOf(ConflictException.class);
        }
    }
}
