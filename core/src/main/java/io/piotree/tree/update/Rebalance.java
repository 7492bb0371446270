package io.piotree.tree.update;

import io.piotree.entry.EntryList;
import io.piotree.storage.Counter;
import io.piotree.tree.node.Child;
import io.piotree.tree.node.Leaf;
import io.piotree.tree.node.NodeReader;
import io.piotree.tree.node.NodeRef;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

/**
 * Merges and redistribution, the same at every level: a node that has underflowed is pooled with a sibling, and the
 * pool is cut again. It is a merge if that gives fewer nodes.
 */
final class Rebalance {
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
                List<Child> pool = children.subList(from, to);
                mended.addAll(pool.size() == 1 ? pool : recut(pool, level, read, parents));
            }
        }
        return mended;
    }

    private static List<Child> recut(List<Child> pool, int level, NodeReader.Segments read, Parents parents)
            throws IOException {
        NodeWriter writer = parents.writer();
        byte[] fence = pool.get(0).fence();
        List<Child> recut;
        if (level == 0) {
            EntryList entries = new EntryList();
            for (Child leaf : pool) {
                Shrink.into(entries, new Leaf(leaf.ref()), read, null, writer);
            }
            recut = writer.leaves().write(entries, fence, LeafWriter.Fit.WITH_ROOM, false);
        } else {
            List<Child> grandchildren = new ArrayList<>();
            for (Child node : pool) {
                grandchildren.addAll(parents.childrenOf(node, read.next()));
                writer.free(node.ref().extent());
            }
            recut = writer.writeParents(grandchildren, fence, level);
        }
        Counter merges = level == 0 ? Counter.LEAF_MERGES : Counter.INTERNAL_MERGES;
        Counter redistributions = level == 0 ? Counter.LEAF_REDISTRIBUTIONS : Counter.INTERNAL_REDISTRIBUTIONS;
        writer.counters().add(recut.size() < pool.size() ? merges : redistributions, 1);
        return recut;
    }
}
