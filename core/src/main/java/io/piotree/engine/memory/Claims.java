package io.piotree.engine.memory;

import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;

/** What a budget's stores keep from its cache. Safe across threads. */
final class Claims {
    private final Runnable whenRaised;
    /** The OPQs, the reservations and the space maps. */
    private final AtomicLong fixed = new AtomicLong();

    private final AtomicLong reserved = new AtomicLong();
    private final LongAdder cursors = new LongAdder();
    /** The most that cursors have lately held. If the cache followed each, it would evict and refill for every scan. */
    private final AtomicLong forCursors = new AtomicLong();

    /** Their sum when a writer last took it, which is too dear to do at every step of a write. */
    private volatile long cursorsSeen;

    Claims(Runnable whenRaised) {
        this.whenRaised = whenRaised;
    }

    /** What an OPQ cannot have. */
    long heldBytes() {
        return fixed.get() + cursorsSeen;
    }

    /** What the cache cannot have. */
    long bytes() {
        return fixed.get() + forCursors.get();
    }

    void fix(long more) {
        fixed.addAndGet(more);
        cursorsSeen = cursors.sum();
        if (more > 0) {
            whenRaised.run();
        }
    }

    long reservedBytes() {
        return reserved.get();
    }

    /** A {@link Reservation} has changed by this much. */
    void reserve(long more) {
        reserved.addAndGet(more);
        fix(more);
    }

    long cursorBytes() {
        return cursors.sum();
    }

    void addCursorBytes(long more) {
        cursors.add(more);
        long held = more > 0 ? cursors.sum() : 0;
        if (held > forCursors.get()) {
            forCursors.accumulateAndGet(held, Math::max);
            whenRaised.run();
        }
    }

    /** Gives back most of what cursors have stopped holding. */
    void relax() {
        forCursors.updateAndGet(claimed -> Math.max(cursors.sum(), claimed / 4));
    }
}
