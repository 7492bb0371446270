package io.piotree.baselines.flash;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The B+-tree under every index. Leaves have no sibling links, which would cost a write to a neighbour on flash.
 * Neither paper says how nodes merge, and here they do not: a leaf that deletes have emptied waits for new keys.
 */
final class BTree implements Tree {
    private final NodeStore nodes;
    private final Layout layout;
    private int root;

    /** Leaves are at level 0. */
    private int rootLevel;

    BTree(NodeStore nodes, Layout layout) {
        this.nodes = nodes;
        this.layout = layout;
        root = nodes.createRoot(SortedNode.empty(layout, Image.LEAF));
    }

    @Override
    public void insert(int key, byte[] value) {
        while (!nodes.put(nodeAt(0, key), key, value)) {
            splitPath(key);
        }
    }

    @Override
    public byte @Nullable [] search(int key) {
        return nodes.search(nodeAt(0, key), key);
    }

    @Override
    public void delete(int key) {
        nodes.remove(nodeAt(0, key), key);
    }

    @Override
    public void range(int low, int high, Map<Integer, byte[]> into) {
        for (int id : nodesAt(0, low, high)) {
            SortedNode leaf = nodes.read(id);
            for (int i = leaf.floor(low); i < leaf.count() && leaf.key(i) <= high; i++) {
                if (leaf.key(i) >= low) {
                    into.put(leaf.key(i), leaf.payload(i));
                }
            }
        }
    }

    @Override
    public void cleanse() {
        nodes.cleanse();
    }

    @Override
    public void evictAll() {
        nodes.evictAll();
    }

    int rootLevel() {
        return rootLevel;
    }

    /** The node of a level that covers the key. */
    int nodeAt(int level, int key) {
        int id = root;
        for (int above = rootLevel; above > level; above--) {
            SortedNode node = nodes.read(id);
            id = node.child(node.floor(key));
        }
        return id;
    }

    /** The nodes of a level that cover the keys from {@code low} to {@code high}, in key order. */
    List<Integer> nodesAt(int level, int low, int high) {
        List<Integer> ids = List.of(root);
        for (int above = rootLevel; above > level; above--) {
            List<Integer> children = new ArrayList<>();
            for (int id : ids) {
                SortedNode node = nodes.read(id);
                for (int i = node.floor(low); i < node.count() && node.key(i) <= high; i++) {
                    children.add(node.child(i));
                }
            }
            ids = children;
        }
        return ids;
    }

    /** Splits the key's leaf and the full nodes directly above it, highest first, so each parent has room. */
    private void splitPath(int key) {
        int top = 0;
        while (top < rootLevel && nodes.read(nodeAt(top + 1, key)).isFull()) {
            top++;
        }
        for (int level = top; level >= 0; level--) {
            NodeStore.Split split = nodes.split(nodeAt(level, key));
            byte[] right = SortedNode.pointerTo(split.right());
            if (level < rootLevel) {
                nodes.put(nodeAt(level + 1, key), split.key(), right);
            } else {
                SortedNode above = SortedNode.empty(layout, Image.INTERNAL);
                above.put(Integer.MIN_VALUE, SortedNode.pointerTo(root));
                above.put(split.key(), right);
                root = nodes.createRoot(above);
                rootLevel++;
            }
        }
    }
}
