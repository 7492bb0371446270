package io.piotree.tree;

import io.piotree.entry.Bounds;
import io.piotree.entry.Entry;
import io.piotree.entry.EntryCursor;
import io.piotree.entry.Keys;
import io.piotree.recovery.Operation.Kind;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * One step in freeing the space of detached subtrees. It reads their internal nodes, and only those leaves that may
 * refer to outside values. They are a stack, taken depth first, so it stays short.
 */
public final class Reclaim {
    private final NodeReader nodes;
    private final NodeWriter writer;
    private final List<Root> stack;
    private int untouched;
    private long bytesRead;

    public Reclaim(NodeReader nodes, NodeWriter writer, List<Root> detached) {
        this.nodes = nodes;
        this.writer = writer;
        this.stack = new ArrayList<>(detached);
        this.untouched = detached.size();
    }

    /** Goes on until it has read about this many bytes, or nothing is left. */
    public void run(long bytes) throws IOException {
        while (!stack.isEmpty() && bytesRead < bytes) {
            int level = stack.get(stack.size() - 1).level();
            List<NodeRef> top = top(level, level == 1 ? nodes.reader().data().pioMax() : 1);
            try (NodeReader.Segments read = nodes.streamNodes(top, level)) {
                for (int i = 0; i < top.size() && bytesRead < bytes; i++) {
                    freeTop(new InternalNode(read.next()));
                }
            }
        }
    }

    /** How many subtrees at the bottom of the stack are as they were. */
    public int untouched() {
        return untouched;
    }

    /** What now lies above those. */
    public List<Root> pushed() {
        return List.copyOf(stack.subList(untouched, stack.size()));
    }

    /** Returns how many bytes it had to read. */
    static long freeLeaves(List<NodeRef> leaves, NodeReader nodes, NodeWriter writer) throws IOException {
        List<NodeRef> toRead = new ArrayList<>();
        for (NodeRef leaf : leaves) {
            writer.free(leaf.extent());
            if (new Leaf(leaf).mayHoldOutsideValues()) {
                toRead.add(leaf);
            }
        }
        long bytes = 0;
        try (NodeReader.Segments read = nodes.streamNodes(toRead, 0)) {
            for (NodeRef leaf : toRead) {
                bytes += leaf.length();
                EntryCursor entries = LeafCursor.of(new Leaf(leaf), read, null, Bounds.ALL, shadowed -> {});
                for (Entry entry = entries.next(); entry != null; entry = entries.next()) {
                    if (entry.kind() == Kind.PUT_OUTSIDE) {
                        writer.freeValue(entry.value());
                    }
                }
            }
        }
        return bytes;
    }

    private List<NodeRef> top(int level, int most) {
        List<NodeRef> top = new ArrayList<>();
        for (int i = stack.size() - 1;
                i >= 0 && top.size() < most && stack.get(i).level() == level;
                i--) {
            top.add(stack.get(i).ref());
        }
        return top;
    }

    private void freeTop(InternalNode node) throws IOException {
        Root root = stack.remove(stack.size() - 1);
        untouched = Math.min(untouched, stack.size());
        writer.free(root.ref().extent());
        bytesRead += root.ref().length();
        List<NodeRef> children = Child.refsOf(node.children(Keys.LEAST));
        if (root.level() == 1) {
            bytesRead += freeLeaves(children, nodes, writer);
        } else {
            children.forEach(child -> stack.add(new Root(child, root.level() - 1)));
        }
    }
}
