package io.piotree.trace.replay;

import io.piotree.trace.model.Operation;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.function.Consumer;

/**
 * Consecutive operations that one thread applies. Each first waits for every operation of an earlier hand that it
 * conflicts with, so any number of threads gives the results of one.
 */
final class Hand {
    private final List<Step> steps;

    /** Bit (id mod 64) is set for each index that the hand writes, or touches at all. They rule out most conflicts. */
    private final long written;

    private final long touched;

    /** Those unfinished when this was dealt. Only its own thread uses the list, and drops it so that no chain grows. */
    private List<Hand> earlier;

    private volatile int done;
    private volatile boolean awaited;

    Hand(List<Step> steps, List<Hand> earlier) {
        this.steps = steps;
        this.earlier = earlier;
        long writes = 0;
        long all = 0;
        for (Step step : steps) {
            Operation operation = step.operation();
            writes |= operation.kind().isRead() ? 0 : bit(operation);
            all |= bit(operation);
        }
        this.written = writes;
        this.touched = all;
    }

    /** Applies its steps in order. If one fails, the hand still counts as finished, so no thread waits for ever. */
    void play(Consumer<Step> action) {
        try {
            for (int i = 0; i < steps.size(); i++) {
                for (Hand other : earlier) {
                    other.awaitConflictsWith(steps.get(i));
                }
                action.accept(steps.get(i));
                advance(i + 1);
            }
        } finally {
            earlier = List.of();
            advance(steps.size());
        }
    }

    boolean isFinished() {
        return done == steps.size();
    }

    private void awaitConflictsWith(Step later) {
        Operation operation = later.operation();
        if (((operation.kind().isRead() ? written : touched) & bit(operation)) == 0) {
            return;
        }
        for (int i = steps.size() - 1, first = done; i >= first; i--) {
            if (steps.get(i).conflictsWith(later)) {
                await(i);
                return;
            }
        }
    }

    // Each side writes its own flag before it reads the other's, so a wake-up cannot be lost.
    private synchronized void await(int step) {
        try {
            for (awaited = true; done <= step; awaited = true) {
                wait();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new CancellationException();
        }
    }

    private void advance(int count) {
        done = count;
        if (awaited) {
            synchronized (this) {
                awaited = false;
                notifyAll();
            }
        }
    }

    private static long bit(Operation operation) {
        return 1L << (operation.index() % Long.SIZE);
    }
}
