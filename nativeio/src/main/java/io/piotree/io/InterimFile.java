package io.piotree.io;

import java.io.IOException;
import java.util.List;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import org.jspecify.annotations.Nullable;

/**
 * A file that starts on the portable backend, and may be given a successor while it is in use. Its tear unit stays the
 * same, and its alignment can only get finer, so a request that was laid out before the change is valid after it.
 */
final class InterimFile extends DiskFile {
    private final DiskFile first;
    private final Handover handover;
    /** Shared by each write to {@link #first} that is not in a batch, and each sync of it. The change excludes them. */
    private final ReadWriteLock lock = new ReentrantReadWriteLock();
    /** False for a file that is only read, which must not be synced. */
    private volatile boolean written;
    // Both written under the write lock.
    private volatile DiskFile current;
    private @Nullable IOException syncFailure;

    InterimFile(DiskFile first, Handover handover) {
        super(first.path(), first.alignment(), first.tearUnit());
        this.first = first;
        this.handover = handover;
        this.current = first;
    }

    boolean suits(DiskFile successor) {
        return successor.tearUnit() == tearUnit() && successor.alignment() <= first.alignment();
    }

    /**
     * Sends later requests to another handle on the same file, and closes that with this. Earlier writes are synced
     * first: the successor might not be told of their loss, and a {@link MappedWindow} can drop only clean pages.
     */
    void changeTo(DiskFile successor) throws IOException {
        lock.writeLock().lock();
        try {
            if (written) {
                first.sync();
            }
            current = successor;
        } catch (IOException e) {
            // The kernel reports a lost write once, and the writer has yet to hear of it.
            syncFailure = e;
            throw e;
        } finally {
            lock.writeLock().unlock();
        }
    }

    @Override
    public int alignment() {
        return current.alignment();
    }

    @Override
    protected int transferSome(Direction direction, long position, AlignedBuffer buffer, int offset, int length)
            throws IOException {
        boolean locked = direction == Direction.WRITE && holdBackTheChange();
        try {
            return current.transferSome(direction, position, buffer, offset, length);
        } finally {
            unlockIf(locked);
        }
    }

    @Override
    protected Pending start(Direction direction, AlignedBuffer buffer, List<IoBatch.Request> requests)
            throws IOException {
        // A recovery that makes batches may be long, and should not wait for its own end to get a kernel queue.
        handover.begin();
        return current.start(direction, buffer, requests);
    }

    @Override
    public long size() throws IOException {
        return current.size();
    }

    @Override
    protected void allocate(long from, long to) throws IOException {
        boolean locked = holdBackTheChange();
        try {
            current.allocate(from, to);
        } finally {
            unlockIf(locked);
        }
    }

    @Override
    public void truncate(long size) throws IOException {
        boolean locked = holdBackTheChange();
        try {
            current.truncate(size);
        } finally {
            unlockIf(locked);
        }
    }

    @Override
    public void sync() throws IOException {
        boolean locked = holdBackTheChange();
        try {
            if (locked && syncFailure != null) {
                throw new IOException("syncing " + path() + ": " + syncFailure.getMessage(), syncFailure);
            }
            current.sync();
        } finally {
            unlockIf(locked);
        }
    }

    /** The first handle is kept until now, since reads and batches that began on it may still be under way. */
    @Override
    public void close() throws IOException {
        handover.forget(this);
        try (first) {
            current.close();
        }
    }

    @SuppressWarnings("LockNotBeforeTry") // Its callers unlock.
    private boolean holdBackTheChange() {
        if (current != first) {
            return false;
        }
        lock.readLock().lock();
        written = true;
        return true;
    }

    private void unlockIf(boolean locked) {
        if (locked) {
            lock.readLock().unlock();
        }
    }
}
