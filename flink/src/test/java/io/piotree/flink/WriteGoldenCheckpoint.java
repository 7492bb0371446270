package io.piotree.flink;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.flink.runtime.state.IncrementalRemoteKeyedStateHandle;
import org.apache.flink.runtime.state.StreamStateHandle;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Run by name, for a new format. It replaces no file. */
class WriteGoldenCheckpoint {
    @Test
    void write(@TempDir Path directory) throws Exception {
        try (Slot slot = new Slot(directory, 4 << 20);
                FileSystem zip = FileSystems.newFileSystem(GoldenCheckpoint.fileOf(1), Map.of("create", "true"))) {
            IncrementalRemoteKeyedStateHandle checkpoint = GoldenCheckpoint.take(slot);
            assertThat(checkpoint.getSharedState()).hasSize(3);
            copy(checkpoint.getMetaDataStateHandle(), zip.getPath(GoldenCheckpoint.MANIFEST));
            for (var file : checkpoint.getSharedState()) {
                copy(file.getHandle(), zip.getPath(file.getLocalPath()));
            }
        }
    }

    private static void copy(StreamStateHandle file, Path to) throws IOException {
        try (InputStream in = file.openInputStream()) {
            Files.copy(in, to);
        }
    }
}
