package io.piotree.engine.write;

import io.piotree.engine.flush.StoreParts;
import io.piotree.engine.read.Handles;
import io.piotree.engine.staging.PrivateTree;
import io.piotree.entry.Entry;
import io.piotree.tree.update.NodeWriter;
import io.piotree.tree.update.TreeLoader;
import java.io.IOException;
import java.lang.ref.Reference;

/** Builds leaves from sorted entries, past the log and the OPQ. One flush end makes all of them part of a tree. */
public final class BulkLoad implements AutoCloseable {
    private final StoreParts store;
    private final LargeCommits large;
    private final int tree;
    private final int generation;
    private final NodeWriter writer;
    private final TreeLoader loader;
    private final Operations operations;
    private final Entry entry = new Entry();
    private final Handles.Handle handle;

    public BulkLoad(StoreParts store, LargeCommits large, Operations operations, Handles handles, int tree) {
        store.commits().current().catalogue().checkNotDropped(tree);
        this.store = store;
        this.large = large;
        this.tree = tree;
        this.generation = store.health().generation();
        this.writer = store.nodeWriter(false);
        this.loader = new TreeLoader(writer);
        this.operations = operations;
        this.handle = handles.track(this, "bulk loader", writer::close);
    }

    /** The time to live is as {@link Operations} takes it. */
    public void add(byte[] key, byte[] value, long timeToLive) throws IOException {
        store.health().checkWritable();
        try {
            loader.add(entry.view(operations.put(tree, key, value, timeToLive)));
        } finally {
            Reference.reachabilityFence(this);
        }
    }

    public void commit() throws IOException {
        store.health().checkWritable();
        store.commits().current().catalogue().checkNotDropped(tree);
        PrivateTree loaded = PrivateTree.finish(store, loader);
        if (loaded != null) {
            large.load(tree, loaded, writer, generation);
        }
    }

    @Override
    public void close() {
        try {
            handle.end();
        } finally {
            Reference.reachabilityFence(this);
        }
    }
}
