package io.piotree.io;

import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/** A batch that holds a kernel queue until some thread, not always its owner, collects the results. */
final class KernelBatch {
    private static final int NOT_SUBMITTED = -Linux.EINTR;

    private final ReentrantLock lock = new ReentrantLock();
    private final QueuePool pool;
    private final KernelQueue queue;
    private final int descriptor;
    private final Direction direction;
    private final AlignedBuffer buffer;
    private final List<IoBatch.Request> requests;
    private final Runnable whenEnded;

    // All guarded by lock.
    private final int[] results;
    private int offered;
    private int inFlight;
    private boolean ended;
    private @Nullable Throwable failure;

    KernelBatch(
            QueuePool pool,
            KernelQueue queue,
            int descriptor,
            Direction direction,
            AlignedBuffer buffer,
            List<IoBatch.Request> requests,
            Runnable whenEnded) {
        this.pool = pool;
        this.queue = queue;
        this.descriptor = descriptor;
        this.direction = direction;
        this.buffer = buffer;
        this.requests = requests;
        this.whenEnded = whenEnded;
        results = new int[requests.size()];
        Arrays.fill(results, NOT_SUBMITTED);
    }

    void start() {
        lock.lock();
        try {
            if (offered == 0 && !ended) {
                submitNext();
            }
        } catch (RuntimeException | Error e) {
            end(e);
        } finally {
            lock.unlock();
        }
    }

    /** Spins for a while, in the hope that waiting for the batch will then not sleep. */
    void poll(Polling polling) {
        if (lock.tryLock()) {
            try {
                if (!ended) {
                    polling.spinUntil(() -> queue.hasEnded(inFlight));
                }
            } finally {
                lock.unlock();
            }
        }
    }

    /** Waits for the batch, and returns each request's byte count or minus its errno. */
    int[] results() throws IOException {
        lock.lock();
        try {
            finish();
            if (failure != null) {
                throw failure instanceof IOException io ? io : new IOException("a batch failed: " + failure, failure);
            }
            return results;
        } finally {
            lock.unlock();
        }
    }

    /** Waits for the batch, and gives its queue back. */
    void finish() {
        lock.lock();
        try {
            if (!ended) {
                end(drain());
            }
        } finally {
            lock.unlock();
        }
    }

    private @Nullable Throwable drain() {
        try {
            queue.reap(inFlight, results);
            while (offered < results.length) {
                submitNext();
                queue.reap(inFlight, results);
            }
            return null;
        } catch (IOException | RuntimeException | Error e) {
            return e;
        }
    }

    /**
     * Any failure ends the batch. Left in the pool, it would be submitted by the next thread that needed a queue, when
     * its owner had given the buffer and the file's space to others.
     */
    private void end(@Nullable Throwable cause) {
        ended = true;
        if (cause == null) {
            pool.release(this, queue);
        } else {
            failure = cause;
            pool.condemn(this);
        }
        whenEnded.run();
    }

    private void submitNext() {
        int count = Math.min(KernelQueue.DEPTH, results.length - offered);
        long base = buffer.address();
        for (int slot = 0; slot < count; slot++) {
            int tag = offered + slot;
            IoBatch.Request request = requests.get(tag);
            queue.prepare(
                    slot, tag, direction, descriptor, request.position(), base + request.offset(), request.length());
        }
        int taken = queue.submit(count);
        if (taken < 0) {
            results[offered] = taken;
        }
        inFlight = Math.max(0, taken);
        offered += count;
    }
}
