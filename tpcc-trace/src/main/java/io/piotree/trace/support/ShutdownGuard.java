package io.piotree.trace.support;

import java.util.concurrent.CancellationException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/**
 * While it is open, Ctrl-C asks the working thread to stop and waits for it to clean up. A hook that did the cleaning
 * itself would be deleting files under a running store or server. The JVM may end as soon as it is closed, so it is
 * opened before what must be cleaned up.
 */
public final class ShutdownGuard implements AutoCloseable {
    /** So that a hung disk cannot keep the process alive. */
    private static final long PATIENCE_SECONDS = 60;

    private final CountDownLatch closed = new CountDownLatch(1);
    private final Thread hook = new Thread(this::stopAndWait, "tpcc-trace-shutdown");
    private volatile boolean stopping;
    private volatile Runnable waker = () -> {};

    public ShutdownGuard() {
        try {
            Runtime.getRuntime().addShutdownHook(hook);
        } catch (IllegalStateException alreadyShuttingDown) {
            throw new CancellationException();
        }
    }

    /** Throws {@link CancellationException} once the JVM is shutting down. */
    public void check() {
        if (stopping) {
            throw new CancellationException();
        }
    }

    /** Sets what Ctrl-C does to end a wait in which the working thread cannot call {@link #check}. */
    public void wakeWith(Runnable action) {
        waker = action;
        check();
    }

    private void stopAndWait() {
        stopping = true;
        waker.run();
        try {
            if (!closed.await(PATIENCE_SECONDS, TimeUnit.SECONDS)) {
                System.err.println("tpcc-trace: the work did not stop in time, so its files are left behind");
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    @Override
    public void close() {
        closed.countDown();
        try {
            Runtime.getRuntime().removeShutdownHook(hook);
        } catch (IllegalStateException alreadyShuttingDown) {
            // The hook is running, and has just been let go.
        }
    }
}
