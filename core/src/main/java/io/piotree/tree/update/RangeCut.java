package io.piotree.tree.update;

import io.piotree.entry.Bounds;
import io.piotree.entry.Entry;
import io.piotree.entry.EntryCursor;
import io.piotree.entry.EntryList;
import io.piotree.recovery.Operation.Kind;
import io.piotree.tree.node.Child;
import io.piotree.tree.node.Leaf;
import io.piotree.tree.node.NodeReader;
import io.piotree.tree.node.Root;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Takes ranges of keys out of a tree by rewriting the paths to their ends. The subtrees between them are detached
 * unread, for {@link FreeSubtrees} to free later, so the work does not depend on how much they hold.
 */
public final class RangeCut {
    private final NodeReader nodes;
    private final NodeWriter writer;
    private final Parents parents;
    private final List<Bounds> ranges;
    private final List<Root> detached = new ArrayList<>();

    public RangeCut(NodeReader nodes, NodeWriter writer, List<Bounds> ranges) {
        this.nodes = nodes;
        this.writer = writer;
        this.parents = new Parents(nodes, writer);
        this.ranges = ranges;
    }

    /** Returns the root of what is left. */
    public @Nullable Root from(Root root) throws IOException {
        return parents.rootOver(cut(root.asChildren(), null, root.level()), root.level());
    }

    public List<Root> detached() {
        return detached;
    }

    private List<Child> cut(List<Child> siblings, byte @Nullable [] high, int level) throws IOException {
        List<Child> left = new ArrayList<>();

        for (int i = 0; i < siblings.size(); i++) {
            Child child = siblings.get(i);
            byte[] end = Child.endOf(siblings, i, high);
            if (ranges.stream().noneMatch(range -> range.overlaps(child.fence(), end))) {
                left.add(child);
            } else if (ranges.stream().anyMatch(range -> range.encloses(child.fence(), end))) {
                FreeSubtrees.detach(child.ref(), level, writer, detached);
            } else {
                left.addAll(level == 0 ? cutLeaf(child) : cutInternal(child, end, level));
            }
        }

        return left;
    }

    private List<Child> cutInternal(Child node, byte @Nullable [] high, int level) throws IOException {
        List<Child> old = parents.childrenOf(node);
        return parents.rewrite(node, level, old.size(), cut(old, high, level - 1));
    }

    private List<Child> cutLeaf(Child leaf) throws IOException {
        EntryList live = new EntryList();
        try (NodeReader.Segments read = nodes.streamNodes(List.of(leaf.ref()), 0)) {
            Shrink.into(live, new Leaf(leaf.ref()), read, null, writer);
        }
        EntryList kept = new EntryList();
        EntryCursor entries = live.cursor(0, live.size());
        for (Entry entry = entries.next(); entry != null; entry = entries.next()) {
            if (!isCut(entry)) {
                kept.add(entry);
            } else if (entry.kind() == Kind.PUT_OUTSIDE) {
                writer.freeValue(entry.value());
            }
        }
        return parents.inPlaceOfLeaf(
                leaf.ref(), writer.leaves().write(kept, leaf.fence(), LeafWriter.Fit.WITH_ROOM, false));
    }

    private boolean isCut(Entry entry) {
        for (Bounds range : ranges) {
            if (range.contains(entry)) {
                return true;
            }
        }
        return false;
    }
}
