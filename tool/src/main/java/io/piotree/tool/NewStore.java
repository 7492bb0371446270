package io.piotree.tool;

import io.piotree.BulkLoader;
import io.piotree.PioStore;
import java.io.IOException;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Fills a staged store with one bulk load for each tree. */
final class NewStore implements Destination, AutoCloseable {
    private final Staging staging;
    private final PioStore store;
    private final Set<String> trees = new HashSet<>();
    /** Also read for progress, by another thread. */
    private final AtomicLong entries = new AtomicLong();

    private @Nullable BulkLoader loader;

    NewStore(Staging staging) {
        this.staging = staging;
        this.store = PioStore.open(staging.path(), StoreCommand.OPTIONS);
    }

    @Override
    public void tree(String name) {
        if (!trees.add(name)) {
            throw new IllegalArgumentException("the tree " + Notation.name(name) + " comes twice");
        }
        endTree();
        loader = store.tree(name).bulkLoader();
    }

    @Override
    public void entry(byte[] key, byte[] value) {
        if (loader == null) {
            throw new IllegalStateException("an entry came before any tree");
        }
        loader.add(key, value);
        entries.incrementAndGet();
    }

    long entries() {
        return entries.get();
    }

    String summary() {
        return Words.entries(entries()) + " in " + Words.trees(trees.size());
    }

    void publish() throws IOException {
        endTree();
        store.close();
        staging.publish();
    }

    @Override
    public void close() {
        try (store) {
            if (loader != null) {
                loader.close();
            }
        }
    }

    private void endTree() {
        if (loader != null) {
            loader.commit();
            loader = null;
        }
    }
}
