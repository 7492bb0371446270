package io.piotree.flink.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The benchmark at a small size, where its operators still check every answer. */
@Timeout(300)
class FlinkBenchmarkTest {
    @TempDir
    Path directory;

    @ParameterizedTest
    @CsvSource({
        "PIOTREE, COUNTS, true",
        "PIOTREE, JOIN, true",
        "PIOTREE, JOIN, false",
        "ROCKSDB, COUNTS, false",
        "FORST, JOIN, true"
    })
    void itMeasuresARate(Backend backend, Work work, boolean async) throws Exception {
        assertThat(new Trial(directory, backend, true, 16, 12_000, 1).rate(work, async))
                .isPositive();
    }

    @Test
    void itMeasuresCheckpointsAndRescales() throws Exception {
        List<Double> figures = new Trial(directory, Backend.PIOTREE, false, 16, 12_000, 1).checkpoints();
        assertThat(figures).hasSize(5).allMatch(figure -> figure > 0);
        assertThat(figures.get(1)).as("the bytes of one checkpoint").isLessThan(figures.get(2) / 20);
    }
}
