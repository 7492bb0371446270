package io.piotree.tool;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Supplier;

/** Reports on long work with a plain line each period, which suits a job's log as well as a terminal. */
final class Progress {
    interface Work {
        void run() throws IOException;
    }

    private Progress() {}

    /** The status is asked for on another thread, and never once this has returned. */
    static void during(Streams streams, Supplier<String> status, Work work) throws IOException {
        long start = System.nanoTime();
        long period = streams.progressPeriod().toNanos();
        Runnable report = () -> {
            streams.err().println(NANOSECONDS.toSeconds(System.nanoTime() - start) + " s: " + status.get());
            streams.err().flush();
        };
        ScheduledExecutorService reporter = Executors.newSingleThreadScheduledExecutor();
        Future<?> reports = reporter.scheduleWithFixedDelay(report, period, period, NANOSECONDS);
        try {
            work.run();
        } finally {
            reports.cancel(false);
            // Its one thread ends any report before it gets to this.
            CompletableFuture.runAsync(reporter::shutdown, reporter).join();
        }
    }
}
