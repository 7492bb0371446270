package io.piotree.tool;

import static io.piotree.tool.Run.tool;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.piotree.Merger;
import io.piotree.PioStore;
import io.piotree.PioTree;
import io.piotree.StoreOptions;
import io.piotree.TreeOptions;
import io.piotree.WriteBatch;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The tool has neither a service's merger nor its clock. */
class FeaturesTest {
    private static final Merger JOIN = (value, operand) ->
            bytes((value == null ? "" : new String(value, UTF_8) + ",") + new String(operand, UTF_8));
    private static final Instant THEN = Instant.ofEpochMilli(1000);

    @TempDir
    Path temp;

    @Test
    void expiriesOptionsOperandsAndEventTimeComeThroughEveryCopy() throws IOException {
        Path store = make(temp.resolve("store"), Stores.OPTIONS.withClock(InstantSource.fixed(THEN)));
        String dump = tool("dump", store).output();
        assertThat(dump.replaceAll("\t\\w{8}\n", "\n")).isEqualTo("""
piotree-dump 1
clock\t1000
tree\tlists
options\t0\town
base\ta\tx\t6000
operand\ta\ty\t6000
operand\tb\tz\t0
put\tc\tplain
tree\tsessions
options\t60000\tappend
expiring\ta\txy\t61000
put\tb\tfor ever
end
""");
        assertThat(Run.withInput(dump, "load", temp.resolve("loaded")).output())
                .isEqualTo("Loaded 5 entries in 2 trees.\n");
        tool("backup", store, temp.resolve("backup")).output();
        tool("salvage", store, temp.resolve("saved")).output();
        tool("compact", store).output();
        for (String copy : List.of("store", "loaded", "backup", "saved")) {
            assertThat(tool("dump", temp.resolve(copy)).output()).as(copy).isEqualTo(dump);
            try (PioStore opened = PioStore.open(temp.resolve(copy), Stores.OPTIONS)) {
                assertThat(opened.tree("lists", TreeOptions.defaults().withMerger(JOIN))
                                .get(bytes("a")))
                        .isEqualTo(bytes("x,y"));
            }
        }
        assertThat(tool("info", store).output()).contains("Own clock", "merger own", "time to live PT1M");
    }

    @Test
    void aLoadedStoreGoesByTheSystemsClockIfTheDumpedOneDid() throws IOException {
        String dump = tool("dump", make(temp.resolve("store"), Stores.OPTIONS)).output();
        Run.withInput(dump, "load", temp.resolve("loaded")).output();
        try (PioStore loaded = PioStore.open(temp.resolve("loaded"), Stores.OPTIONS)) {
            assertThat(loaded.statistics().ownTime()).isEmpty();
        }
    }

    @Test
    void aKeyWithMoreOperandsThanAStoreWouldTakeOneByOneIsLoadedWhole() throws IOException {
        Path directory = make(temp.resolve("store"), Stores.OPTIONS);
        try (PioStore store = PioStore.open(directory, Stores.OPTIONS)) {
            WriteBatch batch = new WriteBatch();
            IntStream.range(0, 3000)
                    .forEach(i -> batch.merge(store.tree("lists"), bytes("b"), bytes("x".repeat(4000))));
            store.write(batch);
        }
        Run.withInput(tool("dump", directory).output(), "load", temp.resolve("loaded"))
                .output();
        assertThat(tool("dump", temp.resolve("loaded")).output().lines())
                .filteredOn(line -> line.startsWith("operand\tb"))
                .hasSize(3001);
    }

    @Test
    void aScanGoesOnPastAKeyThatItCannotMergeAndSaysSo() {
        Run scan = tool("scan", make(temp.resolve("store"), Stores.OPTIONS), "lists");
        assertThat(scan.status()).isEqualTo(ExitStatus.FAILED);
        assertThat(scan.out()).isEqualTo("c\tplain\n");
        assertThat(scan.err()).contains("b: ", "has not been given its merger");
    }

    private static Path make(Path directory, StoreOptions options) {
        try (PioStore store = PioStore.open(directory, options)) {
            store.tree("lists", TreeOptions.defaults().withMerger(JOIN));
            PioTree sessions = store.tree(
                    "sessions",
                    TreeOptions.defaults().withTimeToLive(Duration.ofMinutes(1)).withMerger(Merger.APPEND));
            sessions.put(bytes("a"), bytes("x"));
            sessions.merge(bytes("a"), bytes("y"));
            sessions.put(bytes("b"), bytes("for ever"), Duration.ofSeconds(Long.MAX_VALUE));
        }
        try (PioStore store = PioStore.open(directory, options)) {
            PioTree lists = store.tree("lists");
            lists.put(bytes("a"), bytes("x"), Duration.ofSeconds(5));
            lists.merge(bytes("a"), bytes("y"));
            lists.merge(bytes("b"), bytes("z"));
            lists.put(bytes("c"), bytes("plain"));
        }
        return directory;
    }

    private static byte[] bytes(String text) {
        return text.getBytes(UTF_8);
    }
}
