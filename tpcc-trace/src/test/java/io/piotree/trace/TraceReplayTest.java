package io.piotree.trace;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.piotree.IoBackend;
import io.piotree.baselines.IndexKind;
import io.piotree.baselines.IndexOptions;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TraceReplayTest {
    @TempDir
    Path temp;

    @Test
    void oneTraceReplaysManyTimes() throws IOException {
        IndexOptions options = IndexOptions.of(1 << 20, IoBackend.AUTO);
        Path directory = temp.resolve("store");
        try (TraceReplay replay = TraceReplay.of(Traces.write(temp, Traces.small() + "search\tpeople\t(9)\t\t\t1\n"))) {
            for (int threads : List.of(1, 3)) {
                TraceReplay.Result result = replay.run(IndexKind.PIO, options, threads, directory);

                assertThat(result.operations()).isEqualTo(15);
                assertThat(result.mismatches()).isEqualTo(1);
                assertThat(result.secondsByKind().keySet())
                        .containsExactly("search", "insert", "range", "rrange", "delete");
                assertThat(result.io().writes()).isPositive();
                assertThat(directory).doesNotExist();
            }
            assertThatThrownBy(() -> replay.run(IndexKind.BTREE, options, 2, directory))
                    .isInstanceOf(IllegalArgumentException.class)
                    .hasMessage("btree takes only one thread. These take more: pio, blink");
        }
    }
}
