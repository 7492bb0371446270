package io.piotree.tree.search;

import io.piotree.entry.Bounds;
import io.piotree.tree.node.NodeReader;
import io.piotree.tree.node.Root;
import io.piotree.tree.node.SegmentRef;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/** MPSearch for many scans: the reads of their first segments are in flight together, from when this is made. */
public final class FirstSegments implements AutoCloseable {
    private record Start(FirstSegment first, int segmentsInBatch) {}

    private final Deque<Start> starts = new ArrayDeque<>();
    private final NodeReader.Segments batch;

    /** None of the walks is empty. */
    public FirstSegments(NodeReader nodes, Root root, List<Bounds> walks) throws IOException {
        List<SegmentRef> wanted = new ArrayList<>();
        for (Bounds walk : walks) {
            FirstSegment first = new FirstSegment(nodes, root, walk);
            List<SegmentRef> segments = first.segments();
            // A batch would copy them whole, where the scan searches them in place.
            boolean isCached = segments.stream().allMatch(nodes.cache()::has);
            if (!isCached) {
                wanted.addAll(segments);
            }
            starts.addLast(new Start(first, isCached ? 0 : segments.size()));
        }
        batch = nodes.stream(wanted, NodeReader.Keep.ALWAYS);
    }

    /** That of the next walk. */
    public FirstSegment next() throws IOException {
        Start start = starts.removeFirst();
        if (start.segmentsInBatch() > 0) {
            start.first().takeFrom(batch, start.segmentsInBatch());
        }
        return start.first();
    }

    /** Waits out what is in flight. */
    @Override
    public void close() {
        batch.close();
    }
}
