package io.piotree.instruments.threads;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;

/** Runs one task on several threads, of which the caller's is the first. */
public final class Workers {
    private static final Executor NEW_THREAD = task -> new Thread(task, "worker").start();

    private Workers() {}

    /**
     * Gives each thread its number, and returns once all have ended. The first failure is thrown; {@code stop} runs at
     * once, and must make the others end soon.
     */
    public static void run(int count, IntConsumer task, Runnable stop) {
        AtomicReference<Throwable> failure = new AtomicReference<>();
        IntConsumer guarded = number -> {
            try {
                task.accept(number);
            } catch (RuntimeException | Error e) {
                failure.compareAndSet(null, e);
                stop.run();
            }
        };
        List<CompletableFuture<Void>> others = IntStream.range(1, count)
                .mapToObj(number -> CompletableFuture.runAsync(() -> guarded.accept(number), NEW_THREAD))
                .toList();
        guarded.accept(0);
        // The caller goes on to close what the threads use, so this is a wait that no interrupt cuts short.
        others.forEach(CompletableFuture::join);
        if (failure.get() instanceof RuntimeException e) {
            throw e;
        } else if (failure.get() instanceof Error e) {
            throw e;
        }
    }
}
