package io.piotree.tree.update;

import io.piotree.recovery.Operation.Kind;
import io.piotree.tree.node.Buffer;
import io.piotree.tree.node.Filter;
import io.piotree.tree.node.InternalNode;
import io.piotree.tree.node.Leaf;
import io.piotree.tree.node.NodeRef;
import io.piotree.tree.node.Shape;
import io.piotree.tree.search.Visit;
import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Decides whether a flush's entries stop at a parent's buffer. A run there is one write, with no read and no undo
 * image, however many leaves its entries are for. And the more that the leaves are brought at a time, the fewer times
 * they are rewritten.
 *
 * @param memory what a flush has, and so what a pushdown must fit in
 * @param prefixLength of the prefixes that a run's filter has
 */
public record Buffering(NodeWriter writer, long memory, int prefixLength) {
    /** A run and its list are two writes, and the leaves are still to be visited. */
    public static final int FEWEST_LEAVES = 3;
    /** Leaves that are brought so large a part of their size are worth shrinking now. */
    public static final int ENOUGH_BYTES = 3;
    /** The same for deletes, which are tiny, and keep what they delete on the disk and in the way of scans. */
    private static final int ENOUGH_DELETES = 4;
    /** The list is written again with each run, and is read whole. */
    public static final int LONGEST_LIST = 40 << 10;
    /** Buffers fill in step. They count as full at between this part of the limits and all, so as not to empty so. */
    public static final double LEAST_PART = 0.6;

    /** Takes a parent that has been read, and the leaves that its entries are for. */
    boolean takes(Visit parent, List<Visit> leaves, Buffer buffer) throws IOException {
        if (parent.ref.has(NodeRef.FORMAT_1) || (buffer.size() == 0 && leaves.size() < FEWEST_LEAVES)) {
            return false;
        }
        Size visited = sizeOf(leaves.stream().map(leaf -> leaf.ref));
        int deletes = parent.count(Kind.DELETE);
        return parent.bytes() < visited.bytes / ENOUGH_BYTES
                && deletes < Math.min(visited.keys / ENOUGH_DELETES + 1, (long) Shape.MANY_DELETES * leaves.size())
                && !hidesValue(parent, leaves, buffer)
                && hasRoom(parent, buffer, deletes);
    }

    private boolean hasRoom(Visit parent, Buffer buffer, int deletes) throws IOException {
        InternalNode node = parent.node();
        Size all = sizeOf(IntStream.range(0, node.size()).mapToObj(node::child));
        double part = LEAST_PART + (1 - LEAST_PART) * Integer.toUnsignedLong(parent.ref.block() * 0x9e3779b9) / 0x1p32;
        long bytes = buffer.bytes() + parent.bytes();
        NodeRef list = parent.ref.buffer();
        int listLength = (list == null ? 0 : list.length())
                + Filter.lengthFor(Filter.itemsOf(parent.entries, parent.from, parent.to, prefixLength), Filter.WHOLE);
        return buffer.size() + 1 <= part * Buffer.MAX_RUNS
                && bytes <= part * (double) Math.min(all.bytes, memory * 2 / 3)
                && buffer.deletes() + deletes <= all.keys / ENOUGH_DELETES
                && listLength <= part * LONGEST_LIST
                // Deletes must get past it even on a full disk.
                && !writer.space().isShort()
                && writer.space().raiseReserve(3 * (all.blocks * writer.data().blockSize() + bytes) / 2);
    }

    /** An outside value's space is freed by the flush that replaces it, which must therefore rewrite its leaf. */
    private static boolean hidesValue(Visit parent, List<Visit> leaves, Buffer buffer) {
        return leaves.stream().anyMatch(leaf -> new Leaf(leaf.ref).mayLoseValueTo(leaf.entries, leaf.from, leaf.to))
                || buffer.runs().stream().anyMatch(run -> run.mayLoseValueTo(parent.entries, parent.from, parent.to));
    }

    private Size sizeOf(Stream<NodeRef> leaves) {
        Size size = new Size();
        leaves.map(Leaf::new).forEach(leaf -> {
            size.bytes += leaf.inflatedLength();
            size.keys += leaf.keys(writer.data().encryption());
            size.blocks += leaf.ref().blocks();
        });
        return size;
    }

    private static final class Size {
        long bytes;
        long keys;
        long blocks;
    }
}
