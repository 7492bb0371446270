package io.piotree;

import static io.piotree.Fixtures.count;
import static io.piotree.Fixtures.key;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.piotree.storage.Counter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Limits, misuse, and directories that cannot be used: each gets a clear error, and changes nothing. */
class ApiTest {
    private static final byte[] EMPTY = {};

    @TempDir
    Path directory;

    @Test
    void keysUpToTheLimitWorkAndALongerOneNamesIt() throws IOException {
        try (PioStore store = PioStore.open(directory)) {
            PioTree tree = store.tree("t");
            for (int length : new int[] {0, 65_535, 65_536}) {
                tree.put(new byte[length], key(length));
            }
            store.checkpoint();
            Map<String, String> before = RealFiles.fingerprint(directory);
            byte[] tooLong = new byte[65_537];
            for (Runnable call : List.<Runnable>of(
                    () -> tree.put(tooLong, EMPTY),
                    () -> tree.delete(tooLong),
                    () -> tree.putIfAbsent(tooLong, EMPTY),
                    () -> tree.compareAndSet(tooLong, null, null),
                    () -> tree.merge(tooLong, EMPTY),
                    () -> new WriteBatch().put(tree, tooLong, EMPTY))) {
                assertThatThrownBy(call::run)
                        .isInstanceOf(IllegalArgumentException.class)
                        .hasMessage("a key of 65537 bytes is over the limit of 65536 bytes (64 KiB)");
            }
            assertThat(RealFiles.fingerprint(directory)).isEqualTo(before);
            assertThat(tree.getAll(List.of(new byte[65_536], EMPTY, new byte[65_535])))
                    .containsExactly(key(65_536), key(0), key(65_535));
        }
    }

    @Test
    void valuesUpToTheLimitWorkInAnyBudgetAndALongerOneNamesIt() {
        int limit = 256 << 20;
        try (PioStore store = PioStore.open(directory, Fixtures.SMALL)) {
            PioTree tree = store.tree("t");
            for (int length : new int[] {limit - 1, limit}) {
                tree.put(EMPTY, Fixtures.value(length, length));
                store.checkpoint();
                Fixtures.assertValue(tree.get(EMPTY), Fixtures.value(length, length), EMPTY);
            }
            assertThatThrownBy(() -> tree.put(key(1), new byte[limit + 1]))
                    .isInstanceOf(IllegalArgumentException.class)
                    .hasMessageContaining("over the limit of 268435456 bytes (256 MiB)");
            tree.delete(EMPTY);
            store.checkpoint();
            assertThat(store.statistics().dataFileBytes()).isLessThan(1 << 20);
        }
    }

    @Test
    void batchesUpToTheLimitGoThroughTheLogAndALargerOneGoesPastIt() {
        try (PioStore store = PioStore.open(directory, Fixtures.SMALL)) {
            PioTree tree = store.tree("t");
            long limit = store.maxBatchBytes();
            assertThat(limit).isEqualTo(256 << 10);
            store.write(batchOf(tree, limit - 1, 1));
            store.write(batchOf(tree, limit, 2));
            assertThat(tree.get(key(0))).startsWith(Fixtures.value(2, 8));
            assertThat(count(store, Counter.LARGE_FLUSHES)).isZero();
            store.write(batchOf(tree, limit + 1, 3));
            assertThat(tree.get(key(0))).startsWith(Fixtures.value(3, 8));
            assertThat(count(store, Counter.LARGE_FLUSHES)).isOne();
        }
    }

