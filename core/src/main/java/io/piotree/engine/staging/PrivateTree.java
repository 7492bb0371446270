package io.piotree.engine.staging;

import io.piotree.engine.flush.LargeFlush;
import io.piotree.engine.flush.StoreParts;
import io.piotree.entry.Bounds;
import io.piotree.entry.Entry;
import io.piotree.entry.EntryCursor;
import io.piotree.storage.DataReader;
import io.piotree.tree.node.NodeReader;
import io.piotree.tree.node.Root;
import io.piotree.tree.search.BufferCosts;
import io.piotree.tree.search.MultiPathSearch;
import io.piotree.tree.search.ParallelRangeSearch;
import io.piotree.tree.search.ScanContext;
import io.piotree.tree.search.ScanHistory;
import io.piotree.tree.update.TreeLoader;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Leaves that no version has, and that someone is still to merge into one of the store's trees.
 *
 * @param keys from its first key to its last
 */
public record PrivateTree(NodeReader nodes, Root root, Bounds keys) implements LargeFlush.Source {
    /** Dozens may be merged at once, and none may read far ahead. */
    private static final int LONGEST_BATCH = 32 << 10;

    /** Writes what is left of a load. Returns null if it has no entry. */
    public static @Nullable PrivateTree finish(StoreParts store, TreeLoader loader) throws IOException {
        Root root = loader.finish();
        NodeReader nodes = new NodeReader(
                DataReader.forCallers(store.data()), store.caches().nodes());
        return root == null ? null : new PrivateTree(nodes, root, loader.keys());
    }

    /** Shows deletes too. */
    public EntryCursor cursor(Bounds bounds) {
        return keys.overlaps(bounds.low(), bounds.high())
                ? ParallelRangeSearch.open(
                        new ScanContext(nodes), root, bounds, new ScanHistory(LONGEST_BATCH), BufferCosts.IGNORED)
                : () -> null;
    }

    @Override
    public List<Bounds> deleted(int tree) {
        return List.of();
    }

    @Override
    public EntryCursor entries(int tree) {
        return cursor(Bounds.ALL);
    }

    boolean find(byte[] key, Entry found) throws IOException {
        return keys.contains(key) && MultiPathSearch.find(nodes, root, BufferCosts.IGNORED, key, found);
    }
}
