package io.piotree.tree.update;

import io.piotree.entry.EntryList;
import io.piotree.storage.Extent;
import io.piotree.tree.node.Base;
import io.piotree.tree.node.Child;
import io.piotree.tree.node.NodeRef;
import io.piotree.tree.node.Run;
import io.piotree.tree.node.Shape;
import io.piotree.tree.node.Splits;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntPredicate;

/** Cuts sorted entries into leaves, and finds those their places. */
public record LeafWriter(NodeWriter writer) {
    /** How entries are spread over leaves. */
    public enum Fit {
        /** Evenly, each with room for runs. */
        WITH_ROOM,
        /** Evenly, with none. */
        EXACT,
        /** Later keys are likely to be greater than all of these, so all the leaves but the last are filled. */
        ASCENDING,
        /** Each leaf is as large as the first hole in the file, within limits. So it is done on a full disk too. */
        HOLES
    }

    /**
     * Writes entries as leaves; none if there are no entries.
     *
     * @param hot whether to cache them even if that displaces others
     */
    public List<Child> write(EntryList entries, byte[] fence, Fit fit, boolean hot) throws IOException {
        if (fit == Fit.HOLES || writer.space().isShort()) {
            return writeIntoHoles(entries, fence, hot);
        }
        int size = inflated(writer.shape().splitSize(0), entries);
        List<Integer> ends = fit == Fit.ASCENDING ? Splits.full(entries, size, 1) : Splits.even(entries, size, 1);
        return write(
                entries, fence, ends, to -> fit == Fit.ASCENDING ? to == entries.size() : fit == Fit.WITH_ROOM, hot);
    }

    /** Writes the leaves that end at these indexes, next to each other as far as the free space allows. */
    List<Child> write(EntryList entries, byte[] fence, List<Integer> ends, IntPredicate withRoom, boolean hot)
            throws IOException {
        List<NewLeaf> leaves = new ArrayList<>();
        for (int to : ends) {
            leaves.add(NewLeaf.of(
                    writer, entries, leaves.isEmpty() ? 0 : ends.get(leaves.size() - 1), to, withRoom.test(to)));
        }
        int unit = writer.data().unit().bytes() / writer.data().blockSize();
        List<Child> written = new ArrayList<>();
        for (int first = 0, end; first < leaves.size(); first = end) {
            int blocks = leaves.get(first).blocks();
            for (end = first + 1;
                    end < leaves.size() && blocks + leaves.get(end).blocks() <= unit;
                    end++) {
                blocks += leaves.get(end).blocks();
            }
            // With no hole for all, they fill smaller ones: a longer file would cost more than a scan gains.
            Extent group = end - first > 1 ? writer.space().takeHole(blocks) : null;
            for (int i = first, next = group == null ? 0 : group.block();
                    i < end;
                    next += leaves.get(i++).blocks()) {
                NewLeaf leaf = leaves.get(i);
                Extent extent = group == null ? writer.space().take(leaf.blocks()) : new Extent(next, leaf.blocks());
                byte[] own = i == 0 ? fence : entries.fenceBefore(ends.get(i - 1));
                written.add(new Child(own, leaf.writeTo(extent, hot), false));
            }
        }
        return written;
    }

    /** About how many bytes of these entries take this many on the disk. */
    int inflated(int size, EntryList entries) {
        Shape shape = writer.shape();
        if (writer.compressor().isPaused() || entries.size() == 0 || Run.estimate(entries, 0, entries.size()) <= size) {
            return size;
        }
        return (int) (size
                * Math.min(Shape.MOST_EXPANSION, Base.expansionOf(entries, shape.segmentSize(), writer.compressor())));
    }

    private List<Child> writeIntoHoles(EntryList entries, byte[] fence, boolean hot) throws IOException {
        int blockSize = writer.data().blockSize();
        int full = writer.fullSize(0);
        int most = writer.data().blocksFor(full);
        int least = Math.max(1, most / 3);
        double bytesABlock = (double) inflated(full, entries) / most;
        List<Child> written = new ArrayList<>();
        for (int from = 0, to; from < entries.size(); from = to) {
            int hole = writer.space().roomAtFirstFit(least);
            // What it leaves of the hole should be of use too.
            int blocks = hole <= most ? hole : Math.min(most, Math.max(least, hole - least));
            to = Splits.mostThatFit(entries, from, from + 1, entries.size(), (int) (blocks * bytesABlock));
            NewLeaf leaf = NewLeaf.of(writer, entries, from, to, false);
            // Fewer entries would not shorten a long prefix.
            while (leaf.blocks() > blocks + entries.commonPrefix(from, to - 1) / blockSize && to > from + 1) {
                to = from + Math.max(1, (int) ((long) (to - from - 1) * blocks * blockSize / leaf.length()));
                leaf = NewLeaf.of(writer, entries, from, to, false);
            }
            NodeRef ref = leaf.writeTo(writer.space().take(leaf.blocks()), hot);
            written.add(new Child(from == 0 ? fence : entries.fenceBefore(from), ref, false));
        }
        return written;
    }
}
