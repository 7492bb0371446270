package io.piotree.io.lock;

import io.piotree.io.LockedException;
import io.piotree.io.lock.FileLatch.Holder;
import io.piotree.io.os.Abi;
import io.piotree.io.os.Channels;
import io.piotree.io.os.Jna;
import io.piotree.io.os.Linux;
import io.piotree.io.os.RecordMethods;
import io.piotree.io.os.Shortages;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.AsynchronousFileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * A lock on a directory, for one writer or many readers. The operating system drops it when the process ends. No one
 * kind of lock is both beyond harm and seen by everyone, so it is four, taken in this order:
 *
 * <ol>
 *   <li>Java's lock on the directory. The JVM shows it to all its class loaders, so a rival among them is refused
 *       before it opens a file, whose closing could unlock that.
 *   <li>{@code flock} on the directory, which nothing done to the files can undo. It needs native code.
 *   <li>A record lock on the data file, for a process without native code that finds the lock file gone.
 *   <li>A record lock on the lock file, which is all that the first release looks for.
 * </ol>
 */
public final class DirectoryLock {
    private static final int LOCK_SH = 1;
    private static final int LOCK_EX = 2;
    private static final int LOCK_NB = 4;
    private static final int LOCK_UN = 8;

    /** Where locks are mandatory, one that covered any data would keep out the holder's own I/O. */
    private static final long PAST_ALL_DATA = Long.MAX_VALUE - 1;

    /** By the directory's identity, which survives a renaming. Guarded by its monitor, as is all else here. */
    private static final Map<Object, DirectoryLock> HELD = new HashMap<>();

    /** Descriptors that must stay open for someone else's lock, by file and mode. The next attempt uses them again. */
    private static final Map<List<Object>, FileLatch> REFUSED = new HashMap<>();

    private final Object identity;
    private final boolean shared;
    private final Deque<Closeable> parts = new ArrayDeque<>();
    /** Null if the record locks have to be Java's own. */
    private @Nullable Abi abi;

    private @Nullable FileLatch data;
    private @Nullable Object dataIdentity;
    private boolean dataLost;
    private int holders;

    private DirectoryLock(Object identity, boolean shared) {
        this.identity = identity;
        this.shared = shared;
    }

    /** Each call needs a {@link #release}. A reader creates nothing, and locks those of the files that exist. */
    public static DirectoryLock acquire(Path directory, String lockFile, String dataFile, boolean shared)
            throws IOException {
        Abi abi = Jna.loadedAbi();
        synchronized (HELD) {
            Object identity = identityOf(directory);
            DirectoryLock lock = HELD.get(identity);
            if (lock == null) {
                lock = new DirectoryLock(identity, shared);
                lock.take(abi, directory, lockFile, dataFile);
                HELD.put(identity, lock);
            } else if (!shared || !lock.shared) {
                throw refusal(directory, Holder.THIS_PROCESS);
            }
            lock.holders++;
            return lock;
        }
    }

    public void release() throws IOException {
        synchronized (HELD) {
            if (--holders == 0) {
                HELD.remove(identity);
                unlock();
            }
            if (HELD.isEmpty()) {
                RecordMethods.forgetOurs();
            }
        }
    }

    /** Throws if the path has come to name another directory, which this lock gives no right to. */
    public void check(Path directory) throws IOException {
        if (!identityOf(directory).equals(identity)) {
            throw new IOException(directory + " is no longer the directory that was locked");
        }
    }

    /** The same for the data file, which is locked now if it did not exist before. */
    public void checkData(Path directory, String dataFile) throws IOException {
        Path file = directory.resolve(dataFile);
        synchronized (HELD) {
            if (data == null) {
                data = latch(directory, file, PAST_ALL_DATA, false);
                dataIdentity = identityOf(file);
            } else if (!identityOf(file).equals(dataIdentity)) {
                throw new IOException(file + " is no longer the file that was locked");
            } else if (dataLost) {
                throw refusal(directory, Holder.ANOTHER_PROCESS);
            }
        }
    }

