package io.piotree.tree.update;

import io.piotree.entry.EntryList;
import io.piotree.tree.node.Child;
import io.piotree.tree.node.Leaf;
import io.piotree.tree.node.Lifetime;
import io.piotree.tree.node.NodeReader;
import io.piotree.tree.node.NodeRef;
import io.piotree.tree.node.Root;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One step in taking expired entries out of a tree. It goes only where the nodes' {@link Lifetime}s say that something
 * is due, and detaches unread what has wholly expired.
 */
public final class Reap {
    private final NodeWriter writer;
    private final Parents parents;
    private final List<Root> detached = new ArrayList<>();
    private final long dueBy;
    private long bytesLeft;

    /** It rewrites what was due by that time, and stops after about so many bytes. */
    public Reap(NodeReader nodes, NodeWriter writer, long dueBy, long bytes) {
        this.dueBy = Math.min(dueBy, writer.horizon());
        this.writer = writer;
        this.parents = new Parents(nodes, writer);
        this.bytesLeft = bytes;
    }

    public static boolean isDue(NodeRef node, long time) {
        Lifetime lifetime = node.lifetime();
        return lifetime != null && lifetime.due() <= time;
    }

    /** Returns the root of what is left. */
    public @Nullable Root from(Root root) throws IOException {
        return parents.rootOver(reap(root.asChildren(), root.level()), root.level());
    }

    public List<Root> detached() {
        return detached;
    }

    private List<Child> reap(List<Child> siblings, int level) throws IOException {
        List<Child> left = new ArrayList<>();
        for (Child child : siblings) {
            Lifetime lifetime = child.ref().lifetime();
            if (lifetime != null && lifetime.gone() <= writer.horizon()) {
                FreeSubtrees.detach(child.ref(), level, writer, detached);
            } else if (level > 0 && bytesLeft > 0 && isDue(child.ref(), dueBy)) {
                left.addAll(reapInternal(child, level));
            } else {
                left.add(child);
            }
        }
        return level == 0 ? shrinkThoseDue(left) : left;
    }

    private List<Child> reapInternal(Child node, int level) throws IOException {
        List<Child> old = parents.childrenOf(node);
        List<Child> children = reap(old, level - 1);
        bytesLeft -= node.ref().length() + (node.ref().buffer() == null ? 0 : Repack.lengthOf(old));
        return parents.rewrite(node, level, old.size(), children);
    }

    private List<Child> shrinkThoseDue(List<Child> leaves) throws IOException {
        List<NodeRef> due = new ArrayList<>();
        for (Child leaf : leaves) {
            if (bytesLeft > 0 && isDue(leaf.ref(), dueBy)) {
                due.add(leaf.ref());
                bytesLeft -= leaf.ref().length();
            }
        }
        List<Child> left = new ArrayList<>();
        try (NodeReader.Segments read = parents.nodes().streamNodes(due, 0)) {
            for (Child leaf : leaves) {
                if (due.contains(leaf.ref())) {
                    EntryList live = new EntryList();
                    Shrink.into(live, new Leaf(leaf.ref()), read, null, writer);
                    left.addAll(parents.inPlaceOfLeaf(
                            leaf.ref(), writer.leaves().write(live, leaf.fence(), LeafWriter.Fit.EXACT, false)));
                } else {
                    left.add(leaf);
                }
            }
        }
        return left;
    }
}
