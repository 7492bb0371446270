package io.piotree.tree.update;

import io.piotree.entry.EntryList;
import io.piotree.storage.Counter;
import io.piotree.tree.node.Child;
import io.piotree.tree.node.Leaf;
import io.piotree.tree.node.NodeReader;
import io.piotree.tree.node.NodeRef;
import io.piotree.tree.node.SegmentRef;
import io.piotree.tree.search.Visit;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** The last level of a bupdate: the leaves that it has reached, each of which takes a run or is shrunk. */
final class LeafUpdates {
    /** A pushdown that brings a leaf more than this part of its entries would soon have used up any room. */
    private static final int SMALL_PART = 8;

    private record Shrunk(Visit leaf, boolean pushed) {}

    private final Parents parents;
    private final LeafAppends appends;
    private final List<Visit> visits = new ArrayList<>();
    private final List<Visit> toAppend = new ArrayList<>();
    private final List<Shrunk> toShrink = new ArrayList<>();

    LeafUpdates(Parents parents, LeafAppends appends) {
        this.parents = parents;
        this.appends = appends;
    }

    /** Takes the next leaf in key order, and returns the memory that it counts for. */
    long add(Visit leaf, boolean pushed, boolean mayAppend) {
        visits.add(leaf);
        if (mayAppend && appends.fits(leaf)) {
            toAppend.add(leaf);
            // The image, and the write that is held back.
            return BatchUpdate.VISIT_BYTES + 2L * appends.sharedBytes(leaf) + leaf.bytes();
        }
        toShrink.add(new Shrunk(leaf, pushed));
        // A shrunk leaf only passes through memory. It is charged so as to bound the flush's time and fresh space.
        return BatchUpdate.VISIT_BYTES + leaf.ref.length() / 2L;
    }

    List<Visit> visits() {
        return visits;
    }

    /** Notes what takes the place of each. */
    void write(Map<Visit, List<Child>> replacements, int prefixLength) throws IOException {
        EntryList live = new EntryList();
        int shrunk = 0;
        List<NodeRef> whole = toShrink.stream().map(each -> each.leaf().ref).toList();
        // In key order, so that each kind's reads are in flight while the other kind is worked on.
        try (LeafAppends.Tails tails = appends.readTails(toAppend);
                NodeReader.Segments read = parents.nodes().streamNodes(whole, 0)) {
            for (Visit leaf : visits) {
                if (shrunk < toShrink.size() && toShrink.get(shrunk).leaf() == leaf) {
                    replacements.put(leaf, shrink(leaf, toShrink.get(shrunk++).pushed(), read, live));
                } else {
                    NodeRef appended = appends.prepare(leaf, tails.next(), prefixLength);
                    replacements.put(leaf, List.of(new Child(leaf.fence(), appended, false)));
                }
            }
        }
        parents.writer().counters().add(Counter.SHRINKS, shrunk);
    }

    private List<Child> shrink(Visit leaf, boolean pushed, NodeReader.Segments read, EntryList live)
            throws IOException {
        boolean hot = isMostlyCached(new Leaf(leaf.ref));
        live.clear();
        Shrink.into(live, new Leaf(leaf.ref), read, leaf.cursor(), parents.writer());
        LeafWriter.Fit fit = LeafWriter.Fit.WITH_ROOM;
        if (isAscending(leaf, live)) {
            fit = LeafWriter.Fit.ASCENDING;
        } else if (pushed && leaf.bytes() > live.offset(live.size()) / SMALL_PART) {
            fit = LeafWriter.Fit.EXACT;
        }
        return parents.inPlaceOfLeaf(leaf.ref, parents.writer().leaves().write(live, leaf.fence(), fit, hot));
    }

    private boolean isMostlyCached(Leaf leaf) {
        int cached = 0;
        for (SegmentRef segment : leaf.segments()) {
            cached += parents.nodes().cache().has(segment) ? segment.length() : 0;
        }
        return cached > leaf.ref().length() / 2;
    }

    /** Whether the new entries all went to the end of the tree. */
    private static boolean isAscending(Visit leaf, EntryList live) {
        int firstNew = live.size() - (leaf.to - leaf.from);
        return firstNew > 0 && leaf.end() == null && Arrays.equals(live.key(firstNew), leaf.entries.key(leaf.from));
    }
}
