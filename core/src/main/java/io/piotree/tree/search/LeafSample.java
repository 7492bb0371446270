package io.piotree.tree.search;

import io.piotree.entry.Bounds;
import io.piotree.entry.Entry;
import io.piotree.entry.EntryCursor;
import io.piotree.tree.node.Child;
import io.piotree.tree.node.InternalNode;
import io.piotree.tree.node.Leaf;
import io.piotree.tree.node.LeafCursor;
import io.piotree.tree.node.NodeReader;
import io.piotree.tree.node.NodeRef;
import io.piotree.tree.node.Root;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Walks a sample of the entries that the leaves hold in a range, in one batch of reads a level. The nodes at the
 * range's two ends are always taken, and a few dozen evenly spaced ones stand for those between. A short range is taken
 * whole. A leaf whose parent has a buffer is scanned by itself.
 */
public final class LeafSample {
    /** Takes each entry of the sample, and how many it stands for. */
    public interface Visitor {
        void visit(Entry entry, double weight) throws IOException;
    }

    private static final int NODES_A_LEVEL = 48;

    @SuppressWarnings("ArrayRecordComponent") // Never compared or hashed.
    private record Taken(
            Child node,
            byte @Nullable [] high,
            double weight,
            @Nullable NodeRef buffered) {}

    private LeafSample() {}

    public static void walk(NodeReader nodes, Root root, Bounds range, Visitor visitor) throws IOException {
        List<Taken> taken = List.of(new Taken(root.asChildren().get(0), null, 1, null));
        for (int level = root.level(); level > 0; level--) {
            taken = thinned(childrenOf(taken, level, nodes, range));
        }
        List<Taken> plain = taken.stream().filter(leaf -> leaf.buffered == null).toList();
        try (NodeReader.Segments read = stream(plain, 0, nodes)) {
            for (Taken leaf : taken) {
                EntryCursor entries = leaf.buffered == null
                        ? LeafCursor.of(new Leaf(leaf.node.ref()), read, null, range, shadowed -> {})
                        : withBuffer(
                                nodes, leaf.buffered, range.within(new Bounds(leaf.node.fence(), leaf.high, false)));
                try {
                    for (Entry entry = entries.next(); entry != null; entry = entries.next()) {
                        visitor.visit(entry, leaf.weight);
                    }
                } finally {
                    entries.close();
                }
            }
        }
    }

    private static EntryCursor withBuffer(NodeReader nodes, NodeRef parent, Bounds keys) {
        return new Stretches(new ScanContext(nodes), new Root(parent, 1), keys, new ScanLengths(), BufferCosts.IGNORED);
    }

    private static List<Taken> childrenOf(List<Taken> parents, int level, NodeReader nodes, Bounds range)
            throws IOException {
        List<Taken> found = new ArrayList<>();
        try (NodeReader.Segments read = stream(parents, level, nodes)) {
            for (Taken parent : parents) {
                List<Child> children = new InternalNode(read.next()).children(parent.node.fence());
                for (int i = 0; i < children.size(); i++) {
                    byte[] end = Child.endOf(children, i, parent.high);
                    if (range.overlaps(children.get(i).fence(), end)) {
                        NodeRef ref = parent.node.ref();
                        found.add(new Taken(children.get(i), end, parent.weight, ref.buffer() == null ? null : ref));
                    }
                }
            }
        }
        return found;
    }

    // One node stands for its group by length, which evens out how full they are.
    private static List<Taken> thinned(List<Taken> all) {
        int between = all.size() - 2;
        if (between <= NODES_A_LEVEL) {
            return all;
        }
        List<Taken> kept = new ArrayList<>(all.subList(0, 1));
        for (int i = 0; i < NODES_A_LEVEL; i++) {
            List<Taken> group = all.subList(1 + between * i / NODES_A_LEVEL, 1 + between * (i + 1) / NODES_A_LEVEL);
            Taken middle = group.get(group.size() / 2);
            double bytes = group.stream()
                    .mapToDouble(each -> each.weight * each.node.ref().length())
                    .sum();
            kept.add(new Taken(
                    middle.node, middle.high, bytes / middle.node.ref().length(), middle.buffered));
        }
        kept.add(all.get(all.size() - 1));
        return kept;
    }

    private static NodeReader.Segments stream(List<Taken> taken, int level, NodeReader nodes) {
        return nodes.streamNodes(taken.stream().map(each -> each.node.ref()).toList(), level);
    }
}
