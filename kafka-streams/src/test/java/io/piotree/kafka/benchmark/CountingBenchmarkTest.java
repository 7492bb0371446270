package io.piotree.kafka.benchmark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.piotree.kafka.PioStores;
import io.piotree.kafka.TaskContext;
import io.piotree.kafka.benchmark.CountingBenchmark.Row;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.state.KeyValueBytesStoreSupplier;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CountingBenchmarkTest {
    @TempDir
    Path directory;

    @Test
    void aTinyRunFillsTheTableAndLeavesNothing() throws IOException {
        List<Row> rows = CountingBenchmark.run(directory, 5000, 2_000_000);

        assertThat(rows)
                .hasSize(3)
                .allMatch(row -> row.ours() > 0 && row.theirs() > 0 && row.oursHeld() > 0 && row.theirsHeld() > 0);
        assertThat(CountingBenchmark.table(rows)).hasLineCount(5).contains("Restore", "uniform", "Zipf");
        assertThat(directory).isEmptyDirectory();
    }

    @Test
    void aWrongAnswerEndsTheRun() {
        KeyValueBytesStoreSupplier supplier = PioStores.persistentTimestampedKeyValueStore("counts");
        Counts counts = new Counts(supplier, directory, Map.of(), 1);
        counts.restore();
        KeyValueStore<Bytes, byte[]> store = new TaskContext(directory, Map.of()).open(supplier);
        try (KeyValueIterator<Bytes, byte[]> all = store.all()) {
            store.put(all.peekNextKey(), new byte[16]);
        }
        store.close();

        counts.open();
        assertThatThrownBy(counts::checkAll).hasMessageContaining("does not hold");
        assertThatThrownBy(() -> counts.count(false, 1)).hasMessageContaining("wrong count");
        counts.close();
    }
}
