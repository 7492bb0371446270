package io.piotree.tree.update;

import static java.util.Objects.requireNonNull;

import io.piotree.entry.Bounds;
import io.piotree.entry.Entry;
import io.piotree.entry.EntryCursor;
import io.piotree.entry.EntryList;
import io.piotree.entry.MergeCursor;
import io.piotree.storage.Counter;
import io.piotree.tree.node.Buffer;
import io.piotree.tree.node.Child;
import io.piotree.tree.node.InternalNode;
import io.piotree.tree.node.Leaf;
import io.piotree.tree.node.LeafCursor;
import io.piotree.tree.node.NodeReader;
import io.piotree.tree.node.NodeRef;
import io.piotree.tree.node.Root;
import io.piotree.tree.search.Visit;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Empties a parent's buffer. */
final class Pushdown {
    private Pushdown() {}

    /**
     * Returns the last entry of each key, among the buffer's and some newer ones of about so many bytes. It frees the
     * buffer, and the outside values that those entries hide.
     */
    static EntryList take(Parents parents, NodeRef parent, Buffer buffer, @Nullable EntryCursor newer, int newerBytes)
            throws IOException {
        NodeWriter writer = parents.writer();
        List<EntryCursor> newestFirst = new ArrayList<>(Stream.ofNullable(newer).toList());
        List<Leaf> runs = buffer.runs();
        try (NodeReader.Segments read =
                parents.nodes().streamNodes(runs.stream().map(Leaf::ref).toList(), 0)) {
            for (Leaf run : runs) {
                newestFirst.add(LeafCursor.of(run, read, null, Bounds.ALL, shadowed -> {}));
                writer.free(run.ref().extent());
            }
        }
        EntryList all = new EntryList((int) buffer.bytes() + newerBytes);
        HiddenValues hidden = new HiddenValues();
        EntryCursor merged = MergeCursor.of(newestFirst, false, hidden);
        for (Entry entry = merged.next(); entry != null; entry = merged.next()) {
            all.add(entry);
        }
        hidden.free(writer);
        writer.free(requireNonNull(parent.buffer()).extent());
        writer.counters().add(Counter.PUSHDOWNS, 1);
        return all;
    }

    /**
     * For an update that logs no undo images, and so cannot append. Returns a parent's leaves once those that its
     * buffer has entries for have been shrunk. They can be read.
     */
    static List<Child> intoLeaves(Parents parents, Child parent, InternalNode node) throws IOException {
        NodeReader nodes = parents.nodes();
        NodeWriter writer = parents.writer();
        EntryList entries = take(parents, parent.ref(), nodes.bufferOf(parent.ref()), null, 0);
        List<Visit> visits =
                Visit.of(new Root(parent.ref(), 1), entries).read(node).children();
        List<Child> old = node.children(parent.fence());
        List<Child> leaves = new ArrayList<>();
        int next = 0;
        try (NodeReader.Segments read =
                nodes.streamNodes(visits.stream().map(leaf -> leaf.ref).toList(), 0)) {
            EntryList live = new EntryList();
            for (Visit leaf : visits) {
                live.clear();
                Shrink.into(live, new Leaf(leaf.ref), read, leaf.cursor(), writer);
                leaves.addAll(old.subList(next, leaf.index));
                leaves.addAll(writer.leaves().write(live, old.get(leaf.index).fence(), LeafWriter.Fit.EXACT, false));
                next = leaf.index + 1;
            }
        }
        leaves.addAll(old.subList(next, old.size()));
        writer.finish();
        return leaves;
    }
}
