package io.piotree.flink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.state.StateBackend;
import org.apache.flink.runtime.state.StateBackendLoader;
import org.apache.flink.util.InstantiationUtil;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PioStateBackendTest {
    @Test
    void aReleaseThatLacksWhatItUsesIsNamed() {
        for (String early : List.of("1.20.3", "2.0.2")) {
            assertThatThrownBy(() -> PioStateBackendFactory.checkRelease(early))
                    .hasMessageContaining("2.1 or later")
                    .hasMessageContaining(early);
        }
    }

    @Test
    void storesTakeTurnsAtTheDirectoriesThatAreSet(@TempDir Path directory) throws Exception {
        List<Path> disks = List.of(directory.resolve("one"), directory.resolve("two"));
        Configuration settings = Configuration.fromMap(Map.of(
                "state.backend.type",
                PioStateBackendFactory.class.getName(),
                "state.backend.piotree.localdir",
                disks.get(0) + ";" + disks.get(1)));
        StateBackend backend = InstantiationUtil.clone(StateBackendLoader.loadStateBackendFromConfig(
                settings, getClass().getClassLoader(), null));
        try (Slot slot = new Slot(directory, 4 << 20)) {
            try (Subtasks job = new Subtasks(slot, backend, 2, List.of(), new Subtasks.Model())) {
                job.assertMatchesModel();
                assertThat(disks)
                        .allSatisfy(disk -> assertThat(disk.toFile().list()).hasSize(1));
            }
            assertThat(disks).allSatisfy(disk -> assertThat(disk).isEmptyDirectory());
        }
    }
}
