package io.piotree.trace.replay;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Deals out operations to threads, a {@link Hand} at a time and in order. A hand waits only for hands dealt before it,
 * so the oldest can always go on.
 */
final class Dealer {
    private final List<List<Step>> hands;
    private final IntConsumer progress;

    // Both guarded by this object's monitor.
    private final List<Hand> inPlay = new ArrayList<>();
    private int next;

    /** The progress is told the size of each hand that is dealt, one at a time. It may throw to stop the replay. */
    Dealer(List<List<Step>> hands, IntConsumer progress) {
        this.hands = hands;
        this.progress = progress;
    }

    /** Plays hands on the calling thread until there is none. */
    void playAll(Consumer<Step> action) {
        for (Hand hand = deal(); hand != null; hand = deal()) {
            hand.play(action);
        }
    }

    /** Deals no more. */
    synchronized void stop() {
        next = hands.size();
    }

    private synchronized @Nullable Hand deal() {
        if (next == hands.size()) {
            return null;
        }
        List<Step> steps = hands.get(next++);
        progress.accept(steps.size());
        inPlay.removeIf(Hand::isFinished);
        Hand hand = new Hand(steps, List.copyOf(inPlay));
        inPlay.add(hand);
        return hand;
    }
}