    @Test
    void treeNamesAreAnyTextWithinTheLimit() {
        List<String> names = List.of("../x", "a".repeat(255), "naïve\n\0", "木");
        try (PioStore store = PioStore.open(directory)) {
            names.forEach(name -> store.tree(name).put(EMPTY, name.getBytes(UTF_8)));
            assertThatThrownBy(() -> store.tree("a".repeat(256))).hasMessageContaining("limit of 255 bytes");
            assertThatThrownBy(() -> store.tree("")).isInstanceOf(IllegalArgumentException.class);
            assertThatThrownBy(() -> store.tree("\ud800")).hasMessageContaining("well-formed Unicode");
        }
        try (PioStore store = PioStore.open(directory)) {
            assertThat(store.treeNames()).isEqualTo(names);
            names.forEach(name -> assertThat(store.tree(name).get(EMPTY)).isEqualTo(name.getBytes(UTF_8)));
        }
    }

    @Test
    void aForeignDirectoryIsRefusedAndLeftAlone() throws IOException {
        Path file = Files.writeString(directory.resolve("notes.txt"), "mine");
        Map<String, String> before = RealFiles.fingerprint(directory);
        assertThatThrownBy(() -> PioStore.open(directory))
                .isInstanceOf(StoreException.class)
                .hasMessageContaining("is not a piotree store: it holds other files, such as notes.txt");
        assertThatThrownBy(() -> PioStore.open(file)).hasMessage(file + " is not a directory");
        assertThatThrownBy(() -> PioStore.open(file.resolve("below"))).hasMessage(file + " is not a directory");
        assertThat(RealFiles.fingerprint(directory)).isEqualTo(before);
    }

    @Test
    void aSecondOpenIsRefusedByAnyPathAndChangesNothing(@TempDir Path elsewhere) throws IOException {
        try (PioStore store = PioStore.open(directory)) {
            Map<String, String> before = RealFiles.fingerprint(directory);
            for (Path path : List.of(directory, Files.createSymbolicLink(elsewhere.resolve("link"), directory))) {
                assertThatThrownBy(() -> PioStore.open(path))
                        .isInstanceOf(StoreLockedException.class)
                        .hasMessage(path + " is locked: it is already open in this process");
            }
            assertThat(RealFiles.fingerprint(directory)).isEqualTo(before);
            store.verify();
        }
    }

    @Test
    void missingParentDirectoriesAreMade() {
        PioStore.open(directory.resolve("a/b")).close();
        assertThat(directory.resolve("a/b").resolve(Fixtures.DATA)).exists();
    }

    @Test
    void optionsOutsideTheirRangesAreRefusedBeforeAnythingIsMade() {
        StoreOptions defaults = StoreOptions.defaults();
        assertThatThrownBy(() -> defaults.withMemoryBudget(1000)).hasMessageContaining("must be from 1048576");
        assertThatThrownBy(() -> defaults.withPioMax(0)).hasMessage("PioMax must be from 1 to 256, not 0");
        assertThatThrownBy(() -> PioStore.open(directory.resolve("new"), defaults.withOpqSize(64 << 20)))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining("does not fit in a memory budget");
        assertThat(directory).isEmptyDirectory();
    }

    @Test
    void everythingThrowsOnceTheStoreIsClosed() {
        PioStore store = PioStore.open(directory);
        PioTree tree = store.tree("t");
        tree.put(key(1), key(1));
        Cursor cursor = tree.scan(KeyRange.all());
        assertThat(cursor.next()).isTrue();
        Snapshot snapshot = store.snapshot();
        TreeView view = snapshot.tree("t");
        BulkLoader loader = store.tree("empty").bulkLoader();
        store.close();
        store.close();

        for (Runnable call : List.<Runnable>of(
                () -> tree.get(EMPTY),
                () -> tree.getAll(List.of()),
                () -> tree.put(EMPTY, new byte[10_000]),
                () -> tree.delete(EMPTY),
                () -> tree.scan(KeyRange.all()),
                () -> store.tree("t"),
                () -> store.write(new WriteBatch()),
                () -> snapshot.tree("t"),
                () -> view.get(EMPTY),
                () -> loader.add(EMPTY, EMPTY),
                loader::commit,
                () -> tree.getAsync(EMPTY).join(),
                () -> tree.putIfAbsent(EMPTY, EMPTY),
                () -> tree.deleteRange(KeyRange.all()),
                () -> tree.approximateCount(KeyRange.all()),
                () -> cursor.seek(EMPTY),
                () -> store.dropTree("t"),
                () -> store.backup(directory.resolve("copy")),
                tree::first,
                store::begin,
                store::compact,
                tree::bulkLoader,
                cursor::next,
                cursor::value,
                store::snapshot,
                store::sync,
                store::checkpoint,
                store::verify,
                store::statistics,
                store::treeNames)) {
            assertThatThrownBy(call::run)
                    .isInstanceOf(IllegalStateException.class)
                    .hasMessageEndingWith("is closed");
        }
        cursor.close();
        snapshot.close();
    }

