package io.piotree.engine.staging;

import static java.util.Objects.requireNonNull;

import io.piotree.engine.commit.Health;
import io.piotree.engine.flush.StoreParts;
import io.piotree.entry.Entry;
import io.piotree.entry.EntryCursor;
import io.piotree.io.os.Uses;
import io.piotree.storage.Counter;
import io.piotree.tree.update.NodeWriter;
import io.piotree.tree.update.TreeLoader;
import java.io.IOException;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.IntFunction;

/**
 * Writes that have been moved to the disk: the last on each key, as a {@link PrivateTree} for each tree. Nothing
 * durable refers to its space, so a crash frees that. Safe across threads.
 */
final class SpilledRun {
    private final NavigableMap<Integer, PrivateTree> trees = new TreeMap<>();
    private final int merges;
    private final int generation;
    private final Uses uses;

    private SpilledRun(int merges, int generation, NodeWriter writer) {
        this.merges = merges;
        this.generation = generation;
        this.uses = new Uses(writer::close);
    }

    /** {@code merges} is how many its entries have been through. */
    static SpilledRun write(StoreParts store, Set<Integer> trees, IntFunction<EntryCursor> entries, int merges)
            throws IOException {
        int generation = store.health().generation();
        NodeWriter writer = store.nodeWriter(false);
        SpilledRun run = new SpilledRun(merges, generation, writer);
        try {
            for (int tree : trees) {
                run.trees.put(tree, requireNonNull(PrivateTree.finish(store, load(writer, entries.apply(tree)))));
            }
        } catch (IOException | RuntimeException | Error e) {
            run.close();
            throw e;
        }
        store.counters().add(Counter.SPILLS, 1);
        return run;
    }

    private static TreeLoader load(NodeWriter writer, EntryCursor entries) throws IOException {
        try {
            TreeLoader loader = new TreeLoader(writer);
            for (Entry entry = entries.next(); entry != null; entry = entries.next()) {
                loader.add(entry);
            }
            return loader;
        } finally {
            entries.close();
        }
    }

    NavigableMap<Integer, PrivateTree> trees() {
        return trees;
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
