package io.piotree.tool;

import static io.piotree.tool.Run.tool;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.piotree.Codecs;
import io.piotree.PioStore;
import io.piotree.StoreException;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the jar as an operator does. */
class ToolJarIT {
    @TempDir
    Path temp;

    @Test
    void aDumpPipedIntoLoadCopiesAStoreWithNoNoise() throws Exception {
        Path store = Stores.make(temp.resolve("a"), Stores.SMALL);
        List<Process> both = ProcessBuilder.startPipeline(List.of(jar("dump", store), jar("load", temp.resolve("b"))));
        assertThat(finish(both.get(1)).output()).startsWith("Loaded 4 entries");
        assertThat(finish(both.get(0)).output()).isEmpty();
        assertThat(Stores.contents(temp.resolve("b"))).isEqualTo(Stores.SMALL);
    }

    @Test
    void aReaderThatStopsEarlyEndsAScanQuietly() throws Exception {
        Process scan = jar("scan", Stores.make(temp, Map.of("t", Stores.numbered(20_000))), "t")
                .start();
        assertThat(scan.getInputStream().readNBytes(6)).asString(ISO_8859_1).isEqualTo("k00000");
        scan.getInputStream().close();
        assertThat(scan.getErrorStream()).isEmpty();
        assertThat(scan.waitFor()).isEqualTo(ExitStatus.PIPE_CLOSED);
    }

    @Test
    void aKilledLoadLeavesNothingThatOpens() throws Exception {
        Path store = Stores.make(temp.resolve("a"), Map.of("first", Map.of("k", "v"), "last", Stores.numbered(20_000)));
        String dump = tool("dump", store).output();
        Path target = temp.resolve("b");
        Process load = jar("load", target).start();
        try {
            // Far more than a pipe holds, so the first tree has been committed by the time that this returns.
            load.getOutputStream().write(dump.getBytes(ISO_8859_1), 0, dump.length() / 2);
        } finally {
            load.toHandle().destroyForcibly();
            load.waitFor();
        }
        assertThatThrownBy(() -> PioStore.open(target)).isInstanceOf(StoreException.class);
        tool("info", target).assertRefused("has not finished");
        Run.withInput(dump, "load", target).assertRefused("has not finished");
    }

    @Test
    void aStoreMayBeLargerThanTheHeapButAValueMayNot() throws Exception {
        Path dump = temp.resolve("dump");
        Path store = temp.resolve("store");
        writeDump(dump, 10_000, 4000);
        for (List<?> command : List.of(
                List.of("load", store, dump),
                List.of("dump", store, temp.resolve("again")),
                List.of("backup", store, temp.resolve("backup")))) {
            inSmallHeap(command.toArray()).output();
        }
        assertThat(Files.mismatch(dump, temp.resolve("again"))).isEqualTo(-1);

        writeDump(dump, 1, 32 << 20);
        inSmallHeap("load", temp.resolve("large"), dump).assertFails(ExitStatus.FAILED, "-Xmx");
        assertThat(temp.resolve("large")).doesNotExist();
    }

    @Test
    void eachCommandInTheManualHasHelpWithAnExample() throws Exception {
        String help = finish(jar("--help").start()).output();
        List<String> commands = Files.readString(Path.of("../docs/tool.md"))
                .lines()
                .filter(line -> line.matches("\\| `[a-z]+ STORE.*"))
                .map(line -> line.substring(3, line.indexOf(" STORE")))
                .toList();
        assertThat(commands).contains("info", "salvage").allSatisfy(command -> {
            assertThat(help).contains("\n  " + command + " ");
            assertThat(tool(command, "--help").output()).contains("Examples:\n  piotree-tool " + command + " ");
        });
    }

