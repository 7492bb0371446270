package io.piotree.engine.version;

import java.io.IOException;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/**
 * A stretch of versions that readers pin, to keep what those refer to. Pins and unpins are counted apart, each in cells
 * that threads do not share. Safe across threads.
 */
public final class Epoch {
    /** For a follower's epoch, whose extents a pin may not keep. */
    public interface Guard {
        void check() throws IOException;
    }

    private final LongAdder pins = new LongAdder();
    private final LongAdder unpins = new LongAdder();
    private volatile boolean closed;

    /** Set before readers get the epoch. */
    private @Nullable Guard guard;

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

    public void guardWith(Guard kept) {
        guard = kept;
    }

    /** Throws if what has been read of its extents may have been anything. It comes after a read, failed or not. */
    public void checkKept() throws IOException {
        if (guard != null) {
            guard.check();
        }
    }

    public void close() {
        closed = true;
    }

    /** Whether no reader has it, or can get it. Unpins come first: if they match, no pin held between the two sums. */
    public boolean isOver() {
        return closed && unpins.sum() == pins.sum();
    }
}
