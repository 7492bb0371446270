package io.piotree.tool;

import java.io.IOException;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** Reports on long work with a plain line each period, which suits a job's log as well as a terminal. */
final class Progress {
    private final CountDownLatch stopped = new CountDownLatch(1);
    private final Thread reporter;

    interface Work {
        void run() throws IOException;
    }

    private Progress(PrintWriter err, Duration period, Supplier<String> status) {
        reporter = new Thread(() -> report(err, period, status), "progress");
        reporter.setDaemon(true);
        reporter.start();
    }

    /** The status is asked for on another thread, and never once this has returned. */
    static void during(Streams streams, Supplier<String> status, Work work) throws IOException {
        Progress progress = new Progress(streams.err(), streams.progressPeriod(), status);
        try {
            work.run();
        } finally {
            progress.stop();
        }
    }

    private void report(PrintWriter err, Duration period, Supplier<String> status) {
        long start = System.nanoTime();
        try {
            while (!stopped.await(period.toNanos(), TimeUnit.NANOSECONDS)) {
                err.println(TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - start) + " s: " + status.get());
                err.flush();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void stop() {
        stopped.countDown();
        try {
            reporter.join();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
