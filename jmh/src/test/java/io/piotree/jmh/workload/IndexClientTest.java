package io.piotree.jmh.workload;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.piotree.IoBackend;
import io.piotree.baselines.IndexKind;
import io.piotree.baselines.IndexOptions;
import io.piotree.baselines.IndexStore;
import io.piotree.baselines.index.Index;
import java.nio.file.Path;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each of the client's checks can fail. */
class IndexClientTest {
    private final Dataset data = new Dataset(100, 8, 8);
    private IndexStore store;
    private Index index;
    private IndexClient client;

    @BeforeEach
    void load(@TempDir Path directory) {
        store = IndexKind.BTREE.open(directory, IndexOptions.of(1 << 20, IoBackend.AUTO));
        index = store.index("a");
        client = new IndexClient(index, data);
        client.load();
        client.range(100);
    }

    @AfterEach
    void close() {
        store.close();
    }

    @Test
    void aWrongValueFailsASearchAndARange() {
        index.put(data.key(50, data.newKey()), data.newValue());
        assertThatThrownBy(() -> IntStream.range(0, 2000).forEach(unused -> client.search()))
                .hasMessage("entry 50 has a wrong value");
        assertThatThrownBy(() -> client.range(100)).hasMessage("entry 50 has a wrong value");
    }

    @Test
    void aRangeThatEndsEarlyFails() {
        index.delete(data.key(99, data.newKey()));
        assertThatThrownBy(() -> client.range(100)).hasMessage("a range of 100 entries gave 99");
    }

    @Test
    void aLostInsertFails() {
        client.insert();
        client.checkInserts();
        index.delete(data.absentKey(data.shuffled(0), data.newKey()));
        assertThatThrownBy(client::checkInserts).hasMessageContaining("is missing");
    }
}
