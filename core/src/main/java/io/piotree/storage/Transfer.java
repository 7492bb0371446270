package io.piotree.storage;

import io.piotree.io.DiskFile;
import io.piotree.io.IoBatch;
import io.piotree.io.Pending;
import java.io.IOException;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** A batch in flight, with its lease. Any thread may complete it; only its owner learns how it went. */
final class Transfer {
    private final ReentrantLock lock = new ReentrantLock();
    private final BufferPool pool;
    private final int bytes;
    private final Runnable copyOut;
    // Set before the pool shows this to other threads.
    private int offset;
    private @Nullable Pending pending;
    // Both guarded by lock from then on.
    private boolean completed;
    private @Nullable Throwable failure;

    private Transfer(BufferPool pool, int bytes, Runnable copyOut) {
        this.pool = pool;
        this.bytes = bytes;
        this.copyOut = copyOut;
    }

    /**
     * Leases so many bytes, and submits the batch that {@code atOffset} lays out in them. {@code copyOut} runs if it
     * succeeds, while the lease still holds. Nothing escapes once there is a lease: one that was lost would hang a
     * close.
     */
    static Transfer submit(DiskFile file, BufferPool pool, int bytes, IntFunction<IoBatch> atOffset, Runnable copyOut) {
        Transfer transfer = new Transfer(pool, bytes, copyOut);
        transfer.offset = pool.lease(bytes);
        try {
            transfer.pending = file.submit(atOffset.apply(transfer.offset));
        } catch (IOException | RuntimeException | Error e) {
            transfer.failure = e;
        }
        pool.submitted(transfer);
        return transfer;
    }

    void complete() {
        lock.lock();
        try {
            if (!completed) {
                completed = true;
                finish();
            }
        } finally {
            lock.unlock();
        }
    }

    void await() throws IOException {
        complete();
        if (failure != null) {
            throw failure instanceof IOException io ? io : new IOException(failure);
        }
    }

    private void finish() {
        try {
            if (pending != null) {
                pending.await();
                copyOut.run();
            }
        } catch (IOException | RuntimeException | Error e) {
            failure = e;
        } finally {
            pool.release(offset, bytes, this);
        }
    }
}
