package io.piotree.tree.search;

import static java.util.Objects.requireNonNull;

import io.piotree.storage.DataFile;
import io.piotree.tree.node.NodeReader;
import io.piotree.tree.node.Segment;
import io.piotree.tree.node.SegmentRef;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads one level's segments for a scan. The scan may stop at any time, so nothing is read ahead until a segment is not
 * cached, and then only as far as the scan is expected to go. Past that the batches start small, one at a time, and
 * grow until several of them keep the device busy.
 */
final class ReadAhead implements AutoCloseable {
    /** A scan that is expected to go this far, or has, spares the cache. So far past what was expected, it hurries. */
    private static final int LONG_SCAN = 128 << 10;

    /** Waking a helper costs more than it saves a shorter scan. */
    private static final int WORTH_A_HELPER = 2 << 20;

    /** The mean length of a request, when neighbouring segments are read together. */
    private static final int REQUEST_BYTES = 16 << 10;

    /** How many of the largest batches may be in flight. */
    private static final int BATCHES = 3;

    /** Little dearer than one block, and enough for most short scans. */
    static final int CHEAP = 16 << 10;

    /** How many bytes a scan is expected to use, and the most that one of its batches may have. */
    record Reach(long expected, int longestBatch) {
        Reach expecting(long bytes) {
            return new Reach(bytes, longestBatch);
        }
    }

    interface Source {
        /** Null at the end, and from then on. */
        @Nullable
        SegmentRef next() throws IOException;
    }

    private final NodeReader nodes;
    private final Helpers helpers;
    private final ScanMemory memory;
    private final Source source;
    private final int longestBatch;
    private final Deque<ScanBatch> batches = new ArrayDeque<>(BATCHES);

    // All in bytes, from the start of the scan. A leaf's runs bring it no further, so they do not count.
    private final long expected;
    private long requested;
    private long used;
    private int segmentsUsed;

    // The scan keeps the last segment that it was given, and a leaf's runs beside that.
    private int longestSegment;
    private int longestRuns;

    /** Taken from the source, and in no batch yet. */
    private @Nullable SegmentRef pending;

    /** The source's, kept until the scan gets that far. */
    private @Nullable IOException failure;

    ReadAhead(ScanContext context, Source source, Reach reach) {
        this.longestBatch = reach.longestBatch();
        this.nodes = context.nodes();
        this.helpers = context.helpers();
        this.memory = context.memory();
        this.source = source;
        this.expected = reach.expected();
    }

    int segmentsUsed() {
        return segmentsUsed;
    }

    long bytesUsed() {
        return used;
    }

    /** What {@link #next} would read, or null at the end. */
    @Nullable
    SegmentRef peek() throws IOException {
        SegmentRef ref = upcoming();
        if (ref == null && failure != null) {
            throw failure;
        }
        return ref;
    }

    /** The next segment if it is of the node at this block, or else null. */
    @Nullable
    Segment nextOf(int block) throws IOException {
        SegmentRef ref = upcoming();
        return ref != null && ref.block() == block ? next() : null;
    }

    /** There must be one. */
    Segment next() throws IOException {
        SegmentRef ref = requireNonNull(upcoming());
        used += progressOf(ref);
        segmentsUsed += Integer.signum(progressOf(ref));
        hold(ref);
        if (batches.isEmpty()) {
            byte[] cached = nodes.cache().get(ref);
            if (cached != null) {
                nodes.count(ref, true);
                requested = used;
                pending = null;
                return new Segment(cached);
            }
            startBatch();
        }
        while (batches.size() <= BATCHES && isLikelyToGoOn() && !memory.isShort() && pending() != null) {
            startBatch();
        }
        ScanBatch current = batches.getFirst();
        Segment segment = current.next();
        if (!current.hasNext()) {
            memory.add(-batches.removeFirst().bytes());
        }
        return segment;
    }

    /** Waits out what is in flight. */
    @Override
    public void close() {
        for (ScanBatch batch : batches) {
            batch.close();
            memory.add(-batch.bytes());
        }
        memory.add(-longestSegment - longestRuns);
    }

    private void hold(SegmentRef ref) {
        if (ref.index() == SegmentRef.APPENDED && ref.length() > longestRuns) {
            memory.add(ref.length() - longestRuns);
            longestRuns = ref.length();
        } else if (ref.index() != SegmentRef.APPENDED && ref.length() > longestSegment) {
            memory.add(ref.length() - longestSegment);
            longestSegment = ref.length();
        }
    }

    /** Whether the scan will get past what has been requested. Beyond a guess, at most a third of it is at stake. */
    private boolean isLikelyToGoOn() {
        return requested < expected || (used > expected + LONG_SCAN && requested - used < (used - expected) / 2);
    }

    private void startBatch() {
        List<SegmentRef> refs = new ArrayList<>();
        SegmentRef ref;
        for (long end = requested + nextBatchBytes(); requested < end && (ref = pending()) != null; pending = null) {
            refs.add(ref);
            requested += progressOf(ref);
        }
        boolean isLong = Math.max(requested, expected) > LONG_SCAN;
        NodeReader.Keep keep = isLong ? NodeReader.Keep.IF_ROOM : NodeReader.Keep.ALWAYS;

        batches.addLast(new ScanBatch(nodes, refs, keep, used > WORTH_A_HELPER && !batches.isEmpty() ? helpers : null));
        memory.add(batches.getLast().bytes());
    }

    private long nextBatchBytes() {
        if (memory.isShort()) {
            return CHEAP;
        }
        DataFile data = nodes.reader().data();
        long most = Math.min(longestBatch, Math.min(data.batchBytes() / 2, data.pioMax() * REQUEST_BYTES));
        long beyond = requested - expected;
        long wanted = beyond < 0
                ? Math.min(-beyond, LONG_SCAN / 2 + requested)
                : CHEAP + Math.min(2 * beyond, LONG_SCAN + beyond / 8);
        return Math.min(most, wanted);
    }

    private @Nullable SegmentRef upcoming() {
        return batches.isEmpty() ? pending() : batches.getFirst().peek();
    }

    private @Nullable SegmentRef pending() {
        if (pending == null && failure == null) {
            try {
                pending = source.next();
            } catch (IOException e) {
                failure = e;
            }
        }
        return pending;
    }

    private static int progressOf(SegmentRef ref) {
        return ref.index() == SegmentRef.APPENDED ? 0 : ref.length();
    }
}
