package io.piotree.io;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;

/**
 * An open file, safe across threads. This class checks each request and resumes short transfers; a backend supplies
 * the single steps.
 */
public abstract class DiskFile implements Closeable {
    private static final int ZERO_BYTES = 256 << 10;

    private final Path path;
    private final int alignment;
    private final int tearUnit;

    protected DiskFile(Path path, int alignment, int tearUnit) {
        this.path = path;
        this.alignment = alignment;
        this.tearUnit = tearUnit;
    }

    public final Path path() {
        return path;
    }

    /** What the position, offset and length of each request must be multiples of. */
    public final int alignment() {
        return alignment;
    }

    /** Whether requests bypass the page cache, which is what makes them need alignment. */
    public final boolean isDirect() {
        return alignment > 1;
    }

    /** Power loss during a write may leave garbage anywhere in each unit of this size that the write touched. */
    public final int tearUnit() {
        return tearUnit;
    }

    /** Reads on the calling thread. A file that ends too soon is damaged. */
    public final void read(long position, AlignedBuffer buffer, int offset, int length) throws IOException {
        int read = readUpTo(position, buffer, offset, length);
        if (read < length) {
            throw new DamagedFileException(path, position + read, "the file ends too soon");
        }
    }

    /** Reads on the calling thread, and returns the count, which is short only at the end of the file. */
    public final int readUpTo(long position, AlignedBuffer buffer, int offset, int length) throws IOException {
        return transfer(Direction.READ, position, buffer, offset, length);
    }

    /** Writes on the calling thread. */
    public final void write(long position, AlignedBuffer buffer, int offset, int length) throws IOException {
        if (transfer(Direction.WRITE, position, buffer, offset, length) < length) {
            throw new NoSpaceException(path);
        }
    }

    /** Puts the whole batch in flight, or throws with none of it. A sync covers only writes that have been awaited. */
    public final Pending submit(IoBatch batch) throws IOException {
        List<IoBatch.Request> requests = List.copyOf(batch.requests());
        for (IoBatch.Request request : requests) {
            check(request.position(), batch.buffer(), request.offset(), request.length());
        }
        return requests.isEmpty() ? () -> {} : start(new IoBatch(batch.direction(), batch.buffer(), requests));
    }

    /** The clock by which the device's faults are timed, as {@link System#nanoTime}. */
    public long nanoTime() {
        return System.nanoTime();
    }

    public abstract long size() throws IOException;

    /**
     * Lengthens the file to {@code size}, a multiple of the alignment, with zeros that have room on the device. One
     * caller at a time.
     *
     * @throws NoSpaceException with the file as long as it was
     */
    public final void grow(long size) throws IOException {
        long old = size();
        if (size > old) {
            try {
                allocate(old, size);
            } catch (NoSpaceException e) {
                // A failed allocation keeps what it got, which is all that the file system had left.
                truncate(old);
                throw e;
            }
        }
    }

    public abstract void truncate(long size) throws IOException;

    /** Makes finished writes and the length durable. After a failure, what was not yet durable may be lost for good. */
    public abstract void sync() throws IOException;

    /** One attempt, which may move fewer bytes than asked. Returns 0 at the end of the file. */
    protected abstract int transferSome(
            Direction direction, long position, AlignedBuffer buffer, int offset, int length) throws IOException;

    /** Starts a batch that has been checked, and that nobody can add to. */
    protected abstract Pending start(IoBatch batch) throws IOException;

    /** Gives the bytes past the end, {@code [from, to)}, room on the device. By default it writes them. */
    protected void allocate(long from, long to) throws IOException {
        try (AlignedBuffer zeros = new AlignedBuffer((int) Math.min(ZERO_BYTES, to - from))) {
            for (long at = Alignment.up(from, alignment()); at < to; at += zeros.capacity()) {
                write(at, zeros, 0, (int) Math.min(zeros.capacity(), to - at));
            }
        }
    }

    /** Carries out one request of a batch on the calling thread. */
    public final void perform(Direction direction, AlignedBuffer buffer, IoBatch.Request request) throws IOException {
        if (direction == Direction.READ) {
            read(request.position(), buffer, request.offset(), request.length());
        } else {
            write(request.position(), buffer, request.offset(), request.length());
        }
    }

    private int transfer(Direction direction, long position, AlignedBuffer buffer, int offset, int length)
            throws IOException {
        check(position, buffer, offset, length);
        buffer.enter();
        try {
            int done = 0;
            while (done < length) {
                int moved = transferSome(direction, position + done, buffer, offset + done, length - done);
                done += moved;
                // Direct I/O stops inside a block only where the file ends.
                if (moved == 0 || moved % alignment() != 0) {
                    break;
                }
            }
            return done;
        } finally {
            buffer.leave();
        }
    }

    // The kernel would write wherever it is told to, and some file systems accept what others refuse.
    private void check(long position, AlignedBuffer buffer, int offset, int length) {
        Objects.checkFromIndexSize(offset, length, buffer.capacity());
        if (position < 0 || ((position | offset | length) & (alignment() - 1)) != 0) {
            throw new IllegalArgumentException("a request at position " + position + ", buffer offset " + offset
                    + ", of " + length + " bytes, is negative or not aligned to " + alignment() + " for " + path);
        }
    }
}
