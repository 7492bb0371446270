package io.piotree.tree.check;

import static java.util.Objects.requireNonNull;

import io.piotree.entry.Bounds;
import io.piotree.entry.Entry;
import io.piotree.entry.EntryCursor;
import io.piotree.entry.EntryList;
import io.piotree.storage.DataFile;
import io.piotree.tree.node.Buffer;
import io.piotree.tree.node.Child;
import io.piotree.tree.node.InternalNode;
import io.piotree.tree.node.Leaf;
import io.piotree.tree.node.Loss;
import io.piotree.tree.node.NodeReader;
import io.piotree.tree.node.NodeRef;
import io.piotree.tree.node.Root;
import io.piotree.tree.node.Segment;
import io.piotree.tree.node.SegmentRef;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Walks a damaged tree in ascending order, and reports each range that it has to pass over. It shows only entries that
 * are certain to be the latest in the leaves, so with a run go the older keys that its filter matches.
 */
public final class SalvageCursor implements EntryCursor {
    public interface Losses {
        void lost(byte[] low, byte @Nullable [] high, IOException cause) throws IOException;
    }

    @SuppressWarnings("ArrayRecordComponent") // Never compared or hashed.
    private record Pending(Child node, byte @Nullable [] high, int level) {}

    private final NodeReader nodes;
    private final Losses losses;
    private final Deque<Pending> pending = new ArrayDeque<>();
    /** Why segments of the node at hand could not be read, by their offsets. */
    private final Map<Long, IOException> causes = new HashMap<>();

    private @Nullable EntryCursor leaf;

    public SalvageCursor(NodeReader nodes, Root root, Losses losses) {
        this.nodes = nodes;
        this.losses = losses;
        push(root.asChildren(), null, root.level());
    }

    /** Shows deletes too. */
    @Override
    public @Nullable Entry next() throws IOException {
        Entry entry = leaf == null ? null : leaf.next();
        while (entry == null && !pending.isEmpty()) {
            Remains remains = open(pending.pop());
            if (remains != null) {
                leaf = report(remains);
                entry = leaf.next();
            }
        }
        return entry;
    }

    /** Returns null for a node that has no entries of its own. */
    private @Nullable Remains open(Pending node) throws IOException {
        NodeRef ref = node.node.ref();
        Bounds keys = new Bounds(node.node.fence(), node.high, false);
        DataFile data = nodes.reader().data();
        if (node.level == 0) {
            return Remains.ofLeaf(new Leaf(ref), keys, this::read, data);
        }
        List<Child> children;
        Buffer buffer;
        try {
            children = new InternalNode(nodes.read(ref.segment())).children(keys.low());
            buffer = nodes.bufferOf(ref);
        } catch (IOException e) {
            losses.lost(keys.low(), keys.high(), e);
            return null;
        }
        if (buffer.size() > 0) {
            return Remains.ofParent(children, buffer, keys, this::read, data);
        }
        push(children, node.high, node.level - 1);
        return null;
    }

    private EntryCursor report(Remains remains) throws IOException {
        for (Loss loss : remains.losses()) {
            losses.lost(loss.keys().low(), loss.keys().high(), requireNonNull(causes.get(loss.offset())));
        }
        causes.clear();
        EntryList entries = remains.entries();
        return entries.cursor(0, entries.size());
    }

    private List<@Nullable Segment> read(List<SegmentRef> refs) {
        List<@Nullable Segment> segments = new ArrayList<>();
        try (NodeReader.Segments read = nodes.stream(refs, NodeReader.Keep.NEVER)) {
            for (SegmentRef ref : refs) {
                try {
                    segments.add(read.next());
                } catch (IOException e) {
                    causes.put(ref.spanIn(nodes.reader().data()).position(), e);
                    segments.add(null);
                }
            }
        }
        return segments;
    }

    private void push(List<Child> siblings, byte @Nullable [] high, int level) {
        for (int i = siblings.size() - 1; i >= 0; i--) {
            pending.push(new Pending(siblings.get(i), Child.endOf(siblings, i, high), level));
        }
    }
}
