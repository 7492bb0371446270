package io.piotree.tree.search;

import static java.util.Objects.requireNonNull;

import io.piotree.entry.Bounds;
import io.piotree.entry.EntryCursor;
import io.piotree.entry.Keys;
import io.piotree.tree.node.Leaf;
import io.piotree.tree.node.LeafCursor;
import io.piotree.tree.node.Segment;
import io.piotree.tree.node.SegmentRef;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * Reads a buffer's runs for a scan. They share one read-ahead, which takes the first segment of each and then the rest
 * in the order of their fences. That is about the order in which their merge needs them.
 */
final class BufferScan implements AutoCloseable {
    private final Bounds bounds;
    private final Map<Integer, Source> byBlock = new LinkedHashMap<>();
    private final Deque<Source> unstarted = new ArrayDeque<>();
    private final Queue<Source> started;
    private final ReadAhead segments;

    BufferScan(ScanContext context, List<Leaf> runs, Bounds bounds, ReadAhead.Reach reach) {
        this.bounds = bounds;
        Comparator<Source> ascending = (a, b) -> Arrays.compareUnsigned(a.nextFence, b.nextFence);
        started = new PriorityQueue<>(bounds.descending() ? ascending.reversed() : ascending);
        long firsts = 0;
        for (Leaf run : runs) {
            Source source = new Source(run);
            byBlock.put(run.ref().block(), source);
            unstarted.addLast(source);
            firsts += run.base(source.overlap.peek()).length();
        }
        segments = new ReadAhead(context, this::nextSegment, reach.expecting(Math.max(firsts, reach.expected())));
    }

    /** One for each run, newest first. */
    List<EntryCursor> cursors() {
        return byBlock.values().stream()
                .<EntryCursor>map(source -> new LeafCursor(source::take, null, bounds, shadowed -> {}))
                .toList();
    }

    /** Waits out the read-ahead. */
    @Override
    public void close() {
        segments.close();
    }

    private @Nullable SegmentRef nextSegment() {
        Source source = unstarted.isEmpty() ? started.poll() : unstarted.removeFirst();
        if (source == null) {
            return null;
        }
        int index = source.overlap.nextIndex();
        if (!source.overlap.isDone()) {
            source.nextFence = source.run.fences().key(Math.max(index, source.overlap.peek()));
            started.add(source);
        }
        return source.run.base(index);
    }

    private final class Source {
        final Leaf run;
        /** The segments that have yet to be asked for. */
        final Overlap overlap;

        final Deque<Segment> arrived = new ArrayDeque<>(2);
        byte[] nextFence = Keys.LEAST;
        int untaken;

        Source(Leaf run) {
            this.run = run;
            this.overlap = new Overlap(bounds).start(run.fences());
            this.untaken = overlap.left();
        }

        @Nullable
        Segment take() throws IOException {
            if (untaken == 0) {
                return null;
            }
            while (arrived.isEmpty()) {
                Source owner = byBlock.get(requireNonNull(segments.peek()).block());
                requireNonNull(owner).arrived.addLast(segments.next());
            }
            untaken--;
            return arrived.removeFirst();
        }
    }
}
