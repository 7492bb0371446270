package io.piotree.tree.update;

import static java.util.Objects.requireNonNull;

import io.piotree.entry.EntryList;
import io.piotree.entry.Keys;
import io.piotree.storage.Counter;
import io.piotree.tree.node.Child;
import io.piotree.tree.node.Leaf;
import io.piotree.tree.node.NodeReader;
import io.piotree.tree.node.NodeRef;
import io.piotree.tree.node.Root;
import io.piotree.tree.node.Run;
import io.piotree.tree.node.SegmentRef;
import io.piotree.tree.search.MultiPathSearch;
import io.piotree.tree.search.Visit;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The paper's bupdate, for one tree's part of a flush. It has three steps, since the flush must log between them:
 * {@link #plan} goes down by MPSearch, {@link #updateLeaves} appends to or shrinks each leaf reached, and
 * {@link #updateParents} carries the new fence keys up. Nothing that an existing version can see is changed.
 */
public final class BatchUpdate {
    /** What the objects for one node on the way cost, in bytes. */
    private static final int VISIT_BYTES = 192;

    private final NodeReader nodes;
    private final NodeWriter writer;
    private final LeafAppends appends;
    private final Parents parents;
    private final @Nullable Root root;
    private final EntryList entries;

    private final List<Visit> toAppend = new ArrayList<>();
    private final List<Visit> toShrink = new ArrayList<>();
    private List<Visit> leaves = List.of();
    /** What takes the place of each node visited at the level that has been reached on the way up. */
    private final Map<Visit, List<Child>> replacements = new HashMap<>();

    private int taken;
    private long memory;

    /** Takes at least one entry, with no key twice. */
    public BatchUpdate(
            NodeReader nodes, NodeWriter writer, LeafAppends appends, @Nullable Root root, EntryList entries) {
        this.nodes = nodes;
        this.writer = writer;
        this.appends = appends;
        this.parents = new Parents(nodes, writer);
        this.root = root;
        this.entries = entries;
        this.taken = entries.size();
    }

    /** Finds the leaves, and stops short where going on would take more memory than this. It reaches at least one. */
    public void plan(long memoryLimit) throws IOException {
        if (root == null) {
            return;
        }
        List<Visit> visits = List.of(new Visit(root.ref(), 0, entries.size(), null, 0));
        for (int level = root.level(); level > 0; level--) {
            // Half of what is left, so that the levels below have their share.
            long limit = memory + (memoryLimit - memory) / 2;
            int count = 0;
            while (count < visits.size() && (count == 0 || memory < limit)) {
                memory += VISIT_BYTES + visits.get(count++).ref.length();
            }
            visits = MultiPathSearch.descend(nodes, visits.subList(0, count), entries);
        }
        int count = 0;
        while (count < visits.size() && (count == 0 || memory < memoryLimit)) {
            planLeaf(visits.get(count++));
        }
        leaves = List.copyOf(visits.subList(0, count));
        taken = leaves.get(count - 1).to;
    }

    private void planLeaf(Visit leaf) {
        if (appends.fits(leaf, entries)) {
            toAppend.add(leaf);
            // The image, and the write that is held back.
            memory += VISIT_BYTES + 2L * appends.sharedBytes(leaf, entries) + Run.estimate(entries, leaf.from, leaf.to);
        } else {
            toShrink.add(leaf);
            // A shrunk leaf only passes through memory. It is charged so as to bound the flush's time and fresh space.
            memory += VISIT_BYTES + leaf.ref.length() / 2;
        }
    }

    /** How many of the entries the plan takes, from the first on. */
    public int taken() {
        return taken;
    }

    public long memory() {
        return memory;
    }

    /** Writes the leaves that are shrunk or split to fresh space, and hands the others' runs to {@link LeafAppends}. */
    public void updateLeaves() throws IOException {
        EntryList live = new EntryList();
        int shrunk = 0;
        // In key order, so that each kind's reads are in flight while the other kind is worked on.
        try (LeafAppends.Tails tails = appends.readTails(toAppend, entries);
                NodeReader.Segments read = nodes.streamNodes(
                        toShrink.stream().map(leaf -> leaf.ref).toList(), 0)) {
            for (Visit leaf : leaves) {
                if (shrunk < toShrink.size() && toShrink.get(shrunk) == leaf) {
                    shrink(leaf, read, live);
                    shrunk++;
                } else {
                    NodeRef appended = appends.prepare(leaf, entries, tails.next());
                    replacements.put(leaf, List.of(new Child(leaf.fence(), appended, false)));
                }
            }
        }
        writer.counters().add(Counter.SHRINKS, shrunk);
    }

    private void shrink(Visit leaf, NodeReader.Segments read, EntryList live) throws IOException {
        boolean hot = isMostlyCached(new Leaf(leaf.ref));
        live.clear();
        Shrink.into(live, new Leaf(leaf.ref), read, entries.cursor(leaf.from, leaf.to), writer);
        List<Child> written = writer.writeLeaves(live, leaf.fence(), isAscending(leaf, live), hot);
        replacements.put(leaf, parents.inPlaceOfLeaf(leaf.ref, written));
    }

    /** Rewrites the paths above the leaves  and returns the new root. */
    public @Nullable Root updateParents() throws IOException {
        if (root == null) {
            EntryList live = new EntryList();
            Shrink.copyLive(live, entries.cursor(0, taken));
            return parents.rootOver(writer.writeLeaves(live, Keys.LEAST, false, false), 0);
        }
        List<Visit> visits = leaves;
        for (int level = 1; level <= root.level(); level++) {
            List<Visit> above = new ArrayList<>();
            for (int from = 0, to; from < visits.size(); from = to) {
                Visit parent = requireNonNull(visits.get(from).parent);
                to = from + 1;
                while (to < visits.size() && visits.get(to).parent == parent) {
                    to++;
                }
                updateNode(parent, level, visits.subList(from, to));
                above.add(parent);
            }
            visits = above;
        }
        return parents.rootOver(requireNonNull(replacements.get(visits.get(0))), root.level());
    }

    private void updateNode(Visit node, int level, List<Visit> visited) throws IOException {
        List<Child> old = node.node().children(node.fence());
        List<Child> children = new ArrayList<>();
        int next = 0;
        for (Visit child : visited) {
            children.addAll(old.subList(next, child.index));
            children.addAll(requireNonNull(replacements.remove(child)));
            next = child.index + 1;
        }
        children.addAll(old.subList(next, old.size()));
        replacements.put(node, parents.rewrite(new Child(node.fence(), node.ref, false), level, old.size(), children));
    }

    private boolean isMostlyCached(Leaf leaf) {
        int cached = 0;
        for (SegmentRef segment : leaf.segments()) {
            cached += nodes.cache().has(segment) ? segment.length() : 0;
        }
        return cached > leaf.ref().length() / 2;
    }

    /** Whether the new entries all went to the end of the tree. */
    private boolean isAscending(Visit leaf, EntryList live) {
        int firstNew = live.size() - (leaf.to - leaf.from);
        return firstNew > 0 && leaf.end() == null && Arrays.equals(live.key(firstNew), entries.key(leaf.from));
    }
}
