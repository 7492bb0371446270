package io.piotree.tree.search;

import io.piotree.entry.Bounds;
import io.piotree.tree.node.InternalNode;
import io.piotree.tree.node.Leaf;
import io.piotree.tree.node.NodeReader;
import io.piotree.tree.node.NodeRef;
import io.piotree.tree.node.Root;
import io.piotree.tree.node.Run;
import io.piotree.tree.node.SegmentRef;
import io.piotree.tree.node.Sought;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The segment of a leaf's base in which a walk starts. It is found as a lookup's is, by one descent that searches the
 * nodes where they are cached, and for most short scans it is all that there is to read.
 */
public final class FirstSegment {
    private final NodeReader nodes;
    private final Bounds walk;
    private final Leaf leaf;
    private final SegmentRef base;
    private final List<SegmentRef> buffered = new ArrayList<>();
    private @Nullable NodeRef parent;
    /** The part of the walk that belongs in the segment, and in one segment of each of the buffer's runs. */
    private Bounds keys;

    private boolean isWholeWalk = true;

    private @Nullable List<Run.Cursor> readAlready;

    FirstSegment(NodeReader nodes, Root root, Bounds walk) throws IOException {
        this.nodes = nodes;
        this.walk = walk;
        this.keys = walk;
        NodeRef ref = root.ref();
        for (int level = root.level(); level > 0; level--) {
            parent = ref;
            InternalNode node = nodes.startOf(ref, keys);
            ref = node.child(narrowTo(node.fences()));
        }
        leaf = new Leaf(ref);
        base = leaf.base(narrowTo(leaf.fences()));
        if (parent != null && parent.buffer() != null) {
            // One segment of each, however many of a run's entries are for these keys.
            for (Leaf run : nodes.runsThatMayHold(parent, Sought.ofRange(keys))) {
                buffered.add(run.base(narrowTo(run.fences())));
            }
        }
    }

    @SuppressWarnings("ReferenceEquality") // Any other bounds are what a gap has left of the walk, or a seek.
    boolean isOf(Bounds other) {
        return other == walk;
    }

    Bounds keys() {
        return keys;
    }

    boolean isWholeWalk() {
        return isWholeWalk;
    }

    /** As it is stored. */
    int length() {
        return base.length();
    }

    /** All that may have entries among its keys, newest first: the buffer's runs, the leaf's, and the segment. */
    List<SegmentRef> segments() {
        List<SegmentRef> all = new ArrayList<>(buffered);
        if (leaf.hasRuns() && leaf.runsMayHold(Sought.ofRange(keys))) {
            all.add(leaf.runs());
        }
        all.add(base);
        return all;
    }

    /** Takes those from the cache, or returns false. */
    boolean takeIfCached(List<SegmentRef> segments) {
        readAlready = nodes.cursorsIfCached(segments, keys);
        return readAlready != null;
    }

    /** Takes those from a batch, in which they come next. */
    void takeFrom(NodeReader.Segments batch, int count) throws IOException {
        readAlready = new ArrayList<>(2);
        for (int i = 0; i < count; i++) {
            batch.next().addCursors(keys, readAlready);
        }
    }

    /** Over those. Call it once. */
    List<Run.Cursor> cursors(BufferCosts costs) throws IOException {

        if (parent != null && parent.buffer() != null) {
            costs.add(parent, keys.low(), BufferCosts.ofScan(buffered.size()));
        }
        return readAlready != null ? readAlready : nodes.cursors(segments(), keys);
    }

    /** Returns the index of the first fence that the walk comes under, and ends the keys where it would leave that. */
    private int narrowTo(Run fences) {
        Overlap overlap = new Overlap(keys).start(fences);
        int index = overlap.nextIndex();
        if (!overlap.isDone()) {
            isWholeWalk = false;
            keys = keys.descending()
                    ? new Bounds(fences.key(index), keys.high(), true)
                    : new Bounds(keys.low(), fences.key(index + 1), false);
        }
        return index;
    }
}
