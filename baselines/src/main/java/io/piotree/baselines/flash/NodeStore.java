package io.piotree.baselines.flash;

import org.jspecify.annotations.Nullable;

/** How a {@link BTree}'s nodes reach the chip. Nodes go by id, so none is pinned and two frames are enough. */
interface NodeStore {
    /** The new right half of a node, and its least key. */
    record Split(int key, int right) {}

    /** Stores a new root, and returns its id. */
    int createRoot(SortedNode root);

    /** The node in key order, valid until the next change to the store. The caller must not change it. */
    SortedNode read(int id);

    default byte @Nullable [] search(int leaf, int key) {
        return read(leaf).get(key);
    }

    /** Adds or replaces an entry, or changes nothing and returns false if the node must split first. */
    boolean put(int id, int key, byte[] payload);

    void remove(int leaf, int key);

    Split split(int id);

    void cleanse();

    void evictAll();
}
