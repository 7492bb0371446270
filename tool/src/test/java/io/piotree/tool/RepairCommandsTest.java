package io.piotree.tool;

import static io.piotree.tool.Run.tool;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import io.piotree.KeyRange;
import io.piotree.PioStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RepairCommandsTest {
    @TempDir
    Path store;

    @TempDir
    Path target;

    @Test
    void compactShrinksTheFileAndKeepsTheEntries() throws IOException {
        NavigableMap<String, String> entries = Stores.numbered(40_000);
        Stores.make(store, Map.of("t", entries));
        try (PioStore open = PioStore.open(store, Stores.OPTIONS)) {
            open.tree("t").deleteRange(KeyRange.between(new byte[0], "k39000".getBytes(US_ASCII)));
        }
        Path data = store.resolve(Directories.DATA_FILE);
        long before = Files.size(data);
        String said = tool("compact", store).output();
        assertThat(Files.size(data)).isLessThan(before / 2);
        assertThat(said).endsWith("is now " + Words.size(Files.size(data)) + ".\n");
        assertThat(Stores.contents(store)).isEqualTo(Map.of("t", entries.tailMap("k39000")));
    }

    @Test
    void salvageSavesEveryEntryOutsideTheRangesThatItLists() throws IOException {
        NavigableMap<String, String> entries = Stores.numbered(3000);
        Stores.make(store, Map.of("a\tb", entries, "whole", Map.of("k", "v")));
        Stores.damage(store, "<01000>");
        Stores.damage(store, "<02999>");
        Map<Path, String> before = Stores.files(store);

        Run run = tool("salvage", store, target);
        assertThat(run.status()).isEqualTo(ExitStatus.DAMAGED);
        List<String[]> lost = run.out()
                .lines()
                .filter(line -> line.startsWith("lost\ta\\x09b\t"))
                .map(line -> line.split("\t", -1))
                .toList();
        assertThat(lost).hasSize(2).allSatisfy(fields -> assertThat(fields[4]).contains("piotree.data"));
        Map<String, Map<String, String>> saved = Stores.contents(target);
        assertThat(saved.get("whole")).isEqualTo(Map.of("k", "v"));
        assertThat(entries).containsAllEntriesOf(saved.get("a\tb"));
        assertThat(run.out())
                .endsWith("Saved " + Words.entries(saved.get("a\tb").size() + 1L) + " in 2 trees.\n");

        assertThat(lost.get(1)[3]).as("a range with no end").isEmpty();
        entries.subMap(lost.get(0)[2], lost.get(0)[3]).clear();
        entries.tailMap(lost.get(1)[2]).clear();
        assertThat(entries).hasSizeGreaterThan(2000);
        assertThat(saved.get("a\tb")).containsAllEntriesOf(entries);
        assertThat(Stores.files(store)).isEqualTo(before);
    }

    @Test
    void salvageCopiesAStoreThatWillNotOpenAndWarns() throws IOException {
        Stores.damage(Stores.make(store, Stores.SMALL), "piotree\n");
        assertThat(tool("info", store).status()).isNotZero();
        Run run = tool("salvage", store, target);
        assertThat(run.out()).startsWith("warning\t");
        assertThat(run.status()).isEqualTo(ExitStatus.DAMAGED);
        assertThat(Stores.contents(target)).isEqualTo(Stores.SMALL);
    }

    @Test
    void aSalvageThatFailsLeavesNoStore() throws IOException {
        Stores.make(store, Stores.SMALL);
        Files.write(store.resolve("piotree.checkpoint-a"), new byte[0]);
        Files.write(store.resolve("piotree.checkpoint-b"), new byte[0]);
        tool("salvage", store, target).assertFails(ExitStatus.FAILED, "checkpoint");
        assertThat(target).isEmptyDirectory();
    }
}
