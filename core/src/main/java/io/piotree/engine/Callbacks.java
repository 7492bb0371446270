package io.piotree.engine;

import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Runs callers' code, away from the threads that do I/O. One thread usually runs it all, since waking a thread costs
 * more than most callbacks. When a callback holds that thread up, another takes over the rest; so one may even wait
 * for another. Safe across threads.
 */
final class Callbacks {
    private static final int PATIENCE_MILLIS = 5;

    private final Executor executor;
    private final Queue<Runnable> queue = new ConcurrentLinkedQueue<>();

    /** The runner that takes from the queue, if one does. Any other is in a callback, and ends after it. */
    private final AtomicReference<@Nullable Object> runner = new AtomicReference<>();

    private final AtomicBoolean watching = new AtomicBoolean();

    Callbacks(Executor executor) {
        this.executor = executor;
    }

    void runAll(List<Runnable> callbacks) {
        queue.addAll(callbacks);
        takeOver(null);
        watch();
    }

    private void takeOver(@Nullable Object from) {
        Object self = new Object();
        if (runner.compareAndSet(from, self)) {
            try {
                executor.execute(() -> run(self));
            } catch (RejectedExecutionException | OutOfMemoryError e) {
                // The process may have no more threads. The watch tries again.
            }
        }
    }

    private void run(Object self) {
        do {
            Runnable callback;
            while (runner.get() == self && (callback = queue.poll()) != null) {
                callback.run();
            }
        } while (runner.compareAndSet(self, null) && !queue.isEmpty() && runner.compareAndSet(null, self));
    }

    private void watch() {
        Runnable first = queue.peek();
        if (first != null && watching.compareAndSet(false, true)) {
            Executor later = CompletableFuture.delayedExecutor(PATIENCE_MILLIS, TimeUnit.MILLISECONDS, Runnable::run);
            later.execute(() -> {
                if (queue.peek() == first) {
                    takeOver(runner.get());
                }
                watching.set(false);
                watch();
            });
        }
    }
}
