package io.piotree.trace.replay;

import io.piotree.trace.format.Trace;
import io.piotree.trace.model.Operation;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Deals out a trace's operations to threads, a {@link Hand} at a time and in order. A hand waits only for hands dealt
 * before it, so the oldest can always go on.
 */
final class Dealer {
    /** A hand's usual size. It may be up to twice this. */
    static final int HAND = 16;

    /**
     * A hand does not end where this many steps before the cut conflict with as many after it, as a row's lookup and
     * its update do. The next hand would wait for the whole of this one.
     */
    private static final int SEAM = 4;

    // All guarded by this object's monitor.
    private final Trace.Operations operations;
    private final LongConsumer progress;
    private final List<Hand> inPlay = new ArrayList<>();
    private final Deque<Step> ahead = new ArrayDeque<>();
    private long dealt;

    /** The progress is told how many operations have been dealt. It may throw to stop the replay. */
    Dealer(Trace.Operations operations, LongConsumer progress) {
        this.operations = operations;
        this.progress = progress;
        for (int i = 0; i < SEAM; i++) {
            readAhead();
        }
    }

    /** Plays hands on the calling thread, until the next operation is not one of those wanted or there is none. */
    void playAll(Predicate<Operation> wanted, Consumer<Step> action) {
        for (Hand hand = deal(wanted); hand != null; hand = deal(wanted)) {
            hand.play(action);
        }
    }

    synchronized long dealt() {
        return dealt;
    }

    /** Deals no more. */
    synchronized void stop() {
        ahead.clear();
    }

    private synchronized @Nullable Hand deal(Predicate<Operation> wanted) {
        progress.accept(dealt);
        List<Step> steps = new ArrayList<>(2 * HAND);
        while (!ahead.isEmpty() && wanted.test(ahead.element().operation()) && !mayEnd(steps)) {
            steps.add(ahead.remove());
            readAhead();
        }
        if (steps.isEmpty()) {
            return null;
        }
        dealt += steps.size();
        inPlay.removeIf(Hand::isFinished);
        Hand hand = new Hand(steps, List.copyOf(inPlay));
        inPlay.add(hand);
        return hand;
    }

    private boolean mayEnd(List<Step> steps) {
        if (steps.size() < HAND) {
            return false;
        } else if (steps.size() == 2 * HAND) {
            return true;
        }
        for (Step before : steps.subList(steps.size() - SEAM, steps.size())) {
            for (Step after : ahead) {
                if (before.conflictsWith(after)) {
                    return false;
                }
            }
        }
        return true;
    }

    private void readAhead() {
        try {
            Operation next = operations.next();
            if (next != null) {
                ahead.add(Step.of(next));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
