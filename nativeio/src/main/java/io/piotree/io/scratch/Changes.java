package io.piotree.io.scratch;

import io.piotree.io.os.Channels;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.AsynchronousFileChannel;
import java.nio.channels.ClosedChannelException;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.BitSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What has been written over one file, for all who have it open. The units that have changed lie at their own offsets
 * in a sparse temporary file, which has no name once it is open. Safe across threads.
 */
final class Changes {
    /** The largest alignment, so that a request can be cut at any unit. */
    static final int UNIT = 64 << 10;

    // All guarded by this object's monitor.
    private final BitSet changed = new BitSet();
    private @Nullable AsynchronousFileChannel channel;
    private long size;
    private boolean closed;

    /** The file's own bytes count only up to here, since it has been cut short. */
    private long ownSize;

    Changes(long size) {
        this.size = size;
        this.ownSize = size;
    }

    synchronized long size() {
        return size;
    }

    synchronized long ownSize() {
        return ownSize;
    }

    /** Whether these bytes are all as the file itself has them. */
    synchronized boolean areUntouched(long position, int length) {
        int next = changed.nextSetBit(unitOf(position));
        return position + length <= ownSize && (next < 0 || next > unitOf(position + length - 1));
    }

    synchronized boolean has(long position) {
        return changed.get(unitOf(position));
    }

    synchronized void resize(long newSize) throws IOException {
        size = newSize;
        ownSize = Math.min(ownSize, newSize);
        try {
            channel().truncate(newSize);
        } catch (IOException e) {
            throw new ScratchException(e);
        }
    }

    /** What has never been written reads as zeros. */
    void read(long position, ByteBuffer into) throws IOException {
        try {
            int start = into.position();
            while (into.hasRemaining()
                    && Channels.await(channel().read(into, position + into.position() - start)) > 0) {
                // A read may be short.
            }
            into.put(new byte[into.remaining()]);
        } catch (IOException e) {
            throw new ScratchException(e);
        }
    }

    /** The bytes lie within one unit, which is all here afterwards. */
    synchronized void write(long position, ByteBuffer from) throws IOException {
        try {
            for (long at = position; from.hasRemaining(); ) {
                at += Channels.await(channel().write(from, at));
                size = Math.max(size, at);
            }
        } catch (IOException e) {
            throw new ScratchException(e);
        }
        changed.set(unitOf(position));
    }

    synchronized void close() throws IOException {
        closed = true;
        if (channel != null) {
            channel.close();
        }
    }

    private synchronized AsynchronousFileChannel channel() throws IOException {
        if (closed) {
            throw new ClosedChannelException();
        } else if (channel == null) {
            channel = Channels.open(
                    Files.createTempFile("piotree-", ".scratch"),
                    Set.of(StandardOpenOption.READ, StandardOpenOption.WRITE, StandardOpenOption.DELETE_ON_CLOSE));
        }
        return channel;
    }

    private static int unitOf(long position) {
        return (int) (position / UNIT);
    }
}
