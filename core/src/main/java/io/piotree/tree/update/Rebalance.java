package io.piotree.tree.update;

import io.piotree.entry.EntryList;
import io.piotree.storage.Counter;
import io.piotree.tree.node.Child;
import io.piotree.tree.node.Leaf;
import io.piotree.tree.node.NodeReader;
import io.piotree.tree.node.NodeRef;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Deque;
import java.util.List;

/**
 * Merges and redistribution, the same at every level: a node that has underflowed is pooled with a sibling, and the
 * pool is cut again. It is a merge if that gives fewer nodes.
 */
final class Rebalance {
    /** A pool is held with its keys whole, however long their prefix. Past so many bytes it is cut in parts. */
    private static final int MOST_POOLED = 512 << 10;

    private Rebalance() {}

    /** Returns one parent's children, at this level, with the underflows mended. */
    static List<Child> of(List<Child> children, int level, Parents parents) throws IOException {
        int last = children.size() - 1;
        BitSet joinsNext = new BitSet();
        for (int i = 0; last > 0 && i <= last; i++) {
            if (children.get(i).underflow()) {
                joinsNext.set(Math.min(i, last - 1));
            }
        }
        if (joinsNext.isEmpty()) {
            return children;
        }
        List<NodeRef> pooled = new ArrayList<>();
        for (int i = 0; i <= last; i++) {
            if (joinsNext.get(i) || (i > 0 && joinsNext.get(i - 1))) {
                pooled.add(children.get(i).ref());
            }
        }

        // Some of them were written by this flush.
        parents.writer().finish();
        List<Child> mended = new ArrayList<>();
        try (NodeReader.Segments read = parents.nodes().streamNodes(pooled, level)) {
            for (int from = 0, to; from <= last; from = to) {
                to = joinsNext.nextClearBit(from) + 1;
                Deque<Child> pool = new ArrayDeque<>(children.subList(from, to));
                if (pool.size() == 1) {
                    mended.add(pool.remove());
                }
                while (!pool.isEmpty()) {
                    mended.addAll(recutFirst(pool, level, read, parents));
                }
            }
        }
        return mended;
    }

    /** Takes two or more nodes from the pool, and never all but one. */
    private static List<Child> recutFirst(Deque<Child> pool, int level, NodeReader.Segments read, Parents parents)
            throws IOException {
        NodeWriter writer = parents.writer();
        byte[] fence = pool.element().fence();
        EntryList entries = new EntryList();
        List<Child> grandchildren = new ArrayList<>();
        int taken = 0;
        for (long bytes = 0; !pool.isEmpty() && (taken < 2 || bytes < MOST_POOLED || pool.size() == 1); taken++) {
            Child node = pool.remove();
            if (level == 0) {
                Shrink.into(entries, new Leaf(node.ref()), read, null, writer);
                bytes = entries.offset(entries.size());
            } else {
                List<Child> own = parents.childrenOf(node, read.next());
                grandchildren.addAll(own);
                bytes += own.stream().mapToLong(child -> child.fence().length).sum();
                writer.free(node.ref().extent());
            }
        }
        List<Child> recut = level == 0
                ? writer.leaves().write(entries, fence, LeafWriter.Fit.WITH_ROOM, false)
                : writer.writeParents(grandchildren, fence, level);
        Counter merges = level == 0 ? Counter.LEAF_MERGES : Counter.INTERNAL_MERGES;
        Counter redistributions = level == 0 ? Counter.LEAF_REDISTRIBUTIONS : Counter.INTERNAL_REDISTRIBUTIONS;
        writer.counters().add(recut.size() < taken ? merges : redistributions, 1);
        return recut;
    }
}
