package io.piotree.tree;

import io.piotree.entry.Bounds;
import io.piotree.entry.Entry;
import io.piotree.entry.EntryCursor;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Walks a damaged tree in ascending order, and reports each range that it has to pass over. It shows only entries that
 * are certain to be the latest in the leaves, so a leaf whose runs are lost is lost whole.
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
            Pending node = pending.pop();
            if (node.level == 0) {
                leaf = openLeaf(node);
                entry = leaf == null ? null : leaf.next();
            } else {
                openInternal(node);
            }
        }
        return entry;
    }

    private void openInternal(Pending node) throws IOException {
        try {
            InternalNode read = new InternalNode(nodes.read(node.node.ref().segment()));
            push(read.children(node.node.fence()), node.high, node.level - 1);
        } catch (IOException e) {
            losses.lost(node.node.fence(), node.high, e);
        }
    }

    private @Nullable EntryCursor openLeaf(Pending node) throws IOException {
        Leaf read = new Leaf(node.node.ref());
        EntryCursor runs;
        try {
            runs = read.hasRuns() ? nodes.read(read.runs()).cursor(Bounds.ALL) : null;
        } catch (IOException e) {
            losses.lost(node.node.fence(), node.high, e);
            return null;
        }
        Run fences = read.fences();
        Deque<Segment> base = new ArrayDeque<>();
        try (NodeReader.Segments segments =
                nodes.stream(read.segments().subList(0, fences.count()), NodeReader.Keep.NEVER)) {
            for (int i = 0; i < fences.count(); i++) {
                try {
                    base.addLast(segments.next());
                } catch (IOException e) {
                    losses.lost(
                            i == 0 ? node.node.fence() : fences.key(i),
                            i + 1 < fences.count() ? fences.key(i + 1) : node.high,
                            e);
                }
            }
        }
        return new LeafCursor(base::pollFirst, runs, Bounds.ALL, shadowed -> {});
    }

    private void push(List<Child> siblings, byte @Nullable [] high, int level) {
        for (int i = siblings.size() - 1; i >= 0; i--) {
            pending.push(new Pending(siblings.get(i), Child.endOf(siblings, i, high), level));
        }
    }
}
