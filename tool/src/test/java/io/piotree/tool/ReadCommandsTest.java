package io.piotree.tool;

import static io.piotree.tool.Run.tool;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReadCommandsTest {
    @TempDir
    Path store;

    @Test
    void getPrintsAValueInEachForm() {
        Stores.make(store, Stores.SMALL);
        assertThat(tool("get", store, "names", "user:1").output()).isEqualTo("Ada\n");
        assertThat(tool("get", store, "names", "").output()).isEqualTo("\n");
        assertThat(tool("get", store, "names", "\\x00\t\\xFF").output()).isEqualTo("a\\\\b\\x0a\n");
        assertThat(tool("get", store, "names", "--hex", "0009ff").output()).isEqualTo("615c620a\n");
        assertThat(tool("get", store, "names", "--hex", "0009ff", "--raw").output())
                .isEqualTo("a\\b\n");
        tool("get", store, "names", "user:3").assertFails(ExitStatus.ABSENT, "no such key");
        tool("get", store, "é", "--", "-@x").assertFails(ExitStatus.ABSENT, "no such key");
    }

    @Test
    void scanPrintsARange() {
        Stores.make(store, Map.of("t", Map.of("a", "1", "ab", "2", "b", "3", "\u0080", "4")));
        assertThat(tool("scan", store, "t").output()).isEqualTo("a\t1\nab\t2\nb\t3\n\\x80\t4\n");
        assertThat(keys("--prefix", "a")).isEqualTo("a ab");
        assertThat(keys("--from", "ab")).isEqualTo("ab b \\x80");
        assertThat(keys("--to", "b")).isEqualTo("a ab");
        assertThat(keys("--from", "ab", "--to", "\\x80", "--reverse")).isEqualTo("b ab");
        assertThat(keys("--hex", "--from", "62", "--reverse", "--limit", "1")).isEqualTo("80");
        assertThat(keys("--limit", "0")).isEmpty();
    }

    @Test
    void infoListsEachTreeWithItsSize() {
        Stores.make(store, Map.of("many", Stores.numbered(2000), "none", Map.of()));
        assertThat(tool("info", store).output())
                .containsPattern("Data file +[0-9.]+ [KM]iB, with [0-9.]+ KiB in use\n")
                .containsPattern(" (1,9|2,0)\\d\\d +2\\d\\d\\.\\d KiB  many\n")
                .containsPattern(" 0 +0 B  none\n");
    }

    @Test
    void noByteOfAStoreReachesATerminalRawAndWhatIsPrintedCanBeGivenBack() {
        String all = IntStream.range(0, 256).mapToObj(Character::toString).collect(Collectors.joining());
        Stores.make(store, Map.of("\u001b[2J\u009b\u202e\n", Map.of(all, all)));
        String info = tool("info", store).output();
        String name = info.substring(info.lastIndexOf(' ') + 1).trim();
        String scan = tool("scan", store, name).output();
        String key = scan.split("\t", -1)[0];
        assertThat(tool("get", store, name, key, "--raw").output()).isEqualTo(all);
        assertThat(List.of(
                        info,
                        scan,
                        tool("get", store, name, key).output(),
                        tool("dump", store).output(),
                        tool("scan", store, "\u001b[2J").err(),
                        tool("info", store, "\u001b[2J\u009b").err()))
                .allSatisfy(text -> assertThat(text).matches("[ -~\t\n]+"));
    }

    @Test
    void aBadArgumentIsRefusedByName() {
        Stores.make(store, Stores.SMALL);
        tool("get", store, "nmaes", "k").assertRefused("has no tree named nmaes");
        tool("dump", store, "--tree", "").assertRefused("has no tree named");
        tool("scan", store, "\\xff").assertRefused("the tree's name: the bytes are not UTF-8");
        for (String key : List.of("C:\\temp", "\\", "\\x", "\\x4", "\\x4g", "\\xé")) {
            tool("get", store, "names", key).assertRefused("the key: a backslash must start \\\\ or \\xHH");
        }
        tool("get", store, "names", "\ufffd").assertRefused("not text in this locale");
        tool("get", store, "names", "k".repeat(65_537)).assertFails(ExitStatus.ABSENT, "no such key");
        tool("get", store, "names", "--hex", "abc").assertRefused("two hex digits");
        tool("scan", store, "names", "--hex", "--to", "0x").assertRefused("--to: with --hex");
        tool("scan", store, "names", "--prefix", "a", "--to", "b").assertRefused("not both");
        tool("scan", store, "names", "--from", "b", "--to", "a").assertRefused("must not be above");
        tool("scan", store, "names", "--limit", "-1").assertRefused("must not be negative");
        tool("get", store).assertRefused("Try 'piotree-tool get --help'");
        tool().assertRefused("Missing required subcommand");
    }

    @Test
    void damageHasAStatusOfItsOwn(@TempDir Path temp) throws IOException {
        Stores.make(store, Map.of("t", Stores.numbered(2000)));
        assertThat(tool("verify", store).output()).isEqualTo("No damage in 1 tree.\n");
        Stores.damage(store, "<01000>");
        for (Run run : List.of(
                tool("verify", store),
                tool("get", store, "t", "k01000"),
                tool("scan", store, "t"),
                tool("dump", store, temp.resolve("dump")),
                tool("backup", store, temp.resolve("backup")))) {
            run.assertFails(ExitStatus.DAMAGED, "piotree.data");
        }
        assertThat(temp).isEmptyDirectory();
        Run.withInput(tool("dump", store).out(), "load", temp).assertRefused("cut short");
    }

    private String keys(String... options) {
        Object[] arguments = Stream.concat(Stream.of("scan", store, "t", "--keys"), Stream.of(options))
                .toArray();
        return tool(arguments).output().lines().collect(Collectors.joining(" "));
    }
}