    @Test
    void anImportNeedsItsSourceClosedAndMayBeLargerThanTheHeap() throws Exception {
        Path source = temp.resolve("rocks");
        Path store = temp.resolve("store");
        try (Rocks rocks = new Rocks(source)) {
            for (int i = 0; i < 10_000; i++) {
                rocks.put("default", Map.of("k" + i, "v".repeat(4000)));
            }
            rocks.flush();
            inSmallHeap("import-rocksdb", source, store).assertRefused("is open in another process");
        }
        assertThat(inSmallHeap("import-rocksdb", source, store).output()).contains("Imported 10,000 entries in 1 tree");
        assertThat(tool("get", store, "default", "k9999").output()).isEqualTo("v".repeat(4000) + "\n");
    }

    @Test
    void onlyAnImportNeedsRocksDbAndItSaysWhyThatCannotLoad() throws Exception {
        Path source = temp.resolve("rocks");
        Path store = temp.resolve("store");
        new Rocks(source).close();
        withFlag("-Dos.arch=s390x", "import-rocksdb", source, store)
                .assertFails(ExitStatus.FAILED, "on s390x: import on another machine");
        withFlag("-Djava.io.tmpdir=" + source.resolve("CURRENT"), "import-rocksdb", source, store)
                .assertFails(ExitStatus.FAILED, "name another with java -Djava.io.tmpdir");
        assertThat(store).doesNotExist();
        assertThat(withFlag("-verbose:class", "info", Stores.make(store, Stores.SMALL))
                        .output())
                .contains("io.piotree.PioStore")
                .doesNotContain("org.rocksdb");
    }

    @Test
    void theJarCarriesRocksDbForFourPlatformsWithItsNotice() throws Exception {
        try (JarFile jar = new JarFile(System.getProperty("shaded.jar"))) {
            assertThat(jar.stream().map(JarEntry::getName).filter(name -> name.startsWith("librocksdbjni")))
                    .containsExactlyInAnyOrder(
                            "librocksdbjni-linux64.so",
                            "librocksdbjni-linux-aarch64.so",
                            "librocksdbjni-osx-x86_64.jnilib",
                            "librocksdbjni-osx-arm64.jnilib");
            assertThat(jar.getInputStream(jar.getEntry("META-INF/NOTICE")))
                    .asString(ISO_8859_1)
                    .contains("RocksDB", "Jackson");
        }
    }

    private static void writeDump(Path file, int entries, int valueLength) throws IOException {
        try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(file))) {
            DumpWriter writer = new DumpWriter(out);
            writer.tree("t");
            byte[] value = "v".repeat(valueLength).getBytes(ISO_8859_1);
            for (int i = 0; i < entries; i++) {
                writer.entry(Codecs.INT.encode(i), value, Optional.empty());
            }
            writer.end();
        }
    }

    private static Run inSmallHeap(Object... arguments) throws IOException, InterruptedException {
        return withFlag("-Xmx32m", arguments);
    }

    private static Run withFlag(String flag, Object... arguments) throws IOException, InterruptedException {
        ProcessBuilder builder = jar(arguments);
        builder.command().add(1, flag);
        return finish(builder.start());
    }

    private static ProcessBuilder jar(Object... arguments) {
        Path java = Path.of(System.getProperty("java.home"), "bin", "java");
        ProcessBuilder builder = new ProcessBuilder(Stream.concat(
                        Stream.of(java, "-XX:TieredStopAtLevel=1", "-jar", System.getProperty("shaded.jar")),
                        Stream.of(arguments))
                .map(Object::toString)
                .toArray(String[]::new));
        // The JVM announces these on stderr.
        builder.environment().keySet().removeIf(name -> name.matches(".*JAVA_(TOOL_)?OPTIONS"));
        return builder;
    }

    private static Run finish(Process process) throws IOException, InterruptedException {
        String out = new String(process.getInputStream().readAllBytes(), ISO_8859_1);
        String err = new String(process.getErrorStream().readAllBytes(), ISO_8859_1);
        return new Run(process.waitFor(), out, err);
    }
}
