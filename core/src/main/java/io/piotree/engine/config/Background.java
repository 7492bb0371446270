package io.piotree.engine.config;

import io.piotree.io.os.Daemons;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;

/** Where work runs that is on no caller's thread. Safe across threads. */
public final class Background {
    private static final int THREADS = Math.max(4, Math.min(Runtime.getRuntime().availableProcessors(), 16));

    private static final Executor TIMER = Daemons.delayed("piotree-timer", Callbacks.PATIENCE_MILLIS);

    private static final Executor SECONDS = Daemons.delayed("piotree-seconds", 1000);
    private static final Executor MOMENTS = Daemons.delayed("piotree-moments", 15);

    /** For all the JVM's stores. A thread exists only while there is work, or soon after. */
    public static final Background SHARED = new Background(
            // Each store has only a task or two in these queues.
            Daemons.pool("piotree-flush", THREADS),
            Daemons.pool("piotree-lookup", THREADS),
            Daemons.unbounded("piotree-helper"));

    private final Executor flushes;
    private final Executor lookups;
    private final Executor helpers;
    private final Callbacks[] callbacks = new Callbacks[THREADS];
    private final AtomicInteger nextCallbacks = new AtomicInteger();

    private Background(Executor flushes, Executor lookups, Executor helpers) {
        this.flushes = flushes;
        this.lookups = lookups;
        this.helpers = helpers;
        for (int i = 0; i < THREADS; i++) {
            callbacks[i] = new Callbacks(helpers, TIMER);
        }
    }

    public static Background on(Executor executor) {
        return new Background(executor, executor, executor);
    }

    public Executor flushes() {
        return flushes;
    }

    /** For batches of asynchronous gets, which must not queue behind flushes. */
    public Executor lookups() {
        return lookups;
    }

    /** Starts at once, for work that has a limit of its own. */
    public Executor helpers() {
        return helpers;
    }

    /** Starts a short task in a second. */
    public Executor inASecond() {
        return SECONDS;
    }

    /** Starts one in 15 ms. */
    public Executor inAMoment() {
        return MOMENTS;
    }

    /** One of a few, in turn, so that the threads do not grow with the stores. */
    public Callbacks callbacks() {
        return callbacks[Math.floorMod(nextCallbacks.getAndIncrement(), THREADS)];
    }
}
