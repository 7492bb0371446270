package io.piotree.io;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The kernel queues of one backend, shared by the whole JVM and kept for its life: they are few, and slow to destroy.
 *
 * <p>When all are busy, the next batch finishes the oldest one and takes its queue. So a batch that is never awaited
 * holds nobody up. The pool also keeps each batch's buffer reachable while the kernel may touch it.
 */
final class QueuePool {
    static final int MAX_QUEUES = 32;

    private static final QueuePool IO_URING = new QueuePool(Backend.IO_URING);
    private static final QueuePool AIO = new QueuePool(Backend.AIO);
    private static final QueuePool NETTY = new QueuePool(Backend.NETTY);

    private final Backend backend;
    // All guarded by this object's monitor, which is never held while waiting for I/O.
    private final Deque<KernelQueue> idle = new ArrayDeque<>();
    private final Deque<KernelBatch> busy = new ArrayDeque<>();
    private final List<KernelBatch> condemned = new ArrayList<>();
    private int limit = MAX_QUEUES;

    private QueuePool(Backend backend) {
        this.backend = backend;
    }

    static QueuePool of(Backend backend) {
        return switch (backend) {
            case IO_URING -> IO_URING;
            case AIO -> AIO;
            case NETTY -> NETTY;
            case PORTABLE -> throw new IllegalArgumentException("the portable backend has no kernel queues");
        };
    }

    /** Whether requests reach the kernel by way of another thread, which costs a lone one more than polling saves. */
    boolean handsOver() {
        return backend == Backend.NETTY;
    }

    KernelBatch start(
            int descriptor,
            Direction direction,
            AlignedBuffer buffer,
            List<IoBatch.Request> requests,
            Runnable whenEnded)
            throws IOException {
        while (true) {
            KernelQueue queue;
            KernelBatch batch;
            synchronized (this) {
                queue = idleOrNew();
                if (queue == null) {
                    batch = busy.getFirst();
                } else {
                    batch = new KernelBatch(this, queue, descriptor, direction, buffer, requests, whenEnded);
                    busy.addLast(batch);
                }
            }
            if (queue != null) {
                batch.start();
                return batch;
            }
            batch.finish();
        }
    }

    private @Nullable KernelQueue idleOrNew() throws IOException {
        if (!idle.isEmpty() || busy.size() >= limit) {
            return idle.pollLast();
        }
        try {
            if (backend == Backend.NETTY) {
                return OptionalNetty.newQueue();
            }
            return backend == Backend.IO_URING ? new IoUringQueue() : new AioQueue();
        } catch (IOException e) {
            if (busy.isEmpty()) {
                throw e;
            }
            // The kernel's own limit is lower than ours: make do.
            limit = busy.size();
            return null;
        }
    }

    synchronized void release(KernelBatch batch, KernelQueue queue) {
        busy.remove(batch);
        idle.addLast(queue);
    }

    /** The batch failed, so the kernel may yet write to the batch's buffer: it must never be freed. */
    synchronized void condemn(KernelBatch batch) {
        busy.remove(batch);
        condemned.add(batch);
    }
}
