package io.piotree;

import static io.piotree.Fixtures.key;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.piotree.storage.Counter;
import io.piotree.storage.DataHeader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A read-only open changes no byte. CrashTest also opens its crash states so. */
@Timeout(300)
class ReadOnlyTest {
    private static final StoreOptions READ_ONLY = StoreOptions.defaults().withReadOnly(true);

    @TempDir
    Path directory;

    @ParameterizedTest
    @EnumSource
    void aStoreThatHasYetToRecoverIsReadWithNoByteChanged(IoBackend backend) throws IOException {
        assumeTrue(RealFiles.isAvailable(backend));
        GoldenStore golden = GoldenStore.read(DataHeader.FORMAT_VERSION);
        golden.copyTo(directory);
        Map<String, String> before = RealFiles.fingerprint(directory);
        try (PioStore store = PioStore.open(directory, READ_ONLY.withBackend(backend))) {
            assertThat(GoldenStore.listingOf(store)).isEqualTo(golden.listing());
            assertThat(Fixtures.count(store, Counter.IMAGES_UNDONE)).isPositive();
            store.verify();
            store.sync();
        }
        assertThat(RealFiles.fingerprint(directory)).isEqualTo(before);
    }

    @Test
    void everyWriteIsRefusedAndABackupIsNot(@TempDir Path elsewhere) {
        try (PioStore store = PioStore.open(directory)) {
            store.tree("t").put(key(1), key(2));
        }
        try (PioStore store = PioStore.open(directory, READ_ONLY);
                Transaction transaction = store.begin()) {
            PioTree tree = store.tree("t");
            transaction.delete(tree, key(1));
            for (Runnable write : List.<Runnable>of(
                    () -> tree.put(key(1), new byte[9000]),
                    () -> tree.delete(key(1)),
                    () -> tree.putIfAbsent(key(1), key(1)),
                    () -> tree.deleteRange(KeyRange.from(key(9))),
                    () -> store.dropTree("t"),
                    () -> store.write(new WriteBatch().delete(tree, key(1))),
                    transaction::commit,
                    tree::bulkLoader,
                    store::checkpoint,
                    store::compact)) {
                assertThatThrownBy(write::run)
                        .isInstanceOf(UnsupportedOperationException.class)
                        .hasMessageEndingWith("is open read-only");
            }
            assertThatThrownBy(() -> store.tree("absent"))
                    .isInstanceOf(IllegalArgumentException.class)
                    .hasMessageContaining("has no tree \"absent\"");
            store.backup(elsewhere);
        }
        try (PioStore copy = PioStore.open(elsewhere, READ_ONLY)) {
            assertThat(copy.tree("t").get(key(1))).isEqualTo(key(2));
        }
    }

    @Test
    void itMakesNoStore() {
        assertThatThrownBy(() -> PioStore.open(directory.resolve("typo"), READ_ONLY))
                .hasMessageEndingWith("typo does not exist");
        assertThatThrownBy(() -> PioStore.open(directory, READ_ONLY)).hasMessageContaining("holds no piotree store");
        assertThat(directory).isEmptyDirectory();
    }

    @Test
    void readersShareTheStoreWithEachOtherAndNeverWithAWriter() throws Exception {
        PioStore writer = PioStore.open(directory);
        assertThatThrownBy(() -> PioStore.open(directory, READ_ONLY)).isInstanceOf(StoreLockedException.class);
        assertThat(inAnotherProcess()).isEqualTo("locked locked");
        writer.close();

        PioStore first = PioStore.open(directory, READ_ONLY);
        PioStore second = PioStore.open(directory, READ_ONLY);
        assertThatThrownBy(() -> PioStore.open(directory)).isInstanceOf(StoreLockedException.class);
        first.close();
        assertThat(inAnotherProcess()).isEqualTo("opened locked");
        second.close();
        assertThat(inAnotherProcess()).isEqualTo("opened opened");
    }

    @Test
    void itOpensOnAFileSystemThatIsMountedReadOnly() throws Exception {
        Path mounted = Files.createDirectory(directory.resolve("mounted"));
        assumeTrue(RealFiles.run("mount", "-t", "tmpfs", "tmpfs", mounted.toString()), "mounting needs root");
        try {
            GoldenStore golden = GoldenStore.read(DataHeader.FORMAT_VERSION);
            golden.copyTo(mounted);
            Files.createFile(mounted.resolve("piotree.lock"));
            assertThat(RealFiles.run("mount", "-o", "remount,ro", mounted.toString()))
                    .isTrue();
            assertThatThrownBy(() -> PioStore.open(mounted)).isInstanceOf(StoreException.class);
            for (IoBackend backend : List.of(IoBackend.AUTO, IoBackend.PORTABLE)) {
                try (PioStore store = PioStore.open(mounted, READ_ONLY.withBackend(backend))) {
                    assertThat(GoldenStore.listingOf(store)).isEqualTo(golden.listing());
                }
            }
        } finally {
            RealFiles.run("umount", mounted.toString());
        }
    }

    private String inAnotherProcess() throws Exception {
        try (ChildJvm child = new ChildJvm(List.of(), Opener.class, directory)) {
            return child.finish();
        }
    }

    /** Prints how an open fares, first read-only and then to write. */
    static final class Opener {
        public static void main(String[] args) {
            System.out.print(tryToOpen(Path.of(args[0]), true) + " " + tryToOpen(Path.of(args[0]), false));
        }

        private static String tryToOpen(Path directory, boolean readOnly) {
            try {
                PioStore.open(directory, StoreOptions.defaults().withReadOnly(readOnly))
                        .close();
                return "opened";
            } catch (StoreLockedException e) {
                return "locked";
            }
        }
    }
}
