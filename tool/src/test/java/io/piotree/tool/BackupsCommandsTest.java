package io.piotree.tool;

import static io.piotree.tool.Run.tool;
import static org.assertj.core.api.Assertions.assertThat;

import io.piotree.PioStore;
import io.piotree.io.local.LocalDisk;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BackupsCommandsTest {
    @TempDir
    Path temp;

    private Path store;
    private Path backups;
    private Path target;
    private Map<String, Map<String, String>> first;

    /** The first generation. The store then changes. */
    @BeforeEach
    void backUp() {
        store = Stores.make(temp.resolve("store"), Map.of("t", Stores.numbered(3000)));
        backups = temp.resolve("backups");
        target = temp.resolve("target");
        first = Stores.contents(store);
        assertThat(tool("backup", "--incremental", store, backups).output()).startsWith("Added generation 1 to ");
        Stores.make(store, Map.of("t", Map.of("k00007", "changed")));
    }

    @Test
    void generationsAreAddedListedVerifiedRestoredAndPruned() {
        assertThat(tool("backup", store, backups).output())
                .matches("Added generation 2 .*: wrote \\d+ B of .* KiB.*\n");
        List<String> rows = tool("list-backups", backups).output().lines().toList();
        assertThat(rows).hasSize(3).last().asString().matches(" +2  20\\S+Z +\\S+ KiB +\\d+ B");
        assertThat(tool("verify-backups", backups).output()).isEqualTo("No damage in generation 2.\n");
        assertThat(tool("verify-backups", backups, "--all").output()).hasLineCount(2);

        assertThat(tool("restore", backups, target).output()).startsWith("Restored generation 2 to ");
        assertThat(Stores.contents(target)).isEqualTo(Stores.contents(store)).isNotEqualTo(first);
        tool("restore", backups, temp.resolve("then"), "--generation", 1).output();
        assertThat(Stores.contents(temp.resolve("then"))).isEqualTo(first);

        assertThat(tool("prune-backups", backups, "--keep", 1).output())
                .isEqualTo("Removed 1 generation and kept 1.\n");
        tool("verify-backups", backups, "--generation", 1).assertRefused("has no generation 1: its latest is 2");
    }

    @Test
    void whatIsRefusedChangesNothing() throws IOException {
        Path empty = Files.createDirectory(temp.resolve("empty"));
        Path file = Files.writeString(temp.resolve("file"), "mine");
        Map<Path, String> before = Stores.files(temp);
        tool("backup", "--incremental", store, temp).assertRefused("holds other files");
        tool("backup", "--incremental", store, file).assertRefused("is not a directory");
        tool("backup", "--incremental", store, target.resolve("below")).assertRefused("no such directory");
        tool("backup", "--incremental", store, store.resolve("below")).assertRefused("is inside the store");
        tool("backup", "--incremental", backups, store).assertRefused("holds backups, not a store");
        tool("restore", backups, store).assertRefused("is not empty");
        tool("restore", store, target).assertRefused("is a store, not a directory of backups");
        tool("restore", backups, target, "--generation", 9).assertRefused("has no generation 9");
        tool("list-backups", target).assertRefused("no such directory");
        tool("list-backups", empty).assertRefused("holds no generation");
        tool("verify-backups", backups, "--all", "--generation", 1).assertRefused("not both");
        tool("prune-backups", backups).assertRefused("--keep");
        tool("prune-backups", backups, "--keep", 0).assertRefused("at least 1");
        Closeable lock = LocalDisk.writable(backups, null).lock("backups.lock", "none");
        try (lock) {
            tool("backup", store, backups).assertRefused("another backup or prune is at work");
            tool("prune-backups", backups, "--keep", 1).assertRefused("another backup or prune is at work");
        }
        assertThat(Stores.files(temp)).isEqualTo(before);
    }

    @Test
    void damageIsReportedForEachGenerationThatHasIt() throws IOException {
        List<String> earlier = Directories.names(backups);
        tool("backup", store, backups).output();
        String delta = Directories.names(backups).stream()
                .filter(name -> name.endsWith(".pack") && !earlier.contains(name))
                .findAny()
                .orElseThrow();
        Files.delete(backups.resolve(delta));
        tool("restore", backups, target).assertFails(ExitStatus.DAMAGED, "verify-backups --all");
        assertThat(target).doesNotExist();

        tool("backup", store, backups).output();
        Run run = tool("verify-backups", backups, "--all");
        run.assertFails(ExitStatus.DAMAGED, "generation 2: " + backups.resolve(delta));
        assertThat(run.out()).isEqualTo("No damage in generation 1.\nNo damage in generation 3.\n");
    }

    @Test
    void anEncryptedStoreNeedsItsKeyToBeReadButNotToBeListedOrPruned() throws IOException {
        Path key = Files.writeString(temp.resolve("key"), "07".repeat(32));
        Path secret = temp.resolve("secret");
        try (PioStore open = PioStore.open(secret, Stores.OPTIONS.withEncryptionKey(KeyOption.read(key)))) {
            open.tree("t").put(new byte[] {'k'}, new byte[] {'v'});
        }
        tool("backup", secret, backups, "--key-file", key).output();
        Run all = tool("verify-backups", backups, "--all", "--key-file", key);
        all.assertFails(ExitStatus.REFUSED, "generation 1: ");
        assertThat(all.out()).isEqualTo("No damage in generation 2.\n");

        assertThat(tool("list-backups", backups).output()).containsOnlyOnce("encrypted");
        tool("prune-backups", backups, "--keep", 1).output();
        tool("restore", backups, target).assertRefused("no key was given");
        assertThat(target).doesNotExist();
        tool("restore", backups, target, "--key-file", key).output();
        assertThat(tool("get", target, "t", "k", "--key-file", key).output()).isEqualTo("v\n");
    }
}
