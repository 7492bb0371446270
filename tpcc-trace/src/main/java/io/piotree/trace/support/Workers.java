package io.piotree.trace.support;

import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;

/** Runs one task on several threads. */
public final class Workers {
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
        List<Thread> others = IntStream.range(1, count)
                .mapToObj(number -> new Thread(() -> guarded.accept(number), "tpcc-trace-" + number))
                .toList();
        others.forEach(Thread::start);
        guarded.accept(0);
        others.forEach(Workers::join);
        if (failure.get() instanceof RuntimeException e) {
            throw e;
        } else if (failure.get() instanceof Error e) {
            throw e;
        }
    }

    // The caller goes on to close what the threads use, so an interrupt must not cut the wait short.
    private static void join(Thread thread) {
        boolean interrupted = false;
        while (thread.isAlive()) {
            try {
                thread.join();
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
