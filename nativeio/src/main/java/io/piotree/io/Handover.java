package io.piotree.io;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Spares a disk the wait for JNA, which takes longer to load than a store does to open. Its files start on the portable
 * backend, and change to the one that the probe picks once JNA has loaded in the background. Safe across threads.
 */
final class Handover implements Runnable {
    /** Lets a short program end without loading JNA at all. */
    private static final long DELAY_NANOS = 300_000_000;

    private static final ThreadFactory THREADS = Daemons.named("piotree-handover");

    private record Waiting(InterimFile file, Disk.Access access, Object identity) {}

    private final boolean readOnly;
    private final Geometry geometry;
    private final AtomicBoolean begun = new AtomicBoolean();
    // Not a monitor, which would pin virtual threads while the change waits for one of their own.
    private final ReentrantLock lock = new ReentrantLock();
    // All written under lock.
    private final List<Waiting> waiting = new ArrayList<>();
    private boolean loading;
    private volatile @Nullable BackendChoice choice;

    Handover(boolean readOnly, Geometry geometry) {
        this.readOnly = readOnly;
        this.geometry = geometry;
    }

    /** Returns null once the handover is over. */
    @Nullable
    DiskFile open(Path path, Disk.Access access) throws IOException {
        lock.lock();
        try {
            if (choice != null) {
                return null;
            }
            Object identity = identityOf(path);
            InterimFile file =
                    new InterimFile(PortableFile.open(path, access == Disk.Access.DIRECT, readOnly, geometry), this);
            waiting.add(new Waiting(file, access, identity));
            return file;
        } finally {
            lock.unlock();
        }
    }

    /** After this the file is given no successor. */
    void forget(InterimFile file) {
        lock.lock();
        try {
            for (int i = waiting.size() - 1; i >= 0; i--) {
                if (waiting.get(i).file() == file) {
                    waiting.remove(i);
                }
            }
            if (!loading || !waiting.isEmpty()) {
                return;
            }
        } finally {
            lock.unlock();
        }
        // The JVM may be about to end, and JNA would leave its temporary file behind.
        finish();
    }

    /** Has it done in the background, after a short delay. */
    void begin() {
        beginOn(THREADS);
    }

    void beginOn(ThreadFactory threads) {
        if (!begun.get() && !begun.getAndSet(true)) {
            try {
                threads.newThread(this).start();
            } catch (OutOfMemoryError noMoreThreads) {
                // The portable backend needs none. The next batch tries again.
                begun.set(false);
            }
        }
    }

    @Override
    public void run() {
        LockSupport.parkNanos(DELAY_NANOS);
        lock.lock();
        try {
            if (waiting.isEmpty()) {
                return;
            }
            loading = true;
        } finally {
            lock.unlock();
        }
        finish();
    }

    /** Does on this thread whatever is left to do. */
    BackendChoice finish() {
        BackendChoice known = choice;
        if (known != null) {
            return known;
        }
        try {
            // Before the lock is taken, so that files can be opened and closed meanwhile.
            Jna.load();
        } catch (IOException e) {
            // The probe meets the same failure, and gives it as its reason.
        }
        lock.lock();
        try {
            if (choice == null) {
                choice = probeAndChange();
            }
            return choice;
        } finally {
            lock.unlock();
        }
    }

    private BackendChoice probeAndChange() {
        if (waiting.isEmpty()) {
            return new BackendChoice(Backend.PORTABLE, "portable served until the files were closed");
        }
        try {
            BackendChoice probed = BackendProbe.choose(waiting.get(0).file().path(), readOnly, geometry, null);
            if (probed.backend() != Backend.PORTABLE) {
                changeAllTo(QueuePool.of(probed.backend()));
            }
            return probed;
        } catch (IOException e) {
            return new BackendChoice(
                    Backend.PORTABLE, "portable is the fallback, since the handover failed (" + e + ")");
        }
    }

    private void changeAllTo(QueuePool queues) throws IOException {
        List<NativeFile> successors = new ArrayList<>();
        try {
            for (Waiting each : waiting) {
                NativeFile successor = NativeFile.open(each.file().path(), each.access(), readOnly, geometry, queues);
                successors.add(successor);
                checkSuccessor(each, successor);
            }
            // The file that was probed goes last, so that a failure leaves it on the backend that is then reported.
            for (int i = successors.size() - 1; i >= 0; i--) {
                waiting.get(i).file().changeTo(successors.get(i));
                successors.remove(i);
            }
        } finally {
            successors.forEach(NativeFile::close);
        }
    }

    private static void checkSuccessor(Waiting each, NativeFile successor) throws IOException {
        // The directory may have been moved, and another store put in its place.
        if (!identityOf(successor.path()).equals(each.identity())) {
            throw new IOException(successor.path() + " is no longer the file that was opened");
        }
        if (!each.file().suits(successor)) {
            throw new IOException(successor.path() + " asks for requests aligned to " + successor.alignment());
        }
    }

    private static Object identityOf(Path path) throws IOException {
        Object key = Files.readAttributes(path, BasicFileAttributes.class).fileKey();
        return key == null ? path : key;
    }
}
