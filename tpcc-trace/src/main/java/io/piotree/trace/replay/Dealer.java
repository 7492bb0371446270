package io.piotree.trace.replay;

import io.piotree.trace.format.Trace;
import io.piotree.trace.model.Operation;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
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
    // All guarded by this object's monitor.
    private final Trace.Operations operations;
    private final LongConsumer progress;
    private final List<Hand> inPlay = new ArrayList<>();
    private @Nullable Operation next;
    private long dealt;

    /** The progress is told how many operations have been dealt. It may throw to stop the replay. */
    Dealer(Trace.Operations operations, LongConsumer progress) {
        this.operations = operations;
        this.progress = progress;
        this.next = read();
    }

    /** Plays hands on the calling thread, until the next operation is not one of those wanted or there is none. */
    void playAll(Predicate<Operation> wanted, Consumer<Step> action) {
        for (Hand hand = deal(wanted); hand != null; hand = deal(wanted)) {
            hand.play(action);
        }
    }

    private synchronized @Nullable Hand deal(Predicate<Operation> wanted) {
        progress.accept(dealt);
        List<Operation> cards = new ArrayList<>(Hand.SIZE);
        while (next != null && cards.size() < Hand.SIZE && wanted.test(next)) {
            cards.add(next);
            next = read();
        }
        if (cards.isEmpty()) {
            return null;
        }
        dealt += cards.size();
        inPlay.removeIf(Hand::isFinished);
        Hand hand = new Hand(cards, List.copyOf(inPlay));
        inPlay.add(hand);
        return hand;
    }

    synchronized long dealt() {
        return dealt;
    }

    /** Deals no more. */
    synchronized void stop() {
        next = null;
    }

    private @Nullable Operation read() {
        try {
            return operations.next();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
