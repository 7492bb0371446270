package io.piotree.storage;

import io.piotree.io.AlignedBuffer;
import io.piotree.io.Alignment;
import io.piotree.io.Direction;
import io.piotree.io.IoBatch;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The paper's {@code psync_write}: it gathers writes into batches of at most PioMax, and keeps one in flight while the
 * next is gathered. Each write starts on a tear unit and is padded with zeros to the end of one. One
 * that starts where the last ended {@linkplain IoUnit joins} its request.
 */
public final class WriteStream {
    private static final byte[] ZEROS = new byte[DataHeader.MAX_BLOCK];

    @SuppressWarnings("ArrayRecordComponent") // Never compared or hashed.
    private record Write(long position, byte[] bytes, int offset, int length) {}

    private final DataFile data;
    private final List<Write> gathered = new ArrayList<>();
    private int gatheredBytes;
    private @Nullable Transfer inFlight;

    public WriteStream(DataFile data) {
        this.data = data;
    }

    /** The array must stay as it is until {@link #finish}. */
    public void write(long position, byte[] bytes) throws IOException {
        for (int done = 0; done < bytes.length; done += Span.MAX_LENGTH) {
            int length = Math.min(Span.MAX_LENGTH, bytes.length - done);
            if (gathered.size() == data.pioMax() || gatheredBytes + padded(length) > data.batchBytes()) {
                submit();
            }
            gathered.add(new Write(position + done, bytes, done, length));
            gatheredBytes += padded(length);
        }
    }

    /** Returns once every write so far can be read back. None is durable yet. */
    public void finish() throws IOException {
        submit();
        Transfer last = inFlight;
        inFlight = null;
        if (last != null) {
            last.await();
        }
    }

    /** Drops what has not been submitted and waits out the rest, after which the space may go to others. */
    public void abandon() {
        gathered.clear();
        gatheredBytes = 0;
        if (inFlight != null) {
            inFlight.complete();
            inFlight = null;
        }
    }

    private void submit() throws IOException {
        if (gathered.isEmpty()) {
            return;
        }
        Transfer earlier = inFlight;
        inFlight = Transfer.submit(data.file(), data.pool(), gatheredBytes, this::stage, () -> {});
        data.counters().add(Counter.WRITE_ROUNDS, 1);
        data.counters().add(Counter.BYTES_WRITTEN, gatheredBytes);
        gathered.clear();
        gatheredBytes = 0;
        // Only now, so that the device is never idle between batches.
        if (earlier != null) {
            earlier.await();
        }
    }

    /** Copies what is gathered into the lease at this offset. */
    private IoBatch stage(int lease) {
        AlignedBuffer buffer = data.pool().buffer();
        List<IoBatch.Request> requests = new ArrayList<>();
        int offset = lease;
        for (Write write : gathered) {
            int padded = padded(write.length());
            buffer.put(offset, write.bytes(), write.offset(), write.length());
            buffer.put(offset + write.length(), ZEROS, 0, padded - write.length());
            add(requests, new IoBatch.Request(write.position(), offset, padded));
            offset += padded;
        }
        data.counters().add(Counter.WRITES, requests.size());
        return new IoBatch(Direction.WRITE, buffer, requests);
    }

    private void add(List<IoBatch.Request> requests, IoBatch.Request next) {
        IoBatch.Request last = requests.isEmpty() ? null : requests.get(requests.size() - 1);
        if (last != null
                && last.position() + last.length() == next.position()
                && last.length() + next.length() <= data.unit().bytes()) {
            requests.set(
                    requests.size() - 1,
                    new IoBatch.Request(last.position(), last.offset(), last.length() + next.length()));
        } else {
            requests.add(next);
        }
    }

    private int padded(int length) {
        return Alignment.up(length, data.tearUnit());
    }
}
