package io.piotree.tree.search;

import io.piotree.entry.Bounds;
import io.piotree.tree.node.NodeReader;
import io.piotree.tree.node.Root;
import io.piotree.tree.node.SegmentRef;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** MPSearch for many scans: the reads of their first segments are in flight together. */
public final class FirstSegments {
    /** Takes the start of the walk at an index, for which nothing more has to be read. */
    public interface Results {
        void found(int index, FirstSegment first) throws IOException;
    }

    private record Missed(int index, FirstSegment first, int segments) {}

    private FirstSegments() {}

    /** Those that are cached come first. Empty walks are left out. */
    public static void find(NodeReader nodes, Root root, List<Bounds> walks, Results results) throws IOException {
        List<Missed> missed = new ArrayList<>();
        List<SegmentRef> wanted = new ArrayList<>();
        for (int i = 0; i < walks.size(); i++) {
            if (!walks.get(i).isEmpty()) {
                FirstSegment first = new FirstSegment(nodes, root, walks.get(i));
                List<SegmentRef> segments = first.segments();
                if (first.takeIfCached(segments)) {
                    results.found(i, first);
                } else {
                    wanted.addAll(segments);
                    missed.add(new Missed(i, first, segments.size()));
                }
            }
        }
        try (NodeReader.Segments batch = nodes.stream(wanted, NodeReader.Keep.ALWAYS)) {
            for (Missed each : missed) {
                each.first().takeFrom(batch, each.segments());
                results.found(each.index(), each.first());
            }
        }
    }
}
