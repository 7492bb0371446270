package io.piotree.kafka.state;

import static java.util.Objects.requireNonNullElse;

import io.piotree.Cursor;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A tree's entries, with the writes that are being held back laid over them. */
final class OverlaidWalk implements Walk {
    private final Cursor stored;
    private final HeldWrites all;
    private final Span span;
    private final boolean descending;

    private @Nullable HeldWrites nextHeld;
    private byte @Nullable [] nextStored;
    private boolean hasPassedStored = true;

    private byte[] key = {};

    /** Null if it is the cursor's. */
    private byte @Nullable [] value;

    OverlaidWalk(Cursor stored, HeldWrites all, HeldWrites first, Span span, boolean descending) {
        this.stored = stored;
        this.all = all;
        this.nextHeld = first;
        this.span = span;
        this.descending = descending;
    }

    @Override
    public boolean next() {
        while (true) {
            if (hasPassedStored) {
                nextStored = stored.next() ? stored.key() : null;
            }
            HeldWrites held = nextHeld;
            int order = held == null ? 1 : nextStored == null ? -1 : compare(held.key(), nextStored);
            hasPassedStored = nextStored != null && order >= 0;
            if (held == null || order > 0) {
                key = requireNonNullElse(nextStored, key);
                value = null;
                return nextStored != null;
            }
            nextHeld = all.next(span, held.key(), descending);
            if (held.value() != null) {
                key = held.key().clone();
                value = held.value();
                return true;
            }
        }
    }

    @Override
    public byte[] key() {
        return key;
    }

    @Override
    public byte[] value() {
        return value == null ? stored.value() : value.clone();
    }

    @Override
    public void close() {
        stored.close();
    }

    private int compare(byte[] one, byte[] other) {
        return descending ? Arrays.compareUnsigned(other, one) : Arrays.compareUnsigned(one, other);
    }
}