    @Test
    void aCursorOrSnapshotThatIsMisusedSaysHow() {
        try (PioStore store = PioStore.open(directory)) {
            store.tree("t").put(key(1), key(2));
            Snapshot snapshot = store.snapshot();
            TreeView view = snapshot.tree("t");
            assertThat(snapshot.tree("never made").get(key(1))).isNull();
            Cursor cursor = view.scan(KeyRange.all());
            snapshot.close();

            assertThatThrownBy(() -> view.get(key(1))).hasMessage("the snapshot is closed");
            assertThatThrownBy(cursor::key).hasMessageContaining("next() must return true first");
            assertThat(cursor.next()).isTrue();
            assertThat(cursor.value()).isEqualTo(key(2));
            assertThat(cursor.next()).isFalse();
            assertThat(cursor.next()).isFalse();
            assertThatThrownBy(cursor::value).isInstanceOf(IllegalStateException.class);
            cursor.close();
            assertThatThrownBy(cursor::next).hasMessage("the cursor is closed");
            assertThat(store.treeNames()).containsExactly("t");
        }
    }

    @Test
    void aBatchBelongsToOneStore(@TempDir Path other) {
        try (PioStore store = PioStore.open(directory);
                PioStore another = PioStore.open(other)) {
            WriteBatch batch = new WriteBatch().put(store.tree("t"), EMPTY, EMPTY);
            assertThatThrownBy(() -> batch.delete(another.tree("t"), EMPTY)).hasMessageContaining("another store");
            assertThatThrownBy(() -> another.write(batch)).hasMessageContaining("another store");
            assertThatThrownBy(() -> batch.put(store.tree("t"), EMPTY, null)).isInstanceOf(NullPointerException.class);
        }
    }

    @Test
    void aBulkLoadTakesEffectOnlyWhenItIsCommitted() {
        try (PioStore store = PioStore.open(directory, Fixtures.SMALL)) {
            PioTree tree = store.tree("t");
            long used = store.statistics().usedDataBytes();
            try (BulkLoader abandoned = tree.bulkLoader()) {
                IntStream.range(0, 20_000).forEach(i -> abandoned.add(key(i), key(i)));
                assertThatThrownBy(() -> abandoned.add(key(19_999), EMPTY))
                        .hasMessage("a bulk load needs ascending keys, and key 20001 is not above the one before it");
                assertThat(tree.get(key(0))).isNull();
            }
            assertThat(store.statistics().usedDataBytes()).isEqualTo(used);

            BulkLoader overtaken = tree.bulkLoader();
            overtaken.add(key(1), key(1));
            tree.put(key(1), key(-1));
            tree.put(key(2), key(2));
            overtaken.commit();
            assertThat(Fixtures.contents(tree).values()).containsExactly(key(1), key(2));
            store.verify();
        }
    }

    private static WriteBatch batchOf(PioTree tree, long bytes, int seed) {
        WriteBatch batch = new WriteBatch();
        for (int i = 0; batch.sizeInBytes() < bytes; i++) {
            long left = bytes - batch.sizeInBytes() - 18;
            batch.put(tree, key(i), Fixtures.value(seed, left > 2000 ? 1000 : (int) left));
        }
        return batch;
    }
}
