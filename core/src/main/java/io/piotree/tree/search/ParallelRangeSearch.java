package io.piotree.tree.search;

import static java.util.Objects.requireNonNull;

import io.piotree.entry.Bounds;
import io.piotree.entry.Entry;
import io.piotree.entry.EntryCursor;
import io.piotree.entry.Stride;
import io.piotree.tree.node.InternalNode;
import io.piotree.tree.node.Leaf;
import io.piotree.tree.node.LeafCursor;
import io.piotree.tree.node.NodeRef;
import io.piotree.tree.node.Root;
import io.piotree.tree.node.SegmentRef;
import io.piotree.tree.node.Sought;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The paper's prange: MPSearch for a range of keys. Leaves have no sibling links; each level reads ahead the children
 * that the level above finds within the bounds, and never one outside them.
 */
public final class ParallelRangeSearch implements EntryCursor, AutoCloseable {
    private final Bounds bounds;
    private final List<ReadAhead> levels = new ArrayList<>();

    /** For each leaf: its runs, if it has any, and then those segments of its base that overlap the bounds. */
    private final ReadAhead segments;

    private @Nullable LeafCursor leaf;

    /** All of a tree's entries within the bounds, deletes and what its buffers hold included. */
    public static EntryCursor open(
            ScanContext context, Root root, Bounds bounds, ScanHistory history, BufferCosts costs) {
        return new Stretches(context, root, bounds, history, costs);
    }

    /** It passes over buffers. */
    ParallelRangeSearch(ScanContext context, Root root, Bounds bounds, ReadAhead.Reach reach) {
        this.bounds = bounds;
        Children children = new Children(null, root.ref());
        for (int level = root.level(); level > 0; level--) {
            levels.add(new ReadAhead(context, children::nextInternal, reach.expecting(1)));
            children = new Children(levels.get(levels.size() - 1), null);
        }
        segments = new ReadAhead(context, new LeafSegments(children), reach);
        levels.add(segments);
    }

    /** What reads the leaves. */
    ReadAhead segments() {
        return segments;
    }

    @Override
    public @Nullable Stride stride(@Nullable Entry stop) {
        return leaf == null ? null : leaf.stride(stop);
    }

    /** Shows deletes too. */
    @Override
    public @Nullable Entry next() throws IOException {
        Entry entry = leaf == null ? null : leaf.next();
        while (entry == null) {
            leaf = nextLeaf();
            if (leaf == null) {
                return null;
            }
            entry = leaf.next();
        }
        return entry;
    }

    /** Waits out the read-ahead. To be called once. */
    @Override
    public void close() {

        levels.forEach(ReadAhead::close);
    }

    private @Nullable LeafCursor nextLeaf() throws IOException {
        SegmentRef first = segments.peek();
        if (first == null) {
            return null;
        }
        EntryCursor runs =
                first.index() == SegmentRef.APPENDED ? segments.next().cursor(bounds) : null;
        return new LeafCursor(() -> segments.nextOf(first.block()), runs, bounds, shadowed -> {});
    }

    /** The nodes of one level that overlap the bounds. */
    private final class Children {
        private final Overlap overlap = new Overlap(bounds);
        private final @Nullable ReadAhead parents;
        private @Nullable NodeRef root;
        private @Nullable InternalNode parent;

        Children(@Nullable ReadAhead parents, @Nullable NodeRef root) {
            this.parents = parents;
            this.root = root;
        }

        @Nullable
        NodeRef next() throws IOException {
            if (parents == null) {
                NodeRef only = root;
                root = null;
                return only;
            }
            if (overlap.isDone()) {
                if (parents.peek() == null) {
                    return null;
                }
                parent = new InternalNode(parents.next());
                overlap.start(parent.fences());
            }
            return requireNonNull(parent).child(overlap.nextIndex());
        }

        @Nullable
        SegmentRef nextInternal() throws IOException {
            NodeRef node = next();
            return node == null ? null : node.segment();
        }
    }

    private final class LeafSegments implements ReadAhead.Source {
        private final Overlap overlap = new Overlap(bounds);
        private final Sought sought = Sought.ofRange(bounds);
        private final Children leaves;
        private @Nullable Leaf current;

        LeafSegments(Children leaves) {
            this.leaves = leaves;
        }

        @Override
        public @Nullable SegmentRef next() throws IOException {
            if (overlap.isDone()) {
                NodeRef ref = leaves.next();
                if (ref == null) {
                    return null;
                }
                current = new Leaf(ref);
                overlap.start(current.fences());
                if (current.runsMayHold(sought)) {
                    return current.runs();
                }
            }
            return requireNonNull(current).base(overlap.nextIndex());
        }
    }
}
