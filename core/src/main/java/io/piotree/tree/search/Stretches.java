package io.piotree.tree.search;

import io.piotree.entry.Bounds;
import io.piotree.entry.Entry;
import io.piotree.entry.EntryCursor;
import io.piotree.entry.MergeCursor;
import io.piotree.tree.node.Buffer;
import io.piotree.tree.node.InternalNode;
import io.piotree.tree.node.NodeRef;
import io.piotree.tree.node.Root;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * prange over a tree that has buffers, a stretch at a time. A stretch is either one parent, whose leaves are merged
 * with its buffer, or neighbouring nodes that have none. No buffer is read until the walk comes to it.
 */
final class Stretches implements EntryCursor {
    private final ScanContext context;
    private final Root root;
    private final ScanLengths lengths;
    private final BufferCosts costs;

    private @Nullable Bounds rest;
    private @Nullable EntryCursor stretch;
    private @Nullable BufferScan buffer;
    private ScanLengths ofStretch;
    private long used;

    Stretches(ScanContext context, Root root, Bounds bounds, ScanLengths lengths, BufferCosts costs) {
        this.context = context;
        this.root = root;
        this.rest = bounds;
        this.lengths = lengths;
        this.ofStretch = lengths;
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
    public void close() {
        endStretch();
        lengths.record(used);
    }

    private void endStretch() {
        if (buffer != null) {
            buffer.close();
            buffer = null;
        }
        if (stretch != null) {
            stretch.close();
            stretch = null;
            used += ofStretch.last();
        }
    }

    private EntryCursor open(Bounds walk) throws IOException {
        NodeRef ref = root.ref();
        Bounds keys = walk;
        for (int level = root.level(); ; level--) {
            if (level == 1) {
                return open(new Root(ref, level), keys, context.nodes().bufferOf(ref), walk);
            }
            InternalNode node = new InternalNode(context.nodes().read(ref.segment()));
            Overlap overlap = new Overlap(keys).start(node.fences());
            int first = overlap.nextIndex();
            int last = first;
            if (!node.child(first).has(NodeRef.BUFFERS)) {
                while (!overlap.isDone() && !node.child(overlap.peek()).has(NodeRef.BUFFERS)) {
                    last = overlap.nextIndex();
                }
                keys = keys.within(node.keysOf(Math.min(first, last), Math.max(first, last)));
                return open(new Root(ref, level), keys, Buffer.EMPTY, walk);
            }
            keys = keys.within(node.keysOf(first, first));
            ref = node.child(first);
        }
    }

    private EntryCursor open(Root top, Bounds keys, Buffer runs, Bounds walk) {
        rest = walk.after(keys);
        ofStretch = lengths.after(used);
        List<EntryCursor> newestFirst = new ArrayList<>();
        if (runs.size() > 0) {
            // Only a run's first segment is a read that the leaves would have spared, and it shares a batch.
            costs.add(top.ref(), keys.low(), runs.size() * BufferCosts.READ / 2);
            buffer = new BufferScan(context, runs, keys, ofStretch);
            newestFirst.addAll(buffer.cursors());
        }
        newestFirst.add(new ParallelRangeSearch(context, top, keys, ofStretch));
        return MergeCursor.of(newestFirst, keys.descending());
    }
}
