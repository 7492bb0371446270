package io.piotree.baselines.flash;

import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A sorted map from ints to values of one length, on a simulated chip, for one thread at a time.
 *
 * <p>The entries are on the chip, and the tables that say where each node lies are in memory, so an index cannot be
 * reopened. Nodes do not merge. When the chip fills, a call throws {@link IllegalStateException}, and so does each
 * later call.
 */
public final class FlashIndex {
    private final Tree tree;
    private final Layout layout;

    /** Still set after a call that threw, which may have left a split half done. */
    private boolean inCall;

    FlashIndex(Tree tree, Layout layout) {
        this.tree = tree;
        this.layout = layout;
    }

    /** Adds an entry, or replaces the key's value. The caller may reuse the array. */
    public void insert(int key, byte[] value) {
        if (value.length != layout.options.valueBytes()) {
            throw new IllegalArgumentException(
                    "a value must have " + layout.options.valueBytes() + " bytes, not " + value.length);
        }
        run(() -> tree.insert(key, value));
    }

    /** The key's value, or null if it is absent. */
    public byte @Nullable [] search(int key) {
        enter();
        byte[] value = tree.search(key);
        inCall = false;
        return value;
    }

    /** Does nothing if the key is absent. */
    public void delete(int key) {
        run(() -> tree.delete(key));
    }

    /** A copy of the entries from {@code low} to {@code high}, both included. */
    public NavigableMap<Integer, byte[]> range(int low, int high) {
        if (low > high) {
            throw new IllegalArgumentException("the range's low end " + low + " is above its high end " + high);
        }
        NavigableMap<Integer, byte[]> entries = new TreeMap<>();
        run(() -> tree.range(low, high, entries));
        return entries;
    }

    /**
     * Readies the index for reading, by folding every log area, appended key and buffer into sorted nodes. This is the
     * d-IPL paper's eager cleansing. A conventional B+-tree has nothing to do.
     */
    public void cleanse() {
        run(tree::cleanse);
    }

    /** Writes what the buffer pool has not yet written, and empties it. */
    public void evictAll() {
        run(tree::evictAll);
    }

    /** The three-way comparisons made so far to find keys in nodes and buffers. */
    public long comparisons() {
        return layout.comparisons();
    }

    private void run(Runnable call) {
        enter();
        call.run();
        inCall = false;
    }

    private void enter() {
        if (inCall) {
            throw new IllegalStateException("the index is unusable, since an earlier call failed");
        }
        inCall = true;
    }
}
