package io.piotree.engine.config;

import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Runs a short task after a delay, once however often it is asked for meanwhile. Safe across threads. */
public final class Alarm {
    private final @Nullable Executor timer;
    private final Runnable task;
    private final AtomicBoolean isSet = new AtomicBoolean();

    /** With no background it never goes off. */
    public Alarm(@Nullable Background background, Function<Background, Executor> timer, Runnable task) {
        this.timer = background == null ? null : timer.apply(background);
        this.task = task;
    }

    /** If no thread can be had, the next call tries again. */
    public void startIf(boolean needed) {
        if (needed && timer != null && !isSet.get() && isSet.compareAndSet(false, true)) {
            try {
                timer.execute(this::goOff);
            } catch (RejectedExecutionException | OutOfMemoryError noThread) {
                isSet.set(false);
            }
        }
    }

    private void goOff() {
        isSet.set(false);
        task.run();
    }
}
