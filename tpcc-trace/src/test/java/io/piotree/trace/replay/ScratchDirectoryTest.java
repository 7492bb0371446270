package io.piotree.trace.replay;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.piotree.PioStore;
import io.piotree.trace.Run;
import io.piotree.trace.Traces;
import io.piotree.trace.support.BadInputException;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ScratchDirectoryTest {
    @TempDir
    Path temp;

    @TempDir
    Path directory;

    @Test
    void anAbsentDirectoryIsRemovedAgainWithTheParentsMadeForIt() throws IOException {
        assertThat(replayIn(directory.resolve("a/b")).results()).isEqualTo(Run.parse(Traces.SMALL_RESULTS));
        assertThat(directory).isEmptyDirectory();
    }

    @Test
    void anEmptyDirectoryCanBeUsedTwice() throws IOException {
        assertThat(replayIn(directory).results()).isEqualTo(replayIn(directory).results());
        assertThat(directory).isEmptyDirectory();
    }

    @Test
    void foreignFilesAreRefusedAndUntouched() throws IOException {
        Path notes = Files.writeString(directory.resolve("notes.txt"), "mine");
        Map<Path, String> before = contents();

        replayIn(directory).assertRefused(directory + " holds other files, such as 'notes.txt'");
        replayIn(notes).assertRefused(notes + " is not a directory");
        replayIn(notes.resolve("below")).assertRefused(notes + " is not a directory");

        assertThat(contents()).isEqualTo(before);
    }

    @Test
    void aClosedStoreIsRefusedAndUntouched() throws IOException {
        try (PioStore store = PioStore.open(directory)) {
            store.tree("people").put(new byte[] {1}, new byte[] {2});
        }
        Map<Path, String> before = contents();

        replayIn(directory).assertRefused(directory + " holds a piotree store");

        assertThat(contents()).isEqualTo(before);
    }

    @Test
    void anOpenStoreIsLocked() throws IOException {
        try (PioStore store = PioStore.open(directory)) {
            replayIn(directory).assertRefused(directory + " is locked");
            store.verify();
        }
    }

    @Test
    void onlyOneReplayCanClaimADirectory() throws IOException {
        try (ScratchDirectory first = ScratchDirectory.claim(directory)) {
            assertThatThrownBy(() -> ScratchDirectory.claim(directory)).isInstanceOf(BadInputException.class);
            assertThat(first.path()).isNotEmptyDirectory();
        }
    }

    @Test
    void aFileAddedDuringTheReplayStays() throws IOException {
        Path notes;
        try (ScratchDirectory scratch = ScratchDirectory.claim(directory.resolve("new"))) {
            notes = Files.writeString(scratch.path().resolve("notes.txt"), "mine");
        }
        assertThat(notes).hasContent("mine");
    }

    private Run replayIn(Path store) throws IOException {
        return Run.replay(Traces.write(temp, Traces.small()), "--json", "--dir", store);
    }

    private Map<Path, String> contents() throws IOException {
        Map<Path, String> contents = new TreeMap<>();
        try (DirectoryStream<Path> files = Files.newDirectoryStream(directory)) {
            for (Path file : files) {
                contents.put(file, Files.getLastModifiedTime(file) + " " + Arrays.hashCode(Files.readAllBytes(file)));
            }
        }
        return contents;
    }
}
