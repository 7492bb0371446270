package io.piotree.storage;

import io.piotree.io.AlignedBuffer;
import java.io.IOException;
import java.util.List;

/** Reads the data file on someone's account. Safe across threads. */
public record DataReader(DataFile data, Counter requests, Counter rounds) {
    public static DataReader forCallers(DataFile data) {
        return new DataReader(data, Counter.CALLER_READS, Counter.CALLER_READ_ROUNDS);
    }

    public static DataReader forFlushes(DataFile data) {
        return new DataReader(data, Counter.FLUSH_READS, Counter.FLUSH_READ_ROUNDS);
    }

    /** One request, on the calling thread, unless it is too long for that. */
    public byte[] read(Span span) throws IOException {
        if (span.length() > Span.MAX_LENGTH) {
            try (ReadStream pieces = stream(List.of(span))) {
                return pieces.next();
            }
        }
        Span aligned = span.alignedTo(data.file().alignment());
        BufferPool pool = data.pool();
        try (LoneBuffers.Lease lease = pool.lone().tryLease(aligned.length())) {
            if (lease != null) {
                return read(span, aligned, lease.buffer(), 0);
            }
        }
        int offset = pool.lease(aligned.length());
        try {
            return read(span, aligned, pool.buffer(), offset);
        } finally {
            pool.release(offset, aligned.length(), null);
        }
    }

    private byte[] read(Span span, Span aligned, AlignedBuffer buffer, int offset) throws IOException {
        byte[] bytes = new byte[span.length()];
        try {
            data.file().read(aligned.position(), buffer, offset, aligned.length());
        } finally {
            data.afterRead();
        }
        buffer.get(offset + (int) (span.position() - aligned.position()), bytes);
        count(1, aligned.length());
        return bytes;
    }

    /** Starts to read all of these, in batches. */
    public ReadStream stream(List<Span> spans) {
        return new ReadStream(this, spans);
    }

    /** Notes whether the cache had a leaf's segment. Only callers' reads count. */
    public void countSegment(boolean cached) {
        if (requests == Counter.CALLER_READS) {
            data.counters().add(cached ? Counter.SEGMENT_HITS : Counter.SEGMENT_MISSES, 1);
        }
    }

    void count(int batchSize, int bytes) {
        data.counters().add(requests, batchSize);
        data.counters().add(rounds, 1);
        data.counters().add(Counter.BYTES_READ, bytes);
    }
}
