package io.piotree.storage;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The paper's {@code psync_read}: at most PioMax requests a batch, the next batch in flight while this one is used.
 * Spans that lie near each other are read {@linkplain IoUnit together}.
 */
public final class ReadStream implements AutoCloseable {
    private record Batch(int end, Transfer transfer) {}

    private final DataReader reader;
    private final Iterator<Span> wanted;
    /** Those, in pieces. */
    private final List<Span> spans;
    // Filled by whoever completes a transfer, and read after awaiting it.
    private final byte[] @Nullable [] arrived;
    private final Deque<Batch> inFlight = new ArrayDeque<>(2);
    private int submitted;
    private int awaited;
    private int next;
    private boolean isUnannounced;

    ReadStream(DataReader reader, List<Span> wanted) {
        this.reader = reader;
        this.wanted = wanted.iterator();
        this.spans = new ArrayList<>(wanted.size());
        for (Span span : wanted) {
            if (span.length() > Span.MAX_LENGTH) {
                spans.addAll(span.pieces());
            } else {
                spans.add(span);
            }
        }
        this.arrived = new byte[spans.size()][];
        if (spans.size() > 1) {
            submit();
        }
    }

    /** The bytes of the next span. */
    public byte[] next() throws IOException {
        int length = wanted.next().length();
        if (length <= Span.MAX_LENGTH) {
            return nextPiece();
        }
        // All of its pieces, so that the stream stays in step.
        ByteBuffer whole = ByteBuffer.allocate(length);
        IOException failure = null;
        for (int at = 0; at < length; at += Span.MAX_LENGTH) {
            try {
                whole.put(at, nextPiece());
            } catch (IOException e) {
                failure = e;
            }
        }
        if (failure != null) {
            throw failure;
        }
        return whole.array();
    }

    private byte[] nextPiece() throws IOException {
        if (next == awaited && !inFlight.isEmpty()) {
            if (submitted < spans.size()) {
                submit();
            }
            Batch batch = inFlight.removeFirst();
            batch.transfer().complete();
            awaited = batch.end();
            isUnannounced = true;
        }
        byte[] bytes = arrived[next];
        arrived[next] = null;
        Span span = spans.get(next++);
        if (isUnannounced) {
            reader.data().afterRead();
            isUnannounced = false;
        }
        // The spans of a batch that failed are read one by one, so that only a bad one fails, and only if it is
        // reached.
        return bytes == null ? reader.read(span) : bytes;
    }

    /** Waits out what is in flight. */
    @Override
    public void close() {
        for (Batch batch : inFlight) {
            batch.transfer().complete();
        }
        inFlight.clear();
    }

    private void submit() {
        DataFile data = reader.data();
        int first = submitted;
        ReadBatch reads = new ReadBatch(data);
        while (submitted < spans.size() && reads.add(spans.get(submitted))) {
            submitted++;
        }
        BufferPool pool = data.pool();

        Runnable copyOut = () -> reads.copyOut(pool.buffer(), arrived, first);
        Transfer transfer =
                Transfer.submit(data.file(), pool, reads.bytes(), lease -> reads.into(pool.buffer(), lease), copyOut);
        inFlight.addLast(new Batch(submitted, transfer));
        reader.count(reads.requests(), reads.bytes());
    }
}
