package io.piotree.tree.update;

import static java.util.Objects.requireNonNull;

import io.piotree.entry.EntryCursor;
import io.piotree.entry.EntryList;
import io.piotree.entry.Keys;
import io.piotree.tree.node.Buffer;
import io.piotree.tree.node.Child;
import io.piotree.tree.node.NodeReader;
import io.piotree.tree.node.NodeRef;
import io.piotree.tree.node.Root;
import io.piotree.tree.search.MultiPathSearch;
import io.piotree.tree.search.Visit;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The paper's bupdate, for one tree's part of a flush. It has three steps, since the flush must log between them:
 * {@link #plan} goes down by MPSearch, {@link #updateLeaves} appends to or shrinks each leaf reached, and
 * {@link #updateParents} carries the new fence keys up. Nothing that an existing version can see is changed.
 *
 * <p>Entries that would bring a parent's leaves too little stop at its {@link Buffer}. Those that go on take all that
 * the buffer holds with them, so a leaf never has an entry that is newer than its parent's.
 */
public final class BatchUpdate {
    /** What the objects for one node on the way cost, in bytes. */
    static final int VISIT_BYTES = 192;

    /** How far the entries go. */
    public enum Depth {
        /** To a buffer or to the leaves, whichever costs less. */
        CHEAPEST,
        LEAVES,
        /** To leaves that are all written anew, so that no undo image need be logged. The tree has no buffers. */
        FRESH_LEAVES,
        /** They are not written at all: their keys only name the parents whose buffers are to be pushed down. */
        ONLY_PUSH
    }

    private record Buffered(Visit parent, Buffer buffer) {}

    private final NodeReader nodes;
    private final NodeWriter writer;
    private final LeafUpdates leaves;
    private final Parents parents;
    private final @Nullable Root root;
    private final EntryList entries;
    private final Depth depth;
    private final int prefixLength;

    /** The parents of leaves that the plan reaches, in order. */
    private final List<Visit> reached = new ArrayList<>();

    private final List<Buffered> toBuffer = new ArrayList<>();
    /** What takes the place of each node visited at the level that has been reached on the way up. */
    private final Map<Visit, List<Child>> replacements = new HashMap<>();

    private int taken;
    private long memory;

    /** Takes at least one entry, with no key twice. New runs' filters also get the prefixes of this length. */
    public BatchUpdate(
            NodeReader nodes,
            NodeWriter writer,
            LeafAppends appends,
            @Nullable Root root,
            EntryList entries,
            Depth depth,
            int prefixLength) {
        this.prefixLength = prefixLength;
        this.nodes = nodes;
        this.writer = writer;
        this.parents = new Parents(nodes, writer);
        this.leaves = new LeafUpdates(parents, appends);
        this.root = root;
        this.entries = entries;
        this.depth = depth;
        this.taken = entries.size();
    }

    /**
     * Finds the leaves, and stops short where going on would take more memory than is left, but not before one entry.
     *
     * @param wholeMemory what a flush has to itself, which is what a buffer must fit in
     */
    public void plan(long memoryLeft, long wholeMemory) throws IOException {
        if (root == null) {
            return;
        }
        List<Visit> visits = List.of(Visit.of(root, entries));
        for (int level = root.level(); level > 1; level--) {
            visits = MultiPathSearch.descend(nodes, firstThatFit(visits, memoryLeft));
        }
        if (root.level() == 0) {
            memory += leaves.add(visits.get(0), false, depth != Depth.FRESH_LEAVES);
        } else {
            planParents(firstThatFit(visits, memoryLeft), memoryLeft, new Buffering(writer, wholeMemory, prefixLength));
        }
    }

    /** They may take half of what is left, so that the levels below have their share. */
    private List<Visit> firstThatFit(List<Visit> visits, long memoryLimit) {
        long limit = memory + (memoryLimit - memory) / 2;
        int count = 0;
        while (count < visits.size() && (count == 0 || memory < limit)) {
            NodeRef ref = visits.get(count++).ref;
            NodeRef buffer = ref.buffer();
            memory += VISIT_BYTES + ref.length() + (buffer == null ? 0 : buffer.length());
        }
        return visits.subList(0, count);
    }

    private void planParents(List<Visit> visits, long memoryLimit, Buffering buffering) throws IOException {
        MultiPathSearch.read(nodes, visits);
        List<Buffer> buffers =
                nodes.buffersOf(visits.stream().map(visit -> visit.ref).toList());
        for (int i = 0; i < visits.size() && (reached.isEmpty() || memory < memoryLimit); i++) {
            Visit parent = visits.get(i);
            Buffer buffer = buffers.get(i);
            List<Visit> children = depth == Depth.ONLY_PUSH ? List.of() : parent.children();
            if (depth == Depth.CHEAPEST && buffering.takes(parent, children, buffer)) {
                toBuffer.add(new Buffered(parent, buffer));
                reached.add(parent);
                taken = parent.to;
            } else if (buffer.size() == 0) {
                planLeaves(parent, children, memoryLimit);
            } else if (reached.isEmpty() || memory + buffer.bytes() <= memoryLimit) {
                planPushdown(parent, buffer, buffering.memory());
            } else {
                return;
            }
        }
    }

    private void planLeaves(Visit parent, List<Visit> children, long memoryLimit) {
        int count = 0;
        while (count < children.size() && (count == 0 || memory < memoryLimit)) {
            memory += leaves.add(children.get(count++), false, depth != Depth.FRESH_LEAVES);
        }
        taken = count == 0 ? parent.to : children.get(count - 1).to;
        if (count > 0) {
            reached.add(parent);
        }
    }

    private void planPushdown(Visit parent, Buffer buffer, long wholeMemory) throws IOException {
        EntryCursor newer = depth == Depth.ONLY_PUSH ? null : parent.cursor();
        Visit withBuffered = parent.with(Pushdown.take(parents, parent.ref, buffer, newer, parent.bytes()));
        memory += withBuffered.bytes();
        for (Visit leaf : withBuffered.children()) {
            // It cannot stop part way, and its undo images must fit the flush log. A shrink needs none.
            memory += leaves.add(leaf, true, memory < 4 * wholeMemory);
        }
        reached.add(withBuffered);
        taken = parent.to;
    }

    /** How many of the entries the plan takes, from the first on. */
    public int taken() {
        return taken;
    }

    public EntryList entries() {
        return entries;
    }

    public long memory() {
        return memory;
    }

    /**
     * Writes buffers' runs, and the leaves that are shrunk or split, to fresh space. It hands the other leaves' runs to
     * {@link LeafAppends}.
     */
    public void updateLeaves() throws IOException {
        for (Buffered each : toBuffer) {
            Visit parent = each.parent();
            NodeRef list = writer.addToBuffer(each.buffer(), parent, prefixLength);
            Stream.ofNullable(parent.ref.buffer()).forEach(old -> writer.free(old.extent()));
            replacements.put(parent, List.of(new Child(parent.fence(), parent.ref.withBuffer(list), false)));
        }
        leaves.write(replacements, prefixLength);
    }

    /** Rewrites the paths above the leaves, and returns the new root. */
    public @Nullable Root updateParents() throws IOException {
        if (root == null) {
            EntryList live = new EntryList();
            HiddenValues expired = new HiddenValues();
            Shrink.copyLive(live, entries.cursor(0, taken), expired, writer);
            expired.free(writer);
            return parents.rootOver(writer.leaves().write(live, Keys.LEAST, LeafWriter.Fit.WITH_ROOM, false), 0);
        } else if (replacements.isEmpty()) {
            return root;
        }
        List<Visit> visits = leaves.visits();
        for (int level = 1; level <= root.level(); level++) {
            List<Visit> above = updateLevel(visits, level);
            visits = level == 1 ? reached : above;
        }
        return parents.rootOver(requireNonNull(replacements.get(visits.get(0))), root.level());
    }

    /** Rewrites the parents of these nodes, and returns them. */
    private List<Visit> updateLevel(List<Visit> visits, int level) throws IOException {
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
        return above;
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
}
