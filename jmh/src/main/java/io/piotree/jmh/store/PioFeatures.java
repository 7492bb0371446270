package io.piotree.jmh.store;

import io.piotree.Codecs;
import io.piotree.Durability;
import io.piotree.Merger;
import io.piotree.PioStore;
import io.piotree.PioTree;
import io.piotree.StoreOptions;
import io.piotree.TreeOptions;
import java.nio.file.Path;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** One tree of a piotree store. */
final class PioFeatures implements Features {
    private final PioStore store;
    private final PioTree tree;

    PioFeatures(Path directory, Use use, int secondsToLive) {
        store = PioStore.open(directory, StoreOptions.defaults().withDurability(Durability.BUFFERED));
        tree = store.tree(
                "benchmark",
                switch (use) {
                    case COUNTERS -> TreeOptions.defaults().withMerger(Merger.ADD_LONGS);
                    case LISTS -> TreeOptions.defaults().withMerger(Merger.APPEND);
                    case EXPIRY -> TreeOptions.defaults().withTimeToLive(Duration.ofSeconds(secondsToLive));
                });
    }

    @Override
    public void put(byte[] key, byte[] value) {
        tree.put(key, value);
    }

    @Override
    public void merge(byte[] key, byte[] operand) {
        tree.merge(key, operand);
    }

    @Override
    public byte @Nullable [] get(byte[] key) {
        return tree.get(key);
    }

    @Override
    public byte[] encode(long number) {
        return Codecs.LONG.encode(number);
    }

    @Override
    public void finish() {
        store.checkpoint();
    }

    @Override
    public void close() {
        store.close();
    }
}
