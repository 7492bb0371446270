package io.piotree.tree.update;

import io.piotree.entry.Bounds;
import io.piotree.entry.Entry;
import io.piotree.entry.EntryCursor;
import io.piotree.entry.Keys;
import io.piotree.recovery.Operation.Kind;
import io.piotree.tree.node.Child;
import io.piotree.tree.node.Inquest;
import io.piotree.tree.node.InternalNode;
import io.piotree.tree.node.Leaf;
import io.piotree.tree.node.NodeReader;
import io.piotree.tree.node.NodeRef;
import io.piotree.tree.node.Root;
import io.piotree.tree.node.Run;
import io.piotree.tree.node.Segment;
import io.piotree.tree.node.UnreadableNodeException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * One step in freeing the space of detached subtrees. It reads their internal nodes, and only those leaves that may
 * refer to outside values. They are a stack, taken depth first, so it stays short.
 */
public final class FreeSubtrees {
    private final NodeReader nodes;
    private final NodeWriter writer;
    private final List<Root> stack;
    private final Predicate<Root> knownDamaged;
    private final List<Root> setAside = new ArrayList<>();
    private final Map<Root, IOException> newlyDamaged = new HashMap<>();
    private int untouched;
    private long bytesLeft;

    public FreeSubtrees(NodeReader nodes, NodeWriter writer, List<Root> detached, Predicate<Root> knownDamaged) {
        this.nodes = nodes;
        this.writer = writer;
        this.stack = new ArrayList<>(detached);
        this.knownDamaged = knownDamaged;
        this.untouched = detached.size();
    }

    /** Frees a node that needs no reading, and otherwise adds it to the detached. */
    public static void detach(NodeRef ref, int level, NodeWriter writer, List<Root> detached) {
        NodeRef buffer = ref.buffer();
        if (level == 0 && !ref.has(NodeRef.VALUES)) {
            writer.free(ref.extent());
        } else if (buffer != null) {
            // The list of its runs is laid out as a parent of leaves is.
            detach(buffer, level, writer, detached);
            detach(ref.withoutBuffer(), level, writer, detached);
        } else {
            // A copy, or it would keep all of its parent's bytes.
            detached.add(new Root(new NodeRef(ref.encoded()), level));
        }
    }

    /** Goes on until it has read about this many bytes, or nothing is left but damage. */
    public void run(long bytes) throws IOException {
        for (bytesLeft = bytes; !stack.isEmpty() && bytesLeft > 0; ) {
            List<Root> batch = pop();
            if (!batch.isEmpty()) {
                free(batch);
            }
        }
    }

    /** How many subtrees at the bottom of the stack are as they were. */
    public int untouched() {
        return untouched;
    }

    /** What now lies above those, with the damaged ones that it came across. */
    public List<Root> pushed() {
        return Stream.concat(stack.stream().skip(untouched), setAside.stream()).toList();
    }

    public Map<Root, IOException> newlyDamaged() {
        return newlyDamaged;
    }

    /** Takes nodes of one level off the top: one at a time of those whose children would make the stack long. */
    private List<Root> pop() {
        int level = stack.get(stack.size() - 1).level();
        int most = level > 1 ? 1 : nodes.reader().data().pioMax();
        List<Root> batch = new ArrayList<>();
        while (batch.size() < most
                && bytesLeft > 0
                && !stack.isEmpty()
                && stack.get(stack.size() - 1).level() == level) {
            Root top = stack.remove(stack.size() - 1);
            if (knownDamaged.test(top)) {
                setAside.add(top);
            } else {
                batch.add(top);
                bytesLeft -= top.ref().length();
            }
        }
        untouched = Math.min(untouched, stack.size());
        return batch;
    }

    private void free(List<Root> batch) throws IOException {
        try (NodeReader.Segments read = nodes.streamNodes(
                batch.stream().map(Root::ref).toList(), batch.get(0).level())) {
            for (Root node : batch) {
                // All of its segments, so that the stream stays in step.
                List<Segment> segments = new ArrayList<>();
                int count = node.level() == 0 ? new Leaf(node.ref()).segments().size() : 1;
                for (int i = 0; i < count; i++) {
                    try {
                        segments.add(read.next());
                    } catch (UnreadableNodeException e) {
                        Segment segment = Inquest.read(e.segment(), nodes.reader());
                        if (segment == null) {
                            newlyDamaged.put(node, e);
                        } else {
                            segments.add(segment);
                        }
                    }
                }
                if (newlyDamaged.containsKey(node)) {
                    setAside.add(node);
                } else {
                    free(node, segments);
                }
            }
        }
    }

    private void free(Root node, List<Segment> segments) throws IOException {
        writer.free(node.ref().extent());
        if (node.level() > 0) {
            for (Child child : new InternalNode(segments.get(0)).children(Keys.LEAST)) {
                detach(child.ref(), node.level() - 1, writer, stack);
            }
            return;
        }
        for (Run run :
                segments.stream().flatMap(segment -> segment.runs().stream()).toList()) {
            EntryCursor entries = run.cursor(Bounds.ALL);
            for (Entry entry = entries.next(); entry != null; entry = entries.next()) {
                if (entry.kind() == Kind.PUT_OUTSIDE) {
                    writer.freeValue(entry.value());
                }
            }
        }
    }
}
