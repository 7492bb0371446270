package io.piotree.tool;

import static io.piotree.tool.Run.tool;
import static org.assertj.core.api.Assertions.assertThat;

import io.piotree.PioStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** No command makes, changes or overwrites what it was not asked to. */
class PathsTest {
    @TempDir
    Path temp;

    private Path store;
    private Path dump;

    @BeforeEach
    void makeFiles() throws IOException {
        store = Stores.make(temp.resolve("store"), Stores.SMALL);
        dump = Files.writeString(temp.resolve("dump"), Stores.SMALL_DUMP);
    }

    @Test
    void aMistypedStoreIsNotMade() throws IOException {
        Map<Path, String> causes = Map.of(
                temp.resolve("stoer"),
                "no such directory",
                Files.createDirectory(temp.resolve("empty")),
                "is not a piotree store",
                temp,
                "is not a piotree store",
                dump,
                "is not a directory");
        Map<Path, String> before = Stores.files(temp);
        causes.forEach((path, cause) -> everyCommandOn(path).forEach(run -> run.assertRefused(cause)));
        assertThat(Stores.files(temp)).isEqualTo(before);
    }

    @Test
    void readingChangesNothingEvenWhereTheLogMustBeReplayed() throws IOException {
        Path crashed = Files.createDirectory(temp.resolve("crashed"));
        try (PioStore open = PioStore.open(store, Stores.OPTIONS)) {
            open.tree("names").put(new byte[] {'k'}, new byte[] {'v'});
            open.sync();
            for (String name : Directories.names(store)) {
                Files.copy(store.resolve(name), crashed.resolve(name));
            }
        }
        Map<Path, String> before = Stores.files(crashed);
        readersOn(crashed).forEach(Run::output);
        assertThat(tool("get", crashed, "names", "k").output()).isEqualTo("v\n");
        assertThat(Stores.files(crashed)).isEqualTo(before);
        assertThat(List.of(temp.resolve("backup"), temp.resolve("saved")))
                .allSatisfy(copy -> assertThat(Stores.contents(copy)).isEqualTo(Stores.contents(store)));
    }

    @Test
    void aStoreInUseIsReadAndNotRepaired() {
        try (PioStore open = PioStore.open(store, Stores.OPTIONS)) {
            tool("compact", store).assertRefused("Stop the service");
            tool("salvage", store, temp.resolve("saved")).assertRefused("Stop the service");
            assertThat(tool("dump", store).output()).isEqualTo(Stores.SMALL_DUMP);
            open.verify();
        }
        assertThat(temp.toFile().list()).containsOnly("store", "dump");
    }

    @Test
    void nothingIsOverwritten() throws IOException {
        Map<Path, String> causes = Map.of(
                Stores.make(temp.resolve("other"), Map.of()),
                "nothing is overwritten",
                store,
                "nothing is overwritten",
                temp.resolve("no/parent"),
                "no such directory");
        Path link = Files.createSymbolicLink(temp.resolve("link"), store);
        Map<Path, String> before = Stores.files(temp);
        causes.forEach((target, cause) -> {
            tool("backup", store, target).assertRefused(cause);
            tool("salvage", store, target).assertRefused(cause);
            tool("load", target, dump).assertRefused(cause);
        });
        for (String command : List.of("dump", "backup", "salvage")) {
            tool(command, store, dump).assertRefused(command.equals("dump") ? "exists" : "is not a directory");
            tool(command, store, link.resolve("copy")).assertRefused("is inside the store");
        }
        tool("load", dump, temp.resolve("new")).assertRefused("name the new store first");
        tool("load", temp.resolve("new"), temp.resolve("dmup")).assertRefused("dmup: no such file");
        assertThat(Stores.files(temp)).isEqualTo(before);
    }

    private Stream<Run> readersOn(Path path) {
        return Stream.of(
                tool("info", path),
                tool("verify", path),
                tool("get", path, "names", "user:1"),
                tool("scan", path, "names"),
                tool("dump", path, temp.resolve("new dump")),
                tool("backup", path, temp.resolve("backup")),
                tool("salvage", path, temp.resolve("saved")));
    }

    private Stream<Run> everyCommandOn(Path path) {
        return Stream.concat(readersOn(path), Stream.of(tool("compact", path)));
    }
}
