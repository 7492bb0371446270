package io.piotree;

import static io.piotree.Fixtures.key;
import static io.piotree.Fixtures.text;
import static org.assertj.core.api.Assertions.assertThat;

import io.piotree.engine.backup.Sizes;
import io.piotree.sim.SimulatedDisk;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import javax.crypto.SecretKey;
import org.junit.jupiter.api.Test;

/** Run by name, once for each new format of backups. It writes two generations in the clear, and two encrypted. */
class WriteGoldenBackups {
    static final String NAME = "backups-1";

    @Test
    void write() throws IOException {
        Generations generations = new Generations(new Sizes(1 << 10, 2 << 10));
        StringBuilder listing = new StringBuilder();
        for (SecretKey key : Arrays.asList(null, Fixtures.KEY)) {
            StoreOptions options = generations.withKey(key).keyed(Fixtures.SMALL.withClock(new TestClock()));
            try (PioStore store = Fixtures.stepped(new SimulatedDisk(), options.withChangeRetention(4096))) {
                PioTree tree = store.tree("t", TreeOptions.defaults().withMerger(Merger.ADD_LONGS));
                IntStream.range(0, 60).forEach(i -> tree.put(key(i), text(i, 40)));
                store.tree("empty");
                store.tree("large").put(key(1), new byte[100_000]);
                for (int i = 0; i < 2; i++) {
                    generations.add(store);
                    listing.append(String.join("\n", Generations.listingOf(store)) + "\n\n");
                    tree.delete(key(1));
                    tree.put(key(25), key(25), Duration.ofDays(1));
                    // It cannot be applied to a value that is no long.
                    tree.merge(key(50), Codecs.LONG.encode(1L));
                }
            }
        }
        Map<String, byte[]> files = new TreeMap<>();
        generations
                .disk()
                .list()
                .forEach(name -> files.put(name, generations.disk().contents(name)));
        new GoldenStore(files, listing.toString()).write(NAME);
        assertThat(GoldenStore.read(NAME).files()).hasSameSizeAs(files);
    }
}
