package io.piotree.io;

import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.AsynchronousFileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;

/** A lock on a file, for one writer or many readers. The operating system drops it when the process ends. */
final class DirectoryLock implements Closeable {
    /**
     * Closing any descriptor of a file drops the process's lock on it. So each lock file has one descriptor, kept here
     * for as long as anyone in this JVM holds the lock, under this class loader or another. Guarded by its monitor, as
     * is all else here.
     */
    private static final Map<Path, Descriptor> OPEN = new HashMap<>();

    private static final class Descriptor {
        final AsynchronousFileChannel channel;
        final boolean shared;
        int holders;

        Descriptor(Path file, boolean shared) throws IOException {
            this.shared = shared;
            this.channel = Channels.open(
                    file,
                    shared
                            ? Set.of(StandardOpenOption.READ)
                            : Set.of(StandardOpenOption.CREATE, StandardOpenOption.READ, StandardOpenOption.WRITE));
        }
    }

    private final Path file;
    private final Descriptor descriptor;
    private boolean closed;

    private DirectoryLock(Path file, Descriptor descriptor) {
        this.file = file;
        this.descriptor = descriptor;
        descriptor.holders++;
    }

    static DirectoryLock acquire(Path directory, String name, boolean shared) throws IOException {
        Path file = directory.toRealPath().resolve(name);
        synchronized (OPEN) {
            Descriptor descriptor = OPEN.get(file);
            if (descriptor == null) {
                descriptor = new Descriptor(file, shared);
                OPEN.put(file, descriptor);
            }
            if (descriptor.holders > 0) {
                if (shared && descriptor.shared) {
                    return new DirectoryLock(file, descriptor);
                }
                throw new LockedException(directory, "this process");
            }
            return lock(directory, file, descriptor, shared);
        }
    }

    private static DirectoryLock lock(Path directory, Path file, Descriptor descriptor, boolean shared)
            throws IOException {
        boolean locked;
        try {
            // A descriptor that was kept for another class loader's sake may be of the other kind. It is tried as
            // what it is, which shows whether that loader has let go.
            locked = descriptor.channel.tryLock(0, Long.MAX_VALUE, descriptor.shared) != null;
        } catch (OverlappingFileLockException e) {
            throw new LockedException(directory, "this process");
        } catch (IOException e) {
            discard(file, descriptor);
            throw e;
        }
        if (locked && descriptor.shared == shared) {
            return new DirectoryLock(file, descriptor);
        }
        discard(file, descriptor);
        if (descriptor.shared != shared) {
            return acquire(directory, String.valueOf(file.getFileName()), shared);
        }
        throw new LockedException(directory, "another process");
    }

    @Override
    public void close() throws IOException {
        synchronized (OPEN) {
            if (!closed) {
                closed = true;
                if (--descriptor.holders == 0) {
                    discard(file, descriptor);
                }
            }
        }
    }

    private static void discard(Path file, Descriptor descriptor) throws IOException {
        OPEN.remove(file);
        descriptor.channel.close();
    }
}
