package io.piotree.engine.flush;

/**
 * Says when free space is worth giving back. That moves data, and is in vain if writes are about to need the space, as
 * they are each time that a busy store's snapshot closes. Safe across threads.
 */
final class Waste {
    /** It waits so many seconds at most, and only while writes would fill the space in as many. */
    static final int PATIENCE = 60;

    private enum State {
        SMALL,
        WATCHED,
        DUE
    }

    private final boolean waits;

    // All written under this object's monitor.
    private volatile State state = State.SMALL;
    private long bytes;
    private long writtenBefore;
    private int seconds;
    private boolean isOpening = true;

    /** The least since space was last given back, which could do no better. */
    private long least;

    /** With no timer to {@link #look}, it must not wait. */
    Waste(boolean waits) {
        this.waits = waits;
    }

    /** Takes how much is free, how much more than the least would be too much, and all that the store has written. */
    synchronized void weigh(long free, long tolerated, long written) {
        bytes = free;
        least = Math.min(least, free);
        if (free <= least + tolerated) {
            state = State.SMALL;
        } else if (state == State.SMALL) {
            // What an open finds has waited already, and the store may be closed again within the second.
            state = waits && !isOpening ? State.WATCHED : State.DUE;
            writtenBefore = written;
            seconds = 0;
        }
        isOpening = false;
    }

    /** To be called each second while it {@link #isWatched}. The first call may come sooner, so it judges nothing. */
    synchronized void look(long written) {
        if (isWatched() && ++seconds > 1 && (seconds >= PATIENCE || (written - writtenBefore) * PATIENCE < bytes)) {
            state = State.DUE;
        }
        writtenBefore = written;
    }

    /** All has been given back but this much. */
    synchronized void settle(long free) {
        least = free;
        state = State.SMALL;
    }

    boolean isWatched() {
        return state == State.WATCHED;
    }

    boolean isDue() {
        return state == State.DUE;
    }
}
