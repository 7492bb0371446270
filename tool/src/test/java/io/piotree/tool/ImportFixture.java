package io.piotree.tool;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;
import org.rocksdb.RocksDB;

/** Runs imports. Each must leave its source as it was, and one that fails must leave no store. */
abstract class ImportFixture {
    @TempDir
    Path temp;

    Path source;
    Path target;

    @BeforeEach
    void name() {
        RocksDB.loadLibrary();
        source = temp.resolve("rocks");
        target = temp.resolve("store");
    }

    Run runImport(Object... options) throws IOException {
        Map<Path, String> before = Stores.files(source);
        Run run = Run.tool(Stream.concat(Stream.of("import-rocksdb", source, target), Stream.of(options))
                .toArray());
        assertThat(Stores.files(source)).isEqualTo(before);
        if (run.status() != ExitStatus.OK) {
            assertThat(target).doesNotExist();
        }
        return run;
    }

    /** Returns the report. */
    String assertImports(Map<String, ? extends Map<String, String>> trees, Object... options) throws IOException {
        String report = runImport(options).output();
        assertThat(Stores.contents(target)).isEqualTo(trees);
        return report;
    }
}