    /** To be called when a descriptor of the data file has been closed. */
    public void renewData() {
        synchronized (HELD) {
            try {
                dataLost |= holders > 0 && data != null && data.renew() != Holder.THIS_LATCH;
            } catch (IOException e) {
                // Nobody else has been seen to hold it, and the lock file is still locked.
            }
        }
    }

    private void take(@Nullable Abi loaded, Path directory, String lockFile, String dataFile) throws IOException {
        try {
            claimInJvm(directory, shared && loaded != null);
            if (loaded != null) {
                flock(loaded, directory);
            }
            if (Files.isRegularFile(directory.resolve(dataFile))) {
                checkData(directory, dataFile);
            }
            if (!shared || Files.exists(directory.resolve(lockFile))) {
                latch(directory, directory.resolve(lockFile), 0, !shared);
            }
            check(directory);
        } catch (IOException | RuntimeException | Error e) {
            try {
                unlock();
            } catch (IOException also) {
                e.addSuppressed(also);
            }
            throw e;
        }
    }

    /** The JVM lets no two of its locks overlap, so those who can share take a byte each. */
    private void claimInJvm(Path directory, boolean canShare) throws IOException {
        long from = canShare ? ThreadLocalRandom.current().nextLong(Long.MAX_VALUE) : 0;
        try {
            AsynchronousFileChannel channel = Channels.open(directory, Set.of(StandardOpenOption.READ));
            parts.push(channel);
            channel.tryLock(from, canShare ? 1 : Long.MAX_VALUE, true);
        } catch (OverlappingFileLockException e) {
            throw refusal(directory, Holder.THIS_PROCESS);
        } catch (IOException cannotLockDirectories) {
            Shortages.rethrowIfPassing(cannotLockDirectories);
        }
    }

    private void flock(Abi loaded, Path directory) throws IOException {
        int descriptor = (int) Linux.check(Linux.open(loaded, directory, Linux.O_RDONLY), "opening " + directory);
        parts.push(() -> {
            // A child process that is just starting has a copy of the descriptor.
            Linux.call(loaded.flock(), descriptor, LOCK_UN, 0, 0);
            Linux.close(loaded, descriptor);
        });
        long result = Linux.call(loaded.flock(), descriptor, (shared ? LOCK_SH : LOCK_EX) | LOCK_NB, 0, 0);
        if (result == -Linux.EAGAIN) {
            throw refusal(directory, Holder.ANOTHER_PROCESS);
        } else if (Linux.isShortage(result)) {
            throw Linux.failure(result, "locking " + directory);
        }
        // Any other failure is of a file system that has no such lock, and there the record locks must do.
        abi = NativeLatch.isSupported(loaded, descriptor) ? loaded : null;
    }

    private FileLatch latch(Path directory, Path file, long from, boolean create) throws IOException {
        FileLatch latch = Files.exists(file) ? REFUSED.remove(List.of(identityOf(file), shared)) : null;
        if (latch == null) {
            latch = abi == null ? new PortableLatch(file, shared, create) : new NativeLatch(abi, file, shared, create);
        }
        parts.push(latch);
        Holder holder = latch.tryLock(from);
        if (holder == Holder.THIS_PROCESS) {
            parts.pop();
            REFUSED.put(List.of(identityOf(file), shared), latch);
        }
        if (holder != Holder.THIS_LATCH) {
            throw refusal(directory, holder);
        }
        return latch;
    }

    private void unlock() throws IOException {
        Closeable last = parts.poll();
        if (last != null) {
            try {
                last.close();
            } finally {
                unlock();
            }
        }
    }

    private static LockedException refusal(Path directory, Holder holder) {
        return new LockedException(directory, holder == Holder.THIS_PROCESS ? "this process" : "another process");
    }

    static Object identityOf(Path path) throws IOException {
        Object key = Files.readAttributes(path, BasicFileAttributes.class).fileKey();
        return key == null ? path.toRealPath() : key;
    }
}
