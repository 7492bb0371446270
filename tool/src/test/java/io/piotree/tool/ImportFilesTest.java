package io.piotree.tool;

import static io.piotree.tool.Run.tool;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.rocksdb.Checkpoint;
import org.rocksdb.ColumnFamilyOptions;

/** The states in which an import may find its two directories. */
class ImportFilesTest extends ImportFixture {
    private static final Map<String, String> ONE = Map.of("k", "v");

    @Test
    void whatIsNoDatabaseIsRefused() throws Exception {
        tool("import-rocksdb", source, target).assertRefused("no such directory");
        tool("import-rocksdb", Files.createFile(temp.resolve("file")), target).assertRefused("is not a directory");
        Stores.make(source, Stores.SMALL);
        runImport().assertRefused("is not a RocksDB database");
    }

    @Test
    void aTargetThatIsTakenOrInTheSourceIsRefused() throws Exception {
        make();
        Stores.make(target, Stores.SMALL);
        Path link = Files.createSymbolicLink(temp.resolve("link"), source);
        Map<Path, String> before = Stores.files(temp);
        tool("import-rocksdb", source, target).assertRefused("is not empty");
        tool("import-rocksdb", source, source).assertRefused("is not empty");
        tool("import-rocksdb", source, source.resolve("new")).assertRefused("is inside");
        tool("import-rocksdb", source, link.resolve("new")).assertRefused("is inside");
        assertThat(Stores.files(temp)).isEqualTo(before);
    }

    @Test
    void aCheckpointOfALiveDatabaseIsImported() throws Exception {
        try (Rocks rocks = new Rocks(temp.resolve("live"));
                Checkpoint checkpoint = Checkpoint.create(rocks.db)) {
            rocks.put("default", ONE);
            checkpoint.createCheckpoint(source.toString());
            rocks.put("default", Map.of("later", "v"));
            assertImports(Map.of("default", ONE));
        }
    }

    @Test
    void aSourceThatIsReadOnlyAndHasNoOptionsIsImported() throws Exception {
        make();
        Rocks.deleteOptions(source);
        Rocks.files(source, ".*")
                .forEach(file -> assertThat(file.toFile().setReadOnly()).isTrue());
        assertThat(source.toFile().setReadOnly()).isTrue();
        assertThat(assertImports(Map.of("default", Stores.numbered(1000), "blobs", Stores.numbered(100))))
                .contains("No OPTIONS file");
    }

    @Test
    void aLogThatIsKeptElsewhereMustBeNamed() throws Exception {
        Path wal = temp.resolve("wal");
        try (Rocks rocks = new Rocks(source, Rocks.options().setWalDir(wal.toString()))) {
            rocks.put("default", ONE);
        }
        Map<Path, String> before = Stores.files(wal);
        runImport().assertRefused("in " + wal + ": say where that is now with --wal-dir");
        runImport("--wal-dir", temp.resolve("typo")).assertRefused("no such directory");
        runImport("--wal-dir", Files.createDirectory(temp.resolve("empty"))).assertRefused("has no write-ahead log");
        tool("import-rocksdb", source, wal.resolve("new"), "--wal-dir", wal).assertRefused("is inside");
        assertImports(Map.of("default", ONE), "--wal-dir", wal);
        assertThat(Stores.files(wal)).isEqualTo(before);
    }

    @Test
    void aSourceWithNoLogSaysSo() throws Exception {
        make();
        for (Path log : Rocks.files(source, ".*\\.log")) {
            Files.delete(log);
        }
        assertThat(runImport().output()).contains("No write-ahead log was found");
    }

    @Test
    @EnabledIfSystemProperty(named = "sun.jnu.encoding", matches = "UTF-8")
    void aPathThatRocksJavaCannotSpellIsNotCalledDamaged() throws Exception {
        make();
        source = Files.move(source, temp.resolve(Character.toString(0x1F600)));
        runImport().assertRefused("name a symbolic link");
        Path link = Files.createSymbolicLink(temp.resolve("link"), source);
        assertThat(tool("import-rocksdb", link, target).output()).contains("Imported 1,100 entries");
    }

    @Test
    void aLogWhoseLastWriteIsTornLosesOnlyThat() throws Exception {
        try (Rocks rocks = new Rocks(source)) {
            rocks.put("default", ONE).put("default", Map.of("torn", "value"));
        }
        Path log = Rocks.files(source, ".*\\.log").get(0);
        Files.write(log, Arrays.copyOf(Files.readAllBytes(log), (int) Files.size(log) - 3));
        assertImports(Map.of("default", ONE));
    }

    @ParameterizedTest
    @ValueSource(strings = {".*\\.sst", ".*\\.blob", ".*\\.log", "MANIFEST.*", "CURRENT"})
    void damageIsReported(String pattern) throws Exception {
        make();
        for (Path file : Rocks.files(source, pattern)) {
            byte[] bytes = Files.readAllBytes(file);
            bytes[bytes.length / 3] ^= 0x55;
            Files.write(file, bytes);
        }
        runImport().assertFails(ExitStatus.DAMAGED, "is damaged or incomplete");
    }

    @ParameterizedTest
    @ValueSource(strings = {".*\\.sst", ".*\\.blob", "MANIFEST.*"})
    void aMissingFileIsNamed(String pattern) throws Exception {
        make();
        Path file = Rocks.files(source, pattern).get(0);
        Files.delete(file);
        runImport().assertFails(ExitStatus.DAMAGED, file.getFileName().toString());
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aWriterThatTheLockMissedIsNoticed(boolean readFails) throws Exception {
        // A process's own locks never conflict.
        try (Rocks rocks = new Rocks(source);
                RocksDirectory directory = RocksDirectory.hold(source, null)) {
            rocks.put("default", ONE);
            assertThatThrownBy(() -> directory.whileUnchanged(() -> {
                        if (readFails) {
                            throw new IOException("a table has gone");
                        }
                    }))
                    .isInstanceOf(RefusedException.class)
                    .hasMessageContaining("changed while it was read");
        }
    }

    /** With tables, a blob file and a log. */
    private void make() throws Exception {
        try (Rocks rocks = new Rocks(source)) {
            rocks.create("blobs", new ColumnFamilyOptions().setEnableBlobFiles(true));
            rocks.put("blobs", Stores.numbered(100)).put("default", Stores.numbered(1000));
            rocks.flush().put("default", Stores.numbered(500));
        }
    }
}
