package io.piotree.io.os;

import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/**
 * Makes threads that keep neither the JVM nor a caller's thread-locals or context loader alive. In a pool, they end
 * when idle. An executor that needs a thread and cannot start one throws {@link OutOfMemoryError}.
 */
public final class Daemons {
    private static final int IDLE_SECONDS = 10;
    private static final int FEW_THREADS = 4;

    private Daemons() {}

    /** Runs the task on a thread of its own. */
    public static void start(String name, Runnable task) throws ShortageException {
        try {
            named(name).newThread(task).start();
        } catch (OutOfMemoryError e) {
            throw new ShortageException("starting a thread", e);
        }
    }

    /** Tasks queue once all the threads are busy. */
    public static Executor pool(String name, int threads) {
        ThreadPoolExecutor pool = new ThreadPoolExecutor(
                threads, threads, IDLE_SECONDS, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), named(name));
        pool.allowCoreThreadTimeOut(true);
        return pool;
    }

    /**
     * Each task starts at once, on a new thread if need be. But on a busy machine a thread that has ended its task may
     * wait for a core before it is idle, and the pool would grow by one each time. So once it has a few, it waits a
     * moment first.
     */
    public static Executor unbounded(String name) {
        SynchronousQueue<Runnable> idle = new SynchronousQueue<>();
        ThreadPoolExecutor pool =
                new ThreadPoolExecutor(0, Integer.MAX_VALUE, IDLE_SECONDS, TimeUnit.SECONDS, idle, named(name));
        return task -> {
            if (!idle.offer(task) && (pool.getPoolSize() < FEW_THREADS || !handsOverSoon(idle, task))) {
                pool.execute(task);
            }
        };
    }

    private static boolean handsOverSoon(SynchronousQueue<Runnable> idle, Runnable task) {
        try {
            return idle.offer(task, 1, TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return false;
        }
    }

    /** Each task starts after the delay. The JDK's own timer lives for ever, and keeps its first caller's loader. */
    public static Executor delayed(String name, long millis) {
        ScheduledThreadPoolExecutor timer = new ScheduledThreadPoolExecutor(1, named(name));
        timer.setKeepAliveTime(IDLE_SECONDS, TimeUnit.SECONDS);
        timer.allowCoreThreadTimeOut(true);
        return task -> {
            // First, so that a task which is refused for want of a thread is not left in the queue.
            timer.prestartCoreThread();
            var unused = timer.schedule(task, millis, TimeUnit.MILLISECONDS);
        };
    }

    private static ThreadFactory named(String name) {
        return task -> {
            Thread thread = new Thread(null, task, name, 0, false);
            thread.setDaemon(true);
            thread.setContextClassLoader(Daemons.class.getClassLoader());
            return thread;
        };
    }
}
