package io.piotree.engine.staging;

import io.piotree.engine.commit.Health;
import io.piotree.engine.flush.StoreParts;
import io.piotree.entry.Bounds;
import io.piotree.entry.Entry;
import io.piotree.entry.EntryCursor;
import io.piotree.io.os.Uses;
import io.piotree.opq.QueuedRanges;
import io.piotree.storage.Counter;
import io.piotree.tree.node.Resolver;
import io.piotree.tree.update.NodeWriter;
import io.piotree.tree.update.TreeLoader;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Writes that have been moved to the disk: the last on each key, as a {@link PrivateTree} for each tree. Nothing
 * durable refers to its space, so a crash frees that. Safe across threads.
 */
final class SpilledRun {
    private final NavigableMap<Integer, PrivateTree> trees = new TreeMap<>();
    private final Map<Integer, QueuedRanges> deleted = new HashMap<>();
    private final int merges;
    private final int generation;
    private final Uses uses;

    private SpilledRun(int merges, int generation, NodeWriter writer) {
        this.merges = merges;
        this.generation = generation;
        this.uses = new Uses(writer::close);
    }

    /** {@code merges} is how many its entries have been through. */
    static SpilledRun write(StoreParts store, Set<Integer> trees, IntFunction<List<Layer>> layers, int merges)
            throws IOException {
        int generation = store.health().generation();
        NodeWriter writer = store.nodeWriter(false);
        SpilledRun run = new SpilledRun(merges, generation, writer);
        try {
            for (int tree : trees) {
                List<Layer> own = layers.apply(tree);
                EntryCursor entries = Layer.open(
                        own, bounds -> () -> null, Bounds.ALL, store.data().path());
                PrivateTree spilled = PrivateTree.finish(
                        store,
                        load(
                                writer,
                                entries,
                                store.resolverOf(store.commits().current().tree(tree))));
                if (spilled != null) {
                    run.trees.put(tree, spilled);
                }
                run.deleted.put(tree, Layer.deletedBy(own));
            }
        } catch (IOException | RuntimeException | Error e) {
            run.close();
            throw e;
        }
        store.counters().add(Counter.SPILLS, 1);
        return run;
    }

    private static TreeLoader load(NodeWriter writer, EntryCursor entries, Resolver resolver) throws IOException {
        try {
            TreeLoader loader = new TreeLoader(writer);
            for (Entry entry = entries.next(); entry != null; entry = entries.next()) {
                loader.add(resolver.flat(entry));
            }
            return loader;
        } finally {
            entries.close();
        }
    }

    NavigableMap<Integer, PrivateTree> trees() {
        return trees;
    }

    /** Those that it has entries or ranges for. */
    Set<Integer> ids() {
        return deleted.keySet();
    }

    Layer layerOf(int tree) {
        PrivateTree spilled = trees.get(tree);
        return new Layer(
                bounds -> spilled == null ? () -> null : spilled.cursor(bounds),
                deleted.getOrDefault(tree, QueuedRanges.EMPTY));
    }

    /** The key's entry, or null. */
    @Nullable
    Entry find(int tree, byte[] key) throws IOException {
        PrivateTree spilled = trees.get(tree);
        Entry found = new Entry();
        return spilled != null && spilled.find(key, found) ? found : null;
    }

    int merges() {
        return merges;
    }

    /** It is never synced, so a fault since may have lost some of it. */
    void checkIntact(Health health) throws IOException {
        health.checkGeneration(generation);
    }

    /** Keeps its space until {@link #release}, though it be closed meanwhile. It must be open. */
    void hold() {
        if (!uses.tryEnter()) {
            throw new IllegalStateException("the run is closed");
        }
    }

    void release() {
        uses.leave();
    }

    void close() {
        uses.close();
    }
}
