package io.piotree.kafka.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Tiny runs. Each benchmark checks its own answers. */
class OtherBenchmarksTest {
    @TempDir
    Path directory;

    @AfterEach
    void nothingIsLeft() {
        assertThat(directory).isEmptyDirectory();
    }

    @ParameterizedTest
    @EnumSource
    void windows(WindowsBenchmark.Work work) throws IOException {
        assertThat(WindowsBenchmark.row(directory, work, 4000)).matches("\\| " + work.label + "( \\| [\\d,.]+){3} \\|");
    }

    @Test
    void recovery() throws IOException {
        assertThat(RecoveryBenchmark.run(directory, 50_000, 2)).hasSize(2).allMatch(seconds -> seconds > 0);
    }

    @Test
    void throughABroker() throws Exception {
        List<String> rows = new ArrayList<>();
        BrokerBenchmark.run(directory, 800, rows::add);
        assertThat(rows).hasSize(4);
    }
}
