package io.piotree.tree.check;

import static java.util.Objects.requireNonNull;

import io.piotree.entry.Bounds;
import io.piotree.entry.Keys;
import io.piotree.tree.node.Buffer;
import io.piotree.tree.node.Child;
import io.piotree.tree.node.Inquest;
import io.piotree.tree.node.InternalNode;
import io.piotree.tree.node.Leaf;
import io.piotree.tree.node.Loss;
import io.piotree.tree.node.NodeReader;
import io.piotree.tree.node.NodeRef;
import io.piotree.tree.node.Root;
import io.piotree.tree.node.Segment;
import io.piotree.tree.node.SegmentRef;
import io.piotree.tree.node.UnreadableNodeException;
import io.piotree.tree.update.FreeSubtrees;
import io.piotree.tree.update.LeafWriter;
import io.piotree.tree.update.NodeWriter;
import io.piotree.tree.update.Parents;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Takes a damaged node out of a tree, so that updates can pass. What is certain of a leaf is written again, and the
 * rest becomes {@linkplain Loss losses}. Under a buffer, that is done for all of the parent at once. It mends no
 * underflow, since the neighbours may be damaged too.
 */
public final class Excision {
    private final NodeReader nodes;
    private final NodeWriter writer;
    private final SegmentRef suspect;
    private final List<Loss> losses = new ArrayList<>();
    private final List<Root> detached = new ArrayList<>();
    private boolean confirmed;

    public Excision(NodeReader nodes, NodeWriter writer, UnreadableNodeException suspect) {
        this.nodes = nodes;
        this.writer = writer;
        this.suspect = suspect.segment();
    }

    /** Looks for the node from this key on, and returns the new root. */
    public @Nullable Root from(Root root, byte[] key) throws IOException {
        List<Child> top = excise(root.asChildren(), Bounds.from(key), root.level());
        return !confirmed || top == null ? root : new Parents(nodes, writer).rootOver(top, root.level());
    }

    /** If not, the tree is as it was. Damage may cost no entry: it may be to a filter, or to what is cached. */
    public boolean hasFoundDamage() {
        return confirmed;
    }

    public List<Loss> losses() {
        return losses;
    }

    public List<Root> detached() {
        return detached;
    }

    /** Returns null if the node is not among the siblings, nor under them. They end where the bounds do. */
    private @Nullable List<Child> excise(List<Child> siblings, Bounds searched, int level) throws IOException {
        for (int i = 0; i < siblings.size(); i++) {
            Child child = siblings.get(i);
            Bounds keys = new Bounds(child.fence(), Child.endOf(siblings, i, searched.high()), false);
            List<Child> instead = null;
            if (isSuspect(child.ref()) || isSuspect(child.ref().buffer())) {
                instead = !confirm()
                        ? List.of(child)
                        : level == 0 ? inPlaceOfLeaf(child, keys) : lose(child, keys, level);
            } else if (child.ref().buffer() != null || (level > 0 && Keys.isBelow(searched.low(), keys.high()))) {
                // To mend an underflow, an update pushes down the buffer of a sibling that lies before its keys.
                instead = exciseUnder(child, keys, searched.within(keys), level);
            }
            if (instead != null) {
                List<Child> changed = new ArrayList<>(siblings);
                changed.remove(i);
                changed.addAll(i, instead);
                return changed;
            }
        }
        return null;
    }

    private @Nullable List<Child> exciseUnder(Child node, Bounds keys, Bounds searched, int level) throws IOException {
        List<Child> old;
        Buffer buffer;
        try {
            old = new InternalNode(nodes.read(node.ref().segment())).children(node.fence());
            buffer = nodes.bufferOf(node.ref());
        } catch (UnreadableNodeException other) {
            // The update did not get past this one, so what it met is elsewhere.
            return null;
        }
        List<Child> children =
                buffer.size() == 0 ? excise(old, searched, level - 1) : inPlaceOfLeaves(node, old, buffer, keys);
        if (children == null || !confirmed) {
            return children == null ? null : List.of(node);
        }
        writer.free(node.ref().extent());
        return writer.writeParents(children, node.fence(), level);
    }

    private List<Child> lose(Child internal, Bounds keys, int level) {
        losses.add(new Loss(keys, new byte[0], suspect.spanIn(writer.data()).position()));
        FreeSubtrees.detach(internal.ref(), level, writer, detached);
        return List.of();
    }

    private List<Child> inPlaceOfLeaf(Child leaf, Bounds keys) throws IOException {
        Remains remains = Remains.ofLeaf(new Leaf(leaf.ref()), keys, this::read, writer.data());
        return replace(List.of(leaf.ref()), remains, leaf.fence());
    }

    private @Nullable List<Child> inPlaceOfLeaves(Child parent, List<Child> leaves, Buffer buffer, Bounds keys)
            throws IOException {
        List<NodeRef> all = Stream.concat(
                        Child.refsOf(leaves).stream(), buffer.runs().stream().map(Leaf::ref))
                .toList();
        if (all.stream().noneMatch(this::isSuspect)) {
            return null;
        } else if (!confirm()) {
            return leaves;
        }
        writer.free(requireNonNull(parent.ref().buffer()).extent());
        return replace(all, Remains.ofParent(leaves, buffer, keys, this::read, writer.data()), parent.fence());
    }

    private List<Child> replace(List<NodeRef> leaves, Remains remains, byte[] fence) throws IOException {
        losses.addAll(remains.losses());
        for (NodeRef leaf : leaves) {
            if (leaf.has(NodeRef.VALUES) && !losses.isEmpty()) {
                // Nothing says where its lost values lie. A detached node that can never be read has a compaction look.
                detached.add(new Root(NodeRef.encode(new byte[NodeRef.BYTES], leaf.extent(), 0, 1, 0), 1));
            } else {
                writer.free(leaf.extent());
            }
        }
        return writer.leaves().write(remains.entries(), fence, LeafWriter.Fit.WITH_ROOM, false);
    }

    private boolean isSuspect(@Nullable NodeRef ref) {
        return ref != null && ref.block() == suspect.block();
    }

    private boolean confirm() throws IOException {
        confirmed = Inquest.read(suspect, nodes.reader()) == null;
        return confirmed;
    }

    private List<@Nullable Segment> read(List<SegmentRef> refs) throws IOException {
        List<@Nullable Segment> segments = new ArrayList<>();
        for (SegmentRef ref : refs) {
            byte[] cached = nodes.cache().get(ref);
            segments.add(cached != null ? new Segment(cached) : Inquest.read(ref, nodes.reader()));
        }
        return segments;
    }
}
