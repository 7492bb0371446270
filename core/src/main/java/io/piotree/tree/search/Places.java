package io.piotree.tree.search;

import static java.util.Objects.requireNonNull;

import io.piotree.entry.Keys;
import io.piotree.tree.node.Buffer;
import io.piotree.tree.node.FilterCache;
import io.piotree.tree.node.InternalNode;
import io.piotree.tree.node.Leaf;
import io.piotree.tree.node.NodeCache;
import io.piotree.tree.node.NodeReader;
import io.piotree.tree.node.NodeRef;
import io.piotree.tree.node.Root;
import io.piotree.tree.node.SegmentRef;
import io.piotree.tree.node.Sought;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The segments that may hold one key's last entry, newest first: in the runs of its parent's buffer, in its leaf's
 * runs, and in its leaf's base. Filters rule most of them out.
 */
final class Places {
    final byte[] key;
    final Leaf leaf;
    /** Null if the leaf is the root. */
    final @Nullable NodeRef parent;

    private final long hash;
    private final List<Leaf> buffered;
    private int next;
    private boolean reachedBase;

    /** Takes those of the buffer's runs that may hold the key. */
    Places(byte[] key, long hash, @Nullable NodeRef parent, List<Leaf> buffered, Leaf leaf) {
        this.key = key;
        this.hash = hash;
        this.parent = parent;
        this.buffered = buffered;
        this.leaf = leaf;
    }

    /** Follows a key's path, with one read a level at most. */
    static Places of(NodeReader nodes, Root root, byte[] key) throws IOException {
        long hash = Keys.hash(key, 0, key.length);
        if (root.level() == 0) {
            return new Places(key, hash, null, List.of(), new Leaf(root.ref()));
        }
        NodeRef parent = root.ref();
        for (int level = root.level(); level > 1; level--) {
            parent = nodes.childFor(parent, key);
        }
        NodeRef list = parent.buffer();
        NodeRef leaf =
                list == null ? nodes.childFor(parent, key) : nodes.cache().childFor(parent.segment(), key);
        if (leaf != null) {
            return new Places(key, hash, parent, nodes.runsThatMayHold(parent, Sought.ofKey(hash)), new Leaf(leaf));
        }
        // One entry says where both lie, so they share a batch.
        List<SegmentRef> both = List.of(parent.segment(), requireNonNull(list).segment());
        try (NodeReader.Segments read = nodes.stream(both, NodeReader.Keep.ALWAYS)) {
            Leaf found = new Leaf(new InternalNode(read.next()).childFor(key));
            return new Places(key, hash, parent, new Buffer(read.next()).runsThatMayHold(Sought.ofKey(hash)), found);
        }
    }

    /** The same, or null if the path leaves the cache. */
    static @Nullable Places ifCached(NodeCache cache, Root root, byte[] key) {
        NodeRef parent = null;
        NodeRef ref = root.ref();
        for (int level = root.level(); level > 0; level--) {
            parent = ref;
            ref = cache.childFor(parent.segment(), key);
            if (ref == null) {
                return null;
            }
        }
        long hash = Keys.hash(key, 0, key.length);
        NodeRef buffer = parent == null ? null : parent.buffer();
        List<Leaf> runs = buffer == null ? List.of() : cache.runsThatMayHold(buffer.segment(), Sought.ofKey(hash));
        return runs == null ? null : new Places(key, hash, parent, runs, new Leaf(ref));
    }

    /** Null once there is no other. */
    @Nullable
    SegmentRef next(FilterCache filters) {
        if (next < buffered.size()) {
            return buffered.get(next++).baseFor(key);
        } else if (next == buffered.size()) {
            next++;
            if (leaf.runsMayHold(hash)) {
                return leaf.runs();
            }
        }
        if (reachedBase || !filters.baseMayHold(leaf, hash)) {
            return null;
        }
        reachedBase = true;
        return leaf.baseFor(key);
    }

    boolean hasReachedBase() {
        return reachedBase;
    }

    boolean mayHoldOutsideValue() {
        return leaf.mayHoldOutsideValue(hash) || buffered.stream().anyMatch(run -> run.mayHoldOutsideValue(hash));
    }

    /** To be called once the search is over. The last place that it tried is taken to have been needed. */
    void charge(BufferCosts costs) {
        if (parent != null && parent.buffer() != null) {
            costs.add(parent, key, BufferCosts.LOOKUP + BufferCosts.READ * (next - 1));
        }
    }
}
