package io.piotree.tool;

import static org.assertj.core.api.Assertions.assertThat;

import io.piotree.PioStore;
import io.piotree.StoreOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TuneTest {
    @TempDir
    Path directory;

    @Test
    void itShowsAChoiceThatAStoreAcceptsAndLeavesTheDirectoryAsItWas(@TempDir Path elsewhere) {
        String shown = tune(directory, "0.5", "50000000", "120").output();
        assertThat(directory).isEmptyDirectory();
        assertThat(shown)
                .contains("Chosen", "Untuned", "B+-tree of", "by formula 10")
                .doesNotContain("NaN", "Infinity");
        Matcher choice = Pattern.compile("withLeafSize\\((\\d+)\\).withOpqSize\\((\\d+)\\)")
                .matcher(shown);
        assertThat(choice.find()).isTrue();
        StoreOptions options = StoreOptions.defaults()
                .withLeafSize(Integer.parseInt(choice.group(1)))
                .withOpqSize(Long.parseLong(choice.group(2)));
        PioStore.open(elsewhere, options).close();
    }

    @Test
    void aWorkloadThatMakesNoSenseIsRefusedByName() {
        tune(directory, "50", "1000", "120").assertRefused("the insert ratio must be from 0 to 1");
        tune(directory, "NaN", "1000", "120").assertRefused("the insert ratio must be from 0 to 1");
        tune(directory, "0.5", "0", "120").assertRefused("the expected entries");
        tune(directory, "0.5", "1000", "9000").assertRefused("an entry's size must be from 1 to 8192");
        tune(directory.resolve("typo"), "0.5", "1000", "120").assertRefused("no such directory");
        assertThat(directory).isEmptyDirectory();
    }

    @Test
    void aFileIsNotTakenForAMissingDirectory() throws IOException {
        Path file = Files.createFile(directory.resolve("file"));
        tune(file, "0.5", "1000", "120").assertRefused("is not a directory");
    }

    private static Run tune(Path where, String ratio, String entries, String bytes) {
        return Run.tool("tune", where, "--insert-ratio", ratio, "--entries", entries, "--entry-bytes", bytes);
    }
}
