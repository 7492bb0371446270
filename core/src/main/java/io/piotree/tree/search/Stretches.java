package io.piotree.tree.search;

import io.piotree.entry.Bounds;
import io.piotree.entry.Entry;
import io.piotree.entry.EntryCursor;
import io.piotree.entry.MergeCursor;
import io.piotree.entry.Stride;
import io.piotree.tree.node.InternalNode;
import io.piotree.tree.node.Leaf;
import io.piotree.tree.node.NodeRef;
import io.piotree.tree.node.Root;
import io.piotree.tree.node.Run;
import io.piotree.tree.node.Sought;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A scan of one tree's nodes, a stretch at a time. A scan that is likely to be short starts with a stretch of
 * {@linkplain FirstSegment one segment}. Any other is a prange: either of one parent, whose leaves are merged with its
 * buffer, or of neighbouring nodes that have none. No buffer is read until the walk comes to it.
 */
final class Stretches implements EntryCursor {
    /** A cursor's own memory allows for this much. */
    private static final int FEW_BYTES = 512;

    private final ScanContext context;
    private final Root root;
    private final Bounds bounds;
    private final ScanHistory history;
    private final BufferCosts costs;

    private @Nullable Bounds rest;
    private @Nullable EntryCursor stretch;
    private @Nullable ReadAhead leaves;
    private @Nullable BufferScan buffer;
    private int heldBytes;

    // Of the leaves' bases, by the stretches that have ended.
    private long usedBytes;
    private long usedSegments;

    Stretches(ScanContext context, Root root, Bounds bounds, ScanHistory history, BufferCosts costs) {
        this.context = context;
        this.root = root;
        this.bounds = bounds;
        this.rest = bounds;
        this.history = history;
        this.costs = costs;
    }

    @Override
    public @Nullable Entry next() throws IOException {
        Entry entry = stretch == null ? null : stretch.next();
        while (entry == null && rest != null) {
            endStretch();
            stretch = open(rest);
            entry = stretch.next();
        }
        return entry;
    }

    @Override
    public @Nullable Stride stride(@Nullable Entry stop) {
        return stretch == null ? null : stretch.stride(stop);
    }

    @Override
    public void close() {
        endStretch();
        history.record(usedSegments > 1 ? usedBytes : 0, bounds.sharedPrefix());
    }

    private void endStretch() {
        if (buffer != null) {
            buffer.close();
            buffer = null;
        }
        if (leaves != null) {
            usedBytes += leaves.bytesUsed();
            usedSegments += leaves.segmentsUsed();
            leaves = null;
        }
        if (stretch != null) {
            stretch.close();
            stretch = null;
        }
        hold(0);
    }

    private EntryCursor open(Bounds walk) throws IOException {
        FirstSegment first = context.first();
        if (first == null || !first.isOf(walk)) {
            boolean isShort = usedSegments == 0 && history.isShort();
            first = isShort || walk.hasEnd() ? new FirstSegment(context.nodes(), root, walk) : null;
            if (first == null || !(isShort || first.isWholeWalk())) {
                return openRange(walk);
            }
        }
        rest = first.isWholeWalk() ? null : walk.after(first.keys());
        return open(first);
    }

    private EntryCursor open(FirstSegment first) throws IOException {
        List<Run.Cursor> cursors = first.cursors(costs);
        int bytes = Run.Cursor.bytesHeldBy(cursors);
        hold(bytes > FEW_BYTES ? bytes : 0);
        usedBytes += first.length();
        usedSegments++;
        return MergeCursor.of(cursors, bounds.descending());
    }

    private void hold(int bytes) {
        if (bytes != heldBytes) {
            context.memory().add(bytes - heldBytes);
            heldBytes = bytes;
        }
    }

    private EntryCursor openRange(Bounds walk) throws IOException {
        NodeRef ref = root.ref();
        Bounds keys = walk;
        int level = root.level();
        for (; level > 1 && ref.has(NodeRef.BUFFERS); level--) {
            InternalNode node = new InternalNode(context.nodes().read(ref.segment()));
            Overlap overlap = new Overlap(keys).start(node.fences());
            int first = overlap.nextIndex();
            int last = first;
            if (!node.child(first).has(NodeRef.BUFFERS)) {
                while (!overlap.isDone() && !node.child(overlap.peek()).has(NodeRef.BUFFERS)) {
                    last = overlap.nextIndex();
                }
                keys = keys.within(node.keysOf(Math.min(first, last), Math.max(first, last)));
                break;
            }
            keys = keys.within(node.keysOf(first, first));
            ref = node.child(first);
        }
        rest = walk.after(keys);
        return openRange(new Root(ref, level), keys);
    }

    private EntryCursor openRange(Root top, Bounds keys) throws IOException {
        // A scan that has come far is likely to go as far again.
        ReadAhead.Reach reach = history.reach(usedBytes, usedSegments > 1 ? usedBytes : 0);
        List<EntryCursor> newestFirst = new ArrayList<>();
        if (top.ref().buffer() != null) {
            List<Leaf> runs = context.nodes().runsThatMayHold(top.ref(), Sought.ofRange(keys));
            costs.add(top.ref(), keys.low(), BufferCosts.ofScan(runs.size()));
            buffer = new BufferScan(context, runs, keys, reach);
            newestFirst.addAll(buffer.cursors());
        }
        ParallelRangeSearch prange = new ParallelRangeSearch(context, top, keys, reach);
        leaves = prange.segments();
        newestFirst.add(prange);
        return MergeCursor.of(newestFirst, keys.descending());
    }
}
