package io.piotree.engine;

import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/** Where work runs that is on no caller's thread. Safe across threads. */
public final class Background {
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

    private final Executor flushes;
    private final Executor lookups;
    private final Executor helpers;
    private final List<Callbacks> callbacks;
    private final AtomicInteger nextCallbacks = new AtomicInteger();

    private Background(Executor flushes, Executor lookups, Executor helpers) {
        this.flushes = flushes;
        this.lookups = lookups;
        this.helpers = helpers;
        this.callbacks =
                Stream.generate(() -> new Callbacks(helpers)).limit(THREADS).toList();
    }

    public static Background on(Executor executor) {
        return new Background(executor, executor, executor);
    }

    Executor flushes() {
        return flushes;
    }

    /** For batches of asynchronous gets, which must not queue behind flushes. */
    Executor lookups() {
        return lookups;
    }

    /** Starts at once, for work that has a limit of its own. */
    Executor helpers() {
        return helpers;
    }

    /** One of a few, in turn, so that the threads do not grow with the stores. */
    Callbacks callbacks() {
        return callbacks.get(Math.floorMod(nextCallbacks.getAndIncrement(), THREADS));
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
