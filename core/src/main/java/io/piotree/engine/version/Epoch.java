package io.piotree.engine.version;

import java.util.concurrent.atomic.LongAdder;

/**
 * A stretch of versions that readers pin, to keep what those refer to. Pins and unpins are counted apart, each in cells
 * that threads do not share. Safe across threads.
 */
public final class Epoch {
    private final LongAdder pins = new LongAdder();
    private final LongAdder unpins = new LongAdder();
    private volatile boolean closed;

    /** It holds only if the caller then finds that the epoch is not closed, or that another pin still holds. */
    void pin() {
        pins.increment();
    }

    void unpin() {
        unpins.increment();
    }

    /** Whether a later one has begun. */
    boolean isClosed() {
        return closed;
    }

    public void close() {
        closed = true;
    }

    /** Whether no reader has it, or can get it. Unpins come first: if they match, no pin held between the two sums. */
    public boolean isOver() {
        return closed && unpins.sum() == pins.sum();
    }
}
