package io.piotree.io.local;

import io.piotree.io.AlignedBuffer;
import io.piotree.io.Direction;
import io.piotree.io.DiskFile;
import io.piotree.io.IoBatch;
import io.piotree.io.NoSpaceException;
import io.piotree.io.Pending;
import io.piotree.io.os.Channels;
import io.piotree.io.os.Shortages;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.AsynchronousFileChannel;
import java.nio.channels.ClosedChannelException;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashSet;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The pure-Java backend: each request is a plain call, and a batch is shared out among threads. */
final class PortableFile extends DiskFile {
    private final AsynchronousFileChannel channel;
    private final Runnable whenClosed;

    private PortableFile(
            Path path, AsynchronousFileChannel channel, int alignment, Geometry geometry, Runnable whenClosed) {
        super(path, alignment, geometry.tearUnit(alignment > 1, alignment));
        this.channel = channel;
        this.whenClosed = whenClosed;
    }

    /** Falls back to the page cache where direct I/O is refused. */
    static PortableFile open(Path path, boolean direct, boolean readOnly, Geometry geometry, Runnable whenClosed)
            throws IOException {
        Set<OpenOption> options = new HashSet<>(Set.of(StandardOpenOption.READ));
        if (!readOnly) {
            options.add(StandardOpenOption.WRITE);
        }
        OpenOption directOption = direct ? directOption() : null;
        if (directOption != null) {
            options.add(directOption);
            try {
                return new PortableFile(
                        path, Channels.open(path, options), geometry.safeAlignment(), geometry, whenClosed);
            } catch (IOException e) {
                Shortages.rethrowIfPassing(e);
            } catch (UnsupportedOperationException e) {
                // It is refused by the runtime.
            }
            options.remove(directOption);
        }
        return new PortableFile(path, Channels.open(path, options), 1, geometry, whenClosed);
    }

    // The option is in jdk.unsupported, which a trimmed runtime may lack. This kind of channel honours it on Linux
    // only.
    private static @Nullable OpenOption directOption() {
        if (!System.getProperty("os.name", "").equals("Linux")) {
            return null;
        }
        try {
            return (OpenOption) Class.forName("com.sun.nio.file.ExtendedOpenOption")
                    .getField("DIRECT")
                    .get(null);
        } catch (ReflectiveOperationException absent) {
            return null;
        }
    }

    @Override
    protected int transferSome(Direction direction, long position, AlignedBuffer buffer, int offset, int length)
            throws IOException {
        ByteBuffer slice = buffer.bytes().slice(offset, length);
        boolean read = direction == Direction.READ;
        try {
            return Math.max(0, Channels.await(read ? channel.read(slice, position) : channel.write(slice, position)));
        } catch (ClosedChannelException e) {
            throw e;
        } catch (IOException e) {
            String message = String.valueOf(e.getMessage());
            // The message may be translated.
            if (!read && (saysFull(message) || path().toFile().getUsableSpace() < length)) {
                throw new NoSpaceException(path());
            }
            throw new IOException(
                    (read ? "reading " : "writing ") + path() + " at offset " + position + ": " + message, e);
        }
    }

    /** Java gives no errno, only the C library's words for it. */
    static boolean saysFull(String message) {
        return message.contains("No space left")
                || message.toLowerCase(Locale.ROOT).contains("quota");
    }

    @Override
    protected Pending start(IoBatch batch) {
        return new ThreadedBatch(this, batch).start();
    }

    @Override
    public long size() throws IOException {
        return channel.size();
    }

    @Override
    public void truncate(long size) throws IOException {
        channel.truncate(size);
    }

    @Override
    public void sync() throws IOException {
        channel.force(false);
    }

    @Override
    public void close() throws IOException {
        try {
            channel.close();
        } finally {
            whenClosed.run();
        }
    }
}
