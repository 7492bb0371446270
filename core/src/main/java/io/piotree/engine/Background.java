package io.piotree.engine;

import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/**
 * Where work runs that no caller is waiting on a thread for.
 *
 * @param lookups runs batches of asynchronous gets, which must not queue behind flushes
 * @param unbounded runs what has a limit of its own: scans' helpers and callers' callbacks
 */
public record Background(Executor flushes, Executor lookups, Executor unbounded) {
    private static final int THREADS = Math.max(4, Math.min(Runtime.getRuntime().availableProcessors(), 16));
    private static final int IDLE_SECONDS = 10;

    /** For all the JVM's stores. A thread exists only while there is work, or soon after. */
    public static final Background SHARED = new Background(
            bounded("piotree-flush"),
            bounded("piotree-lookup"),
            new ThreadPoolExecutor(
                    0,
                    Integer.MAX_VALUE,
                    IDLE_SECONDS,
                    TimeUnit.SECONDS,
                    new SynchronousQueue<>(),
                    daemons("piotree-helper")));

    public static Background on(Executor executor) {
        return new Background(executor, executor, executor);
    }

    // Each store has only a task or two in the queue.
    private static Executor bounded(String name) {
        ThreadPoolExecutor pool = new ThreadPoolExecutor(
                THREADS, THREADS, IDLE_SECONDS, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), daemons(name));
        pool.allowCoreThreadTimeOut(true);
        return pool;
    }

    private static ThreadFactory daemons(String name) {
        return task -> {
            Thread thread = new Thread(null, task, name, 0, false);
            thread.setDaemon(true);
            return thread;
        };
    }
}
