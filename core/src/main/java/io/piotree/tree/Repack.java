package io.piotree.tree;

import io.piotree.entry.Entry;
import io.piotree.entry.EntryCursor;
import io.piotree.entry.EntryList;
import io.piotree.entry.Keys;
import io.piotree.recovery.Operation.Kind;
import io.piotree.storage.OutsideValue;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One step of a compaction. From a key on, it rewrites leaves full and with no room, and moves their outside values,
 * until it has done about so many bytes. The entries stay as they are.
 */
public final class Repack {
    private final NodeReader nodes;
    private final NodeWriter writer;
    private final Parents parents;
    private final byte[] from;
    private long bytesLeft;
    private byte @Nullable [] next;

    public Repack(NodeReader nodes, NodeWriter writer, byte[] from, long bytes) {
        this.nodes = nodes;
        this.writer = writer;
        this.parents = new Parents(nodes, writer);
        this.from = from;
        this.bytesLeft = bytes;
    }

    /** Returns the new root. */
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
            while (end < siblings.size() && bytesLeft > 0) {
                bytesLeft -= siblings.get(end++).ref().length();
            }
            result.addAll(repackLeaves(siblings.subList(first, end)));
        } else {
            while (end < siblings.size() && bytesLeft > 0) {
                Child node = siblings.get(end++);
                List<Child> old = new InternalNode(nodes.read(node.ref().segment())).children(node.fence());
                result.addAll(parents.rewrite(node, level, old.size(), repack(old, level - 1)));
            }
        }
        if (next == null && end < siblings.size()) {
            next = siblings.get(end).fence();
        }
        result.addAll(siblings.subList(end, siblings.size()));
        return result;
    }

    private List<Child> repackLeaves(List<Child> leaves) throws IOException {
        EntryList live = new EntryList();
        try (NodeReader.Segments read = nodes.streamNodes(Child.refsOf(leaves), 0)) {
            for (Child leaf : leaves) {
                Shrink.into(live, new Leaf(leaf.ref()), read, null, writer);
            }
        }
        boolean hasValues = live.count(Kind.PUT_OUTSIDE, 0, live.size()) > 0;
        return writer.writeFullLeaves(
                hasValues ? withValuesMoved(live) : live, leaves.get(0).fence());
    }

    /** A leaf can refer to gigabytes, so a step may end inside one. It moves at least one value, to get somewhere. */
    private EntryList withValuesMoved(EntryList live) throws IOException {
        EntryList result = new EntryList();
        boolean movedOne = false;
        EntryCursor entries = live.cursor(0, live.size());
        for (Entry entry = entries.next(); entry != null; entry = entries.next()) {
            boolean due = entry.kind() == Kind.PUT_OUTSIDE && next == null && entry.compareKey(from) >= 0;
            if (due && (bytesLeft > 0 || !movedOne)) {
                result.add(Kind.PUT_OUTSIDE, entry.key(), move(entry.value()));
                movedOne = true;
            } else {
                next = due ? entry.key() : next;
                result.add(entry);
            }
        }
        return result;
    }

    private byte[] move(byte[] reference) throws IOException {
        byte[] value = OutsideValue.decode(reference, writer.data()).read(nodes.reader());
        bytesLeft -= value.length;
        writer.freeValue(reference);
        return writer.writeValue(value).encode();
    }
}
