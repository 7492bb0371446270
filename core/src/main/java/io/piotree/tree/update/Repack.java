package io.piotree.tree.update;

import io.piotree.entry.Bounds;
import io.piotree.entry.Entry;
import io.piotree.entry.EntryCursor;
import io.piotree.entry.EntryList;
import io.piotree.entry.Keys;
import io.piotree.recovery.Operation.Kind;
import io.piotree.storage.Extent;
import io.piotree.storage.OutsideValue;
import io.piotree.tree.node.Child;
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
 * One step in rewriting some of a tree's nodes, from a key on, until it has done about so many bytes. The live entries
 * stay as they are. Leaves are cut to fill the first holes in the file, with no room for runs.
 */
public final class Repack {
    /**
     * What is rewritten, beside all that is in format 1.
     *
     * @param all every node
     * @param boundary every node and outside value that reaches past this block
     */
    public record Choice(boolean all, int boundary) {
        public static final Choice ONLY_FORMAT_1 = new Choice(false, Integer.MAX_VALUE);

        public boolean mayTakeAnyOf(NodeRef subtree) {
            return all || boundary < Integer.MAX_VALUE || subtree.has(NodeRef.FORMAT_1);
        }

        boolean takes(NodeRef node) {
            return all || isBeyond(node.extent()) || node.has(NodeRef.FORMAT_1);
        }

        boolean isBeyond(Extent extent) {
            return extent.end() > boundary;
        }
    }

    private final NodeReader nodes;
    private final NodeWriter writer;
    private final Parents parents;
    private final Choice choice;
    private final byte[] from;
    private long bytesLeft;
    private byte @Nullable [] next;

    public Repack(NodeReader nodes, NodeWriter writer, Choice choice, byte[] from, long bytes) {
        this.nodes = nodes;
        this.writer = writer;
        this.parents = new Parents(nodes, writer);
        this.choice = choice;
        this.from = from;
        this.bytesLeft = bytes;
    }

    /** Returns the new root, which equals the old if nothing was chosen. */
    public @Nullable Root run(Root root) throws IOException {
        return parents.rootOver(repack(root.asChildren(), root.level()), root.level());
    }

    /** Where the next step starts, which is past this one's start; or null if this one reached the end. */
    public byte @Nullable [] next() {
        return next;
    }

    private List<Child> repack(List<Child> siblings, int level) throws IOException {
        int first = 0;
        while (!Keys.isBelow(from, Child.endOf(siblings, first, null))) {
            first++;
        }
        List<Child> result = new ArrayList<>(siblings.subList(0, first));
        int end = first;
        if (level == 0) {
            end += repackLeaves(siblings.subList(first, siblings.size()), result);
        } else {
            while (end < siblings.size() && bytesLeft > 0) {
                result.addAll(repackInternal(siblings.get(end++), level));
            }
        }
        if (next == null && end < siblings.size()) {
            next = siblings.get(end).fence();
        }
        result.addAll(siblings.subList(end, siblings.size()));
        return result;
    }

    private List<Child> repackInternal(Child node, int level) throws IOException {
        if (!choice.mayTakeAnyOf(node.ref())) {
            return List.of(node);
        }
        List<Child> old = parents.childrenOf(node);
        List<Child> children = old.isEmpty() ? old : repack(old, level - 1);
        // Only now, so that every step gets somewhere.
        bytesLeft -= node.ref().length() + (node.ref().buffer() == null ? 0 : lengthOf(old));
        boolean stays = children.equals(old) && node.ref().buffer() == null && !choice.takes(node.ref());
        return stays ? List.of(node) : parents.rewrite(node, level, old.size(), children);
    }

    /** Adds the new leaves to the result, and returns how many of the old they replace. */
    private int repackLeaves(List<Child> leaves, List<Child> result) throws IOException {
        List<NodeRef> wanted =
                Child.refsOf(leaves).stream().filter(this::mustRead).toList();
        // Neighbours that are rewritten share their new leaves.
        EntryList pooled = new EntryList();
        int poolStart = 0;
        int count = 0;
        try (NodeReader.Segments read = nodes.streamNodes(wanted, 0)) {
            for (; count < leaves.size() && bytesLeft > 0; count++) {
                Child leaf = leaves.get(count);
                if (!mustRead(leaf.ref()) || !pool(leaf.ref(), read, pooled)) {
                    result.addAll(write(pooled, leaves.get(poolStart).fence()));
                    result.add(leaf);
                    poolStart = count + 1;
                }
            }
        }
        if (poolStart < count) {
            result.addAll(write(pooled, leaves.get(poolStart).fence()));
        }
        return count;
    }

    private boolean mustRead(NodeRef leaf) {
        return choice.takes(leaf) || (leaf.has(NodeRef.VALUES) && choice.mayTakeAnyOf(leaf));
    }

    /** Adds the leaf's entries to the pool and frees it, unless it turns out that it can stay. */
    private boolean pool(NodeRef leaf, NodeReader.Segments read, EntryList pooled) throws IOException {
        EntryList live = new EntryList();
        HiddenValues hidden = new HiddenValues();
        Shrink.copyLive(live, LeafCursor.of(new Leaf(leaf), read, null, Bounds.ALL, hidden), hidden, writer);
        boolean taken = choice.takes(leaf);
        for (int i = 0; !taken && i < live.size(); i++) {
            taken = live.kind(i) == Kind.PUT_OUTSIDE && isChosen(live.value(i));
        }
        if (taken) {
            hidden.free(writer);
            writer.free(leaf.extent());
            addWithValuesMoved(live, pooled);
        }
        bytesLeft -= Math.max(leaf.length(), live.offset(live.size()));
        return taken;
    }

    private List<Child> write(EntryList pooled, byte[] fence) throws IOException {
        List<Child> written = writer.leaves().write(pooled, fence, LeafWriter.Fit.HOLES, false);
        pooled.clear();
        return written;
    }

    /** A leaf can refer to gigabytes, so a step may end inside one. */
    private void addWithValuesMoved(EntryList live, EntryList into) throws IOException {
        EntryCursor entries = live.cursor(0, live.size());
        for (Entry entry = entries.next(); entry != null; entry = entries.next()) {
            boolean due = entry.kind() == Kind.PUT_OUTSIDE
                    && next == null
                    && entry.compareKey(from) >= 0
                    && isChosen(entry.value());
            if (due && bytesLeft > 0) {
                into.add(Kind.PUT_OUTSIDE, entry.key(), entry.tagged(move(entry.payload())));
            } else {
                next = due ? entry.key() : next;
                into.add(entry);
            }
        }
    }

    private boolean isChosen(byte[] reference) throws IOException {
        return choice.isBeyond(OutsideValue.decode(reference, writer.data()).extent(writer.data()));
    }

    private byte[] move(byte[] reference) throws IOException {
        byte[] value;
        try {
            value = OutsideValue.decode(reference, writer.data()).read(nodes.reader());
        } catch (IOException e) {
            // It stays where it is, and whoever reads it hears why.
            return reference;
        }
        bytesLeft -= value.length;
        writer.freeValue(reference);
        return writer.writeValue(value).encode();
    }

    static long lengthOf(List<Child> children) {
        return children.stream().mapToLong(child -> child.ref().length()).sum();
    }
}
