package io.piotree.tree.search;

import io.piotree.tree.node.NodeReader;
import io.piotree.tree.node.Segment;
import io.piotree.tree.node.SegmentRef;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/** Segments that a scan has asked for. A helper may be reading them; all else happens on the scan's thread. */
final class ScanBatch implements AutoCloseable {
    private final List<SegmentRef> refs;
    private final CompletableFuture<NodeReader.Segments> read;
    private int next;

    /** Starts to read. */
    ScanBatch(NodeReader nodes, List<SegmentRef> refs, NodeReader.Keep keep, @Nullable Helpers helpers) {
        this.refs = refs;
        CompletableFuture<NodeReader.Segments> helped = helpers == null
                ? null
                : helpers.tryStart(() -> nodes.stream(refs, keep).loaded());
        this.read = helped != null ? helped : CompletableFuture.completedFuture(nodes.stream(refs, keep));
    }

    long bytes() {
        long bytes = 0;
        for (SegmentRef ref : refs) {
            bytes += ref.length();
        }
        return bytes;
    }

    boolean hasNext() {
        return next < refs.size();
    }

    SegmentRef peek() {
        return refs.get(next);
    }

    Segment next() throws IOException {
        next++;
        try {
            return read.join().next();
        } catch (CompletionException e) {
            throw new IOException("reading ahead failed: " + e.getCause(), e);
        }
    }

    /** Waits out what is in flight. */
    @Override
    public void close() {
        // A helper that failed has closed its own.
        read.thenAccept(NodeReader.Segments::close)
                .exceptionally(failure -> null)
                .join();
    }
}
