package io.piotree.tree.update;

import io.piotree.entry.Keys;
import io.piotree.storage.Counter;
import io.piotree.tree.node.Child;
import io.piotree.tree.node.InternalNode;
import io.piotree.tree.node.NodeReader;
import io.piotree.tree.node.NodeRef;
import io.piotree.tree.node.Root;
import io.piotree.tree.node.Segment;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The way back up, for whatever has replaced some leaves: it mends underflows, splits, and finds the new root. */
public record Parents(NodeReader nodes, NodeWriter writer) {
    /** The children of an internal node that is to be rewritten. Any buffer is first pushed down to them. */
    List<Child> childrenOf(Child node, Segment read) throws IOException {
        InternalNode internal = new InternalNode(read);
        return node.ref().buffer() == null
                ? internal.children(node.fence())
                : Pushdown.intoLeaves(this, node, internal);
    }

    List<Child> childrenOf(Child node) throws IOException {
        return childrenOf(node, nodes.read(node.ref().segment()));
    }

    /** What a leaf's parent is to list, once these have been written for its entries. */
    List<Child> inPlaceOfLeaf(NodeRef old, List<Child> written) {
        return inPlace(0, written, written.size() == 1 && written.get(0).ref().length() < old.length());
    }

    /** Frees an internal node that had so many children, and returns what its parent is to list in its place. */
    List<Child> rewrite(Child old, int level, int oldCount, List<Child> children) throws IOException {
        List<Child> mended = Rebalance.of(children, level - 1, this);
        writer.free(old.ref().extent());
        List<Child> written = writer.writeParents(mended, old.fence(), level);
        return mended.size() == 1 ? underflowed(written) : inPlace(level, written, mended.size() < oldCount);
    }

    /** Adds levels while there are several nodes on top, and drops those that have one child. */
    public @Nullable Root rootOver(List<Child> top, int topLevel) throws IOException {
        List<Child> children = top;
        int level = topLevel;
        while (children.size() > 1) {
            children = writer.writeParents(children, Keys.LEAST, ++level);
        }
        if (children.isEmpty()) {
            return null;
        }
        NodeRef ref = children.get(0).ref();
        if (children.get(0).underflow()) {
            writer.finish();
            for (; level > 0; level--) {
                InternalNode node = new InternalNode(nodes.read(ref.segment()));
                if (node.size() > 1 || ref.buffer() != null) {
                    break;
                }
                writer.free(ref.extent());
                ref = node.child(0);
            }
        }
        return new Root(ref, level);
    }

    /** Only a node that has lost entries can underflow: one that is small because it is new is left to grow. */
    private List<Child> inPlace(int level, List<Child> written, boolean lostEntries) {
        if (written.size() > 1) {
            writer.counters().add(level == 0 ? Counter.LEAF_SPLITS : Counter.INTERNAL_SPLITS, written.size() - 1L);
        }
        boolean underflow = written.size() == 1
                && lostEntries
                && writer.shape().isUnderflow(written.get(0).ref(), level);
        return underflow ? underflowed(written) : written;
    }

    private static List<Child> underflowed(List<Child> only) {
        return List.of(new Child(only.get(0).fence(), only.get(0).ref(), true));
    }
}
