package io.piotree.tool;

import static io.piotree.tool.Run.tool;
import static io.piotree.tool.Stores.SMALL;
import static io.piotree.tool.Stores.SMALL_DUMP;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.BufferedOutputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DumpTest {
    @TempDir
    Path temp;

    @Test
    void theFormatNeverChanges() throws IOException {
        assertThat(tool("dump", Stores.make(temp.resolve("a"), SMALL)).output()).isEqualTo(SMALL_DUMP);
        assertThat(Run.withInput(SMALL_DUMP, "load", temp.resolve("b")).output())
                .isEqualTo("Loaded 4 entries in 2 trees.\n");
        assertThat(Stores.contents(temp.resolve("b"))).isEqualTo(SMALL);
        assertThat(Files.readString(Path.of("../docs/tool.md"))).contains(SMALL_DUMP);
    }

    @Test
    void anyBytesComeBack() throws IOException {
        Random random = new Random(1);
        Map<String, String> entries = new HashMap<>();
        for (int length : new int[] {0, 1, 63, 64, 65, 4095, 4096, 4097, 8192, 8193, 3 << 20}) {
            entries.put(bytes(random, Math.min(length, 65_536)), bytes(random, length));
        }
        for (int i = 0; i < 3000; i++) {
            entries.put(bytes(random, random.nextInt(2, 12)), bytes(random, random.nextInt(200)));
        }
        Map<String, Map<String, String>> trees = Map.of("\t\\\r\n😀 ", entries, "n".repeat(255), Map.of("k", "v"));
        Path dump = temp.resolve("dump");
        assertThat(tool("dump", Stores.make(temp.resolve("a"), trees), dump).output())
                .isEmpty();
        // As a freshly made file system is.
        Path mount = Files.createDirectories(temp.resolve("b/lost+found")).getParent();
        tool("load", mount, dump).output();
        assertThat(Stores.contents(mount).equals(trees)).isTrue();
        assertThat(mount.resolve(Directories.UNFINISHED)).doesNotExist();
    }

    @Test
    void treesCanBeChosen() {
        Path store = Stores.make(temp.resolve("a"), SMALL);
        String dump = tool("dump", store, "--tree", "é", "--tree", "\\xc3\\xa9").output();
        Run.withInput(dump, "load", temp.resolve("b"), "-").output();
        assertThat(Stores.contents(temp.resolve("b"))).isEqualTo(Map.of("é", Map.of()));
    }

    @Test
    void whatEditorsAndTransfersDoToLineEndsIsHarmless() throws IOException {
        for (String variant : List.of(
                SMALL_DUMP.replace("\n", "\r\n"),
                "\u00ef\u00bb\u00bf" + SMALL_DUMP,
                SMALL_DUMP.strip(),
                SMALL_DUMP.replace("\n", "  \n"),
                SMALL_DUMP + "\n \r\n")) {
            assertThat(rewritten(variant)).isEqualTo(SMALL_DUMP);
        }
    }

    @Test
    void aCutAtAnyByteIsRefusedAtItsLine() {
        for (int length = SMALL_DUMP.indexOf('\n') + 1; length < SMALL_DUMP.length() - 1; length++) {
            String cut = SMALL_DUMP.substring(0, length);
            // A line that lacks only its ending is whole.
            assertRefusedAt(cut, lineOf(SMALL_DUMP.charAt(length) == '\n' ? length + 1 : length), "the dump is cut");
        }
    }

    @Test
    void aChangeOfAnyBitOrTheLossOfAnyByteIsRefusedAtItsLine() {
        for (int at = 0; at < SMALL_DUMP.length() - 1; at++) {
            assertRefusedAt(new StringBuilder(SMALL_DUMP).deleteCharAt(at).toString(), lineOf(at), "");
            for (int bit = 0; bit < 8; bit++) {
                char[] changed = SMALL_DUMP.toCharArray();
                changed[at] ^= (char) (1 << bit);
                assertRefusedAt(new String(changed), lineOf(at), "");
            }
        }
    }

    @Test
    void aLineThatIsLostRepeatedOrMovedIsRefused() {
        List<String> lines = SMALL_DUMP.lines().toList();
        for (int i = 1; i < lines.size() - 1; i++) {
            List<String> lost = new ArrayList<>(lines);
            lost.remove(i);
            assertRefusedAt(String.join("\n", lost), i + 1, "");
            List<String> repeated = new ArrayList<>(lines);
            repeated.add(i, lines.get(i));
            assertRefusedAt(String.join("\n", repeated), i + 2, "the checksum is wrong");
            List<String> moved = new ArrayList<>(lines);
            Collections.swap(moved, i, i + 1);
            assertRefusedAt(String.join("\n", moved), i + 1, "");
        }
    }

    @Test
    void aRefusedLoadNamesTheCauseAndLeavesNothing() throws IOException {
        Map<String, String> causes = Map.of(
                "",
                "line 1: it is empty",
                new String(SMALL_DUMP.getBytes(UTF_16), ISO_8859_1),
                "UTF-16",
                SMALL_DUMP.replace("dump 1", "dump 2"),
                "line 1: the dump is of version 2",
                SMALL_DUMP + SMALL_DUMP,
                "line 9: there is more after the dump's end",
                SMALL_DUMP.replace("Ada", "Bob"),
                "line 5: the checksum is wrong",
                dumpOf("t", "b", "a"),
                "line 4: a bulk load needs ascending keys",
                dumpOf("t", "k".repeat(65_537)),
                "line 3: the key is over the limit of 65536 bytes",
                dumpOf("n".repeat(256)),
                "line 2: a tree name of 256 bytes is over the limit",
                dumpOf("t", "a", null, "b"),
                "line 4: the tree t comes twice");
        causes.forEach((dump, cause) -> {
            for (Path target : List.of(temp, temp.resolve("new"))) {
                Run.withInput(dump, "load", target).assertRefused(cause);
                assertThat(temp).isEmptyDirectory();
            }
        });
    }

    @Test
    void aDumpThatCannotBeWrittenFails() {
        OutputStream full = new OutputStream() {
            @Override
            public void write(int next) throws IOException {
                throw new IOException("No space left on device");
            }
        };
        Run.of(InputStream.nullInputStream(), new BufferedOutputStream(full), "dump", Stores.make(temp, SMALL))
                .assertFails(ExitStatus.FAILED, "No space left");
    }

    private static void assertRefusedAt(String dump, long line, String cause) {
        assertThatThrownBy(() -> rewritten(dump), "%s", dump)
                .isInstanceOf(RefusedException.class)
                .hasMessageStartingWith("dump, line " + line + ": " + cause);
    }

    private static long lineOf(int offset) {
        return 1 + SMALL_DUMP.chars().limit(offset).filter(next -> next == '\n').count();
    }

    private static String rewritten(String dump) throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        DumpWriter writer = new DumpWriter(out);
        DumpReader.read(new ByteArrayInputStream(dump.getBytes(ISO_8859_1)), "dump", writer);
        writer.end();
        return out.toString(ISO_8859_1);
    }

    /** With true checksums, whatever it holds. A null key starts the tree again. */
    private static String dumpOf(String tree, String... keys) throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        DumpWriter writer = new DumpWriter(out);
        writer.tree(tree);
        for (String key : keys) {
            if (key == null) {
                writer.tree(tree);
            } else {
                writer.entry(key.getBytes(ISO_8859_1), new byte[0], Optional.empty());
            }
        }
        writer.end();
        return out.toString(ISO_8859_1);
    }

    private static String bytes(Random random, int length) {
        byte[] bytes = new byte[length];
        random.nextBytes(bytes);
        return new String(bytes, ISO_8859_1);
    }
}
