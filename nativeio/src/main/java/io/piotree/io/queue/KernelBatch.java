package io.piotree.io.queue;

import io.piotree.io.IoBatch;
import io.piotree.io.os.Linux;
import java.io.IOException;
import java.util.Arrays;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;

/**
 * A batch that holds a kernel queue until some thread, not always its owner, collects the results.
 *
 * <p>It ends only when the kernel has done with all its requests, since the owner then gives the buffer and the file's
 * space to others. A queue that throws cannot say when that is, so it is closed, which waits; and the requests that
 * have no result by then count as cancelled.
 */
public final class KernelBatch {
    /** What a batch is to do. The action runs once, when it has ended. */
    public record Work(int descriptor, IoBatch batch, Runnable whenEnded) {}

    private final ReentrantLock lock = new ReentrantLock();
    private final QueuePool pool;
    private final KernelQueue queue;
    private final Work work;

    // All guarded by lock.
    private final int[] results;
    private int offered;
    private int inFlight;
    private boolean broken;
    private boolean ended;

    KernelBatch(QueuePool pool, KernelQueue queue, Work work) {
        this.pool = pool;
        this.queue = queue;
        this.work = work;
        results = new int[work.batch().requests().size()];
        Arrays.fill(results, -Linux.ECANCELED);
    }

    void start() {
        lock.lock();
        try {
            if (offered == 0 && !ended) {
                submitNext();
            }
        } catch (RuntimeException | Error e) {
            broken = true;
        } finally {
            lock.unlock();
        }
    }

    /** Spins for a while, in the hope that waiting for the batch will then not sleep. */
    public void poll(Polling polling) {
        if (lock.tryLock()) {
            try {
                if (!ended && !broken) {
                    polling.spinUntil(() -> queue.hasEnded(inFlight));
                }
            } catch (RuntimeException | Error e) {
                broken = true;
            } finally {
                lock.unlock();
            }
        }
    }

    /** Waits for the batch, gives its queue back, and returns each request's byte count or minus its errno. */
    public int[] finish() {
        lock.lock();
        try {
            if (!ended) {
                broken = broken || !drain();
                if (broken) {
                    closeQueue();
                }
                ended = true;
                pool.release(this, broken ? null : queue);
                work.whenEnded().run();
            }
            return results;
        } finally {
            lock.unlock();
        }
    }

    private boolean drain() {
        try {
            queue.reap(inFlight, results);
            while (offered < results.length) {
                submitNext();
                queue.reap(inFlight, results);
            }
            return true;
        } catch (IOException | RuntimeException | Error e) {
            return false;
        }
    }

    private void closeQueue() {
        while (true) {
            try {
                queue.close();
                return;
            } catch (OutOfMemoryError e) {
                // A system call needs a little heap, and the want of it may be what broke the queue.
                LockSupport.parkNanos(KernelQueue.RETRY_NANOS);
            }
        }
    }

    private void submitNext() {
        int count = Math.min(KernelQueue.DEPTH, results.length - offered);
        IoBatch batch = work.batch();
        long base = batch.buffer().address();
        for (int slot = 0; slot < count; slot++) {
            int tag = offered + slot;
            IoBatch.Request request = batch.requests().get(tag);
            long address = base + request.offset();
            queue.prepare(
                    slot, tag, batch.direction(), work.descriptor(), request.position(), address, request.length());
        }
        int taken = queue.submit(count);
        if (taken < 0) {
            results[offered] = taken;
        }
        inFlight = Math.max(0, taken);
        offered += count;
    }
}
