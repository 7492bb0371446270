package io.piotree.schedule;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.Semaphore;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;

/**
 * Runs threads one at a time, and lets a seed choose who goes on at each point where one may be preempted. So a seed
 * replays an interleaving exactly. Its state belongs to the thread whose turn it is.
 */
public final class Scheduler {
    private final SplittableRandom random;
    private final int odds;
    private final List<Task> unfinished = new ArrayList<>();
    private final Semaphore ended = new Semaphore(0);
    private Throwable failure;
    private long switches;

    /** A thread is preempted at one point in {@code odds}. */
    public Scheduler(long seed, int odds) {
        this.random = new SplittableRandom(seed);
        this.odds = odds;
    }

    /** Runs the bodies to their ends, and returns how often the turn passed. After a failure the others never go on. */
    public long run(List<Runnable> bodies) {
        bodies.forEach(body -> unfinished.add(new Task(body)));
        List.copyOf(unfinished).forEach(Thread::start);
        passTurn();
        ended.acquireUninterruptibly();
        if (failure != null) {
            throw new AssertionError("after " + switches + " switches", failure);
        }
        return switches;
    }

    public static boolean isScheduled() {
        return Thread.currentThread() instanceof Task;
    }

    /** A point at which the caller may be preempted. It is nothing to a thread that no scheduler runs. */
    public static void preempt() {
        if (Thread.currentThread() instanceof Task task) {
            task.preempt();
        }
    }

    /** Lets others run until the condition holds. Only for a thread that is scheduled. */
    public static void await(BooleanSupplier condition) {
        ((Task) Thread.currentThread()).await(condition);
    }

    private void passTurn() {
        List<Task> ready =
                unfinished.stream().filter(task -> task.ready.getAsBoolean()).toList();
        if (failure == null && !ready.isEmpty()) {
            switches++;
            ready.get(random.nextInt(ready.size())).turn.release();
            return;
        } else if (failure == null && !unfinished.isEmpty()) {
            failure = new AssertionError(unfinished.stream()
                    .map(task -> Arrays.toString(task.getStackTrace()))
                    .collect(Collectors.joining("\n", "a deadlock:\n", "")));
        }
        ended.release();
    }

    private final class Task extends Thread {
        private final Runnable body;
        private final Semaphore turn = new Semaphore(0);
        private BooleanSupplier ready = () -> true;

        Task(Runnable body) {
            this.body = body;
            setDaemon(true);
        }

        @Override
        public void run() {
            turn.acquireUninterruptibly();
            try {
                body.run();
            } catch (RuntimeException | Error e) {
                failure = e;
            }
            unfinished.remove(this);
            passTurn();
        }

        void preempt() {
            if (random.nextInt(odds) == 0) {
                await(() -> true);
            }
        }

        void await(BooleanSupplier condition) {
            ready = condition;
            passTurn();
            turn.acquireUninterruptibly();
        }
    }
}
