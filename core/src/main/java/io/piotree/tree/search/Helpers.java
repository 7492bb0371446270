package io.piotree.tree.search;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Lends a core that is spare: to a long scan, to read and check segments ahead, or to a flush, to compress them.
 *
 * @param executor null if there is never to be a helper
 */
public record Helpers(@Nullable Executor executor) {
    /** For the whole JVM, as its cores are. A helper waits for the device about half of the time. */
    private static final Semaphore SPARE = new Semaphore(spareThreads());

    /** Starts work that the caller can do without, if a thread is spare. */
    @SuppressWarnings("FutureReturnValueIgnored") // So its failure is of no account either.
    public void offer(Runnable work) {
        tryStart(() -> {
            work.run();
            return true;
        });
    }

    /** Starts the work on another thread, or returns null if none is spare. */
    <T> @Nullable CompletableFuture<T> tryStart(Supplier<T> work) {
        if (executor == null || !SPARE.tryAcquire()) {
            return null;
        }
        CompletableFuture<T> started = null;
        try {
            started = CompletableFuture.supplyAsync(() -> releasing(work), executor);
        } catch (RejectedExecutionException | OutOfMemoryError e) {
            // The process may have no more threads, and the work needs none.
        } finally {
            if (started == null) {
                SPARE.release();
            }
        }
        return started;
    }

    private static <T> T releasing(Supplier<T> work) {
        try {
            return work.get();
        } finally {
            SPARE.release();
        }
    }

    private static int spareThreads() {
        int cores = Runtime.getRuntime().availableProcessors();
        return cores == 1 ? 0 : cores + 1;
    }
}
