package io.piotree.io.lock;

import io.piotree.io.Bookmarks;
import io.piotree.io.os.Channels;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.AsynchronousFileChannel;
import java.nio.channels.FileLock;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Bookmarks as shared record locks, far past the end of a file. So a follower needs no right to write, and the kernel
 * drops its bookmarks when it dies. The writer looks for them by trying to lock the same bytes.
 *
 * <p>The file holds the floor, as a u64 and its complement. Anything else there means 0.
 */
public final class LockedBytes implements Bookmarks {
    private static final int FLOOR_BYTES = 2 * Long.BYTES;
    /** The JVM lets no two of its locks overlap, so each number has many bytes to choose from. */
    private static final int BYTES_A_NUMBER = 1 << 10;

    /** Closing any descriptor of a file drops all the process's locks on it, so they are all closed last. */
    private static final class Descriptors {
        final Map<Boolean, AsynchronousFileChannel> byWritable = new HashMap<>();
        int users;
    }

    /** By the file's identity. Guarded by its monitor. */
    private static final Map<Object, Descriptors> OPEN = new HashMap<>();

    private final Object identity;
    private final Descriptors descriptors;
    private final AsynchronousFileChannel channel;
    private final AtomicBoolean closed = new AtomicBoolean();

    private LockedBytes(Object identity, Descriptors descriptors, AsynchronousFileChannel channel) {
        this.identity = identity;
        this.descriptors = descriptors;
        this.channel = channel;
    }

    public static Bookmarks open(Path file, boolean writable) throws IOException {
        synchronized (OPEN) {
            Object identity = DirectoryLock.identityOf(file);
            Descriptors descriptors = OPEN.getOrDefault(identity, new Descriptors());
            AsynchronousFileChannel channel = descriptors.byWritable.get(writable);
            if (channel == null) {
                channel = Channels.open(
                        file,
                        writable
                                ? Set.of(StandardOpenOption.READ, StandardOpenOption.WRITE)
                                : Set.of(StandardOpenOption.READ));
                descriptors.byWritable.put(writable, channel);
            }
            descriptors.users++;
            OPEN.put(identity, descriptors);
            return new LockedBytes(identity, descriptors, channel);
        }
    }

    @Override
    public @Nullable Closeable hold(long number) throws IOException {
        FileLock lock =
                tryLock(firstByteOf(number) + ThreadLocalRandom.current().nextInt(BYTES_A_NUMBER), 1, true);
        return lock == null ? null : lock::release;
    }

    @Override
    public boolean anyWithin(long from, long to) throws IOException {
        if (from >= to) {
            return false;
        }
        try (FileLock lock = tryLock(firstByteOf(from), firstByteOf(to) - firstByteOf(from), false)) {
            return lock == null;
        }
    }

    @Override
    public long floor() throws IOException {
        ByteBuffer bytes = ByteBuffer.allocate(FLOOR_BYTES).order(ByteOrder.LITTLE_ENDIAN);
        Channels.await(channel.read(bytes, 0));
        return bytes.getLong(0) == ~bytes.getLong(Long.BYTES) ? Math.max(0, bytes.getLong(0)) : 0;
    }

    @Override
    public void setFloor(long number) throws IOException {
        ByteBuffer bytes = ByteBuffer.allocate(FLOOR_BYTES).order(ByteOrder.LITTLE_ENDIAN);
        Channels.await(channel.write(bytes.putLong(number).putLong(~number).flip(), 0));
    }

    /** What it holds must have been closed. */
    @Override
    public void close() throws IOException {
        synchronized (OPEN) {
            if (!closed.getAndSet(true) && --descriptors.users == 0) {
                OPEN.remove(identity);
                for (AsynchronousFileChannel each : descriptors.byWritable.values()) {
                    each.close();
                }
            }
        }
    }

    private @Nullable FileLock tryLock(long from, long length, boolean shared) throws IOException {
        try {
            return channel.tryLock(from, length, shared);
        } catch (OverlappingFileLockException heldInThisJvm) {
            return null;
        }
    }

    /** Where locks are mandatory, none may cover the floor. */
    private static long firstByteOf(long number) {
        return FLOOR_BYTES + Math.min(number, Long.MAX_VALUE / 2 / BYTES_A_NUMBER) * BYTES_A_NUMBER;
    }
}
