package io.piotree.io.local;

import io.piotree.io.DiskFile;
import io.piotree.io.IoBatch;
import io.piotree.io.Pending;
import io.piotree.io.os.Daemons;
import io.piotree.io.queue.KernelQueue;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * A batch of plain calls, on threads that the whole JVM shares. Each takes requests until none is left, and the thread
 * that awaits the batch helps, so it needs no other.
 */
final class ThreadedBatch implements Runnable, Pending {
    private static final int THREADS = 32;
    private static final Executor WORKERS = Daemons.pool("piotree-io", THREADS);

    private final DiskFile file;
    private final IoBatch batch;
    private final AtomicInteger taken = new AtomicInteger();
    private final AtomicInteger ended = new AtomicInteger();
    private final AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();
    private final CompletableFuture<Boolean> done = new CompletableFuture<>();

    ThreadedBatch(DiskFile file, IoBatch batch) {
        this.file = file;
        this.batch = batch;
    }

    Pending start() {
        return startOn(WORKERS);
    }

    Pending startOn(Executor workers) {
        try {
            for (int i = Math.min(THREADS, batch.requests().size()); i > 0; i--) {
                workers.execute(this);
            }
        } catch (RejectedExecutionException | OutOfMemoryError noMoreThreads) {
            // Those that did start are using the buffer, so the batch must be awaited, which does what is left.
        }
        return this;
    }

    @Override
    public void run() {
        for (int i = taken.getAndIncrement(); i < batch.requests().size(); i = taken.getAndIncrement()) {
            try {
                file.perform(batch.direction(), batch.buffer(), batch.requests().get(i));
            } catch (IOException | RuntimeException | Error e) {
                failure.compareAndSet(null, e);
            } finally {
                if (ended.incrementAndGet() == batch.requests().size()) {
                    done.complete(true);
                }
            }
        }
    }

    @Override
    public void await() throws IOException {
        run();
        try {
            done.join();
        } finally {
            // Only if there was no heap to wait with.
            while (ended.get() < batch.requests().size()) {
                LockSupport.parkNanos(KernelQueue.RETRY_NANOS);
            }
        }
        Throwable failed = failure.get();
        if (failed != null) {
            throw failed instanceof IOException io ? io : new IOException(failed);
        }
    }
}
