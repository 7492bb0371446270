package io.piotree.tree.search;

import io.piotree.entry.Bounds;
import io.piotree.entry.Entry;
import io.piotree.entry.EntryCursor;
import io.piotree.entry.MergeCursor;
import io.piotree.tree.node.Buffer;
import io.piotree.tree.node.Child;
import io.piotree.tree.node.InternalNode;
import io.piotree.tree.node.Leaf;
import io.piotree.tree.node.LeafCursor;
import io.piotree.tree.node.NodeReader;
import io.piotree.tree.node.NodeRef;
import io.piotree.tree.node.Root;
import io.piotree.tree.node.SegmentRef;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Walks a sample of the entries that the leaves hold in a range, in one batch of reads a level. The nodes at the
 * range's two ends are always taken, and a few dozen evenly spaced ones stand for those between. A short range is taken
 * whole. A leaf is read with what its parent's buffer holds for it.
 */
public final class LeafSample {
    /** Takes each entry of the sample, and how many it stands for. */
    public interface Visitor {
        void visit(Entry entry, double weight) throws IOException;
    }

    private static final int NODES_A_LEVEL = 48;

    @SuppressWarnings("ArrayRecordComponent") // Never compared or hashed.
    private record Taken(Child node, byte @Nullable [] high, double weight, NodeRef parent) {
        Bounds keysIn(Bounds range) {
            return range.within(new Bounds(node.fence(), high, false));
        }
    }

    private LeafSample() {}

    public static void walk(NodeReader nodes, Root root, Bounds range, Visitor visitor) throws IOException {
        List<Taken> taken = List.of(new Taken(root.asChildren().get(0), null, 1, root.ref()));
        for (int level = root.level(); level > 0; level--) {
            taken = thinned(
                    childrenOf(taken, level, nodes, range), level == 1 ? LeafSample::sizeOfLeaf : NodeRef::length);
        }
        List<Buffer> buffers = nodes.buffersOf(taken.stream().map(Taken::parent).toList());
        List<List<SegmentRef>> inRuns = new ArrayList<>();
        List<SegmentRef> wanted = new ArrayList<>();
        for (int i = 0; i < taken.size(); i++) {
            inRuns.add(segmentsOf(buffers.get(i), taken.get(i).keysIn(range)));
            wanted.addAll(inRuns.get(i));
            wanted.addAll(new Leaf(taken.get(i).node.ref()).segments());
        }
        try (NodeReader.Segments read = nodes.stream(wanted, NodeReader.Keep.NEVER)) {
            for (int i = 0; i < taken.size(); i++) {
                visit(taken.get(i), inRuns.get(i).size(), read, range, visitor);
            }
        }
    }

    /** Those of its runs that overlap the keys, newest first. */
    private static List<SegmentRef> segmentsOf(Buffer buffer, Bounds keys) {
        List<SegmentRef> segments = new ArrayList<>();
        Overlap overlap = new Overlap(keys);
        for (Leaf run : buffer.runs()) {
            for (overlap.start(run.fences()); !overlap.isDone(); ) {
                segments.add(run.base(overlap.nextIndex()));
            }
        }
        return segments;
    }

    /** Takes so many segments of runs from {@code read}, and then the leaf's. */
    private static void visit(Taken leaf, int inRuns, NodeReader.Segments read, Bounds range, Visitor visitor)
            throws IOException {
        List<EntryCursor> newestFirst = new ArrayList<>();
        while (newestFirst.size() < inRuns) {
            newestFirst.add(read.next().cursor(leaf.keysIn(range)));
        }
        EntryCursor newer = inRuns == 0 ? null : MergeCursor.of(newestFirst, false);
        EntryCursor entries = LeafCursor.of(new Leaf(leaf.node.ref()), read, newer, range, shadowed -> {});
        for (Entry entry = entries.next(); entry != null; entry = entries.next()) {
            visitor.visit(entry, leaf.weight);
        }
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
                        found.add(new Taken(children.get(i), end, parent.weight, parent.node.ref()));
                    }
                }
            }
        }
        return found;
    }

    /** Not its length on the disk, where a base is compressed and its runs are not. */
    private static int sizeOfLeaf(NodeRef leaf) {
        return new Leaf(leaf).inflatedLength();
    }

    // One node stands for its group by size, which evens out how full they are.
    private static List<Taken> thinned(List<Taken> all, ToIntFunction<NodeRef> size) {
        int between = all.size() - 2;
        if (between <= NODES_A_LEVEL) {
            return all;
        }
        List<Taken> kept = new ArrayList<>(all.subList(0, 1));
        for (int i = 0; i < NODES_A_LEVEL; i++) {
            List<Taken> group = all.subList(1 + between * i / NODES_A_LEVEL, 1 + between * (i + 1) / NODES_A_LEVEL);
            Taken middle = group.get(group.size() / 2);
            double bytes = group.stream()
                    .mapToDouble(each -> each.weight * size.applyAsInt(each.node.ref()))
                    .sum();
            kept.add(new Taken(middle.node, middle.high, bytes / size.applyAsInt(middle.node.ref()), middle.parent));
        }
        kept.add(all.get(all.size() - 1));
        return kept;
    }

    private static NodeReader.Segments stream(List<Taken> taken, int level, NodeReader nodes) {
        return nodes.streamNodes(taken.stream().map(each -> each.node.ref()).toList(), level);
    }
}
