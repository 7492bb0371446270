package io.piotree.tree.search;

import static java.util.Objects.requireNonNull;

import io.piotree.entry.EntryCursor;
import io.piotree.entry.EntryList;
import io.piotree.entry.Keys;
import io.piotree.recovery.Operation.Kind;
import io.piotree.tree.node.InternalNode;
import io.piotree.tree.node.NodeRef;
import io.piotree.tree.node.Root;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A node on the paths of some sorted keys: those from {@code from} up to but not including {@code to}. */
public final class Visit {
    public final NodeRef ref;
    public final EntryList entries;
    public final int from;
    public final int to;
    public final @Nullable Visit parent;
    /** Which child of its parent it is. */
    public final int index;

    private @Nullable InternalNode node;

    private Visit(NodeRef ref, EntryList entries, int from, int to, @Nullable Visit parent, int index) {
        this.ref = ref;
        this.entries = entries;
        this.from = from;
        this.to = to;
        this.parent = parent;
        this.index = index;
    }

    public static Visit of(Root root, EntryList entries) {
        return new Visit(root.ref(), entries, 0, entries.size(), null, 0);
    }

    /** The same node, which has been read, with other entries that belong in it. */
    public Visit with(EntryList others) {
        return new Visit(ref, others, 0, others.size(), parent, index).read(node());
    }

    /** What its keys and values come to. */
    public int bytes() {
        return entries.offset(to) - entries.offset(from);
    }

    public int count(Kind kind) {
        return entries.count(kind, from, to);
    }

    public EntryCursor cursor() {
        return entries.cursor(from, to);
    }

    /** Those that its keys lead to, in order, once it has been read. */
    public List<Visit> children() {
        List<Visit> children = new ArrayList<>();
        byte[] bytes = entries.array();
        for (int first = from, end; first < to; first = end) {
            int child = node().fences().floor(bytes, entries.offset(first), entries.keyLength(first));
            end = first + 1;
            while (end < to && node().reaches(child, bytes, entries.offset(end), entries.keyLength(end))) {
                end++;
            }
            children.add(new Visit(node().child(child), entries, first, end, this, child));
        }
        return children;
    }

    /** Known once the search has passed through it. */
    public InternalNode node() {
        return requireNonNull(node);
    }

    /** Returns itself. */
    public Visit read(InternalNode bytes) {
        node = bytes;
        return this;
    }

    /** The least key that belongs in the node. */
    public byte[] fence() {
        if (parent == null) {
            return Keys.LEAST;
        }
        return index == 0 ? parent.fence() : parent.node().fences().key(index);
    }

    /** The least key that belongs after the node, or null if none does. */
    public byte @Nullable [] end() {
        if (parent == null) {
            return null;
        }
        return index + 1 == parent.node().size()
                ? parent.end()
                : parent.node().fences().key(index + 1);
    }
}
