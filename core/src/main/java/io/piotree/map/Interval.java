package io.piotree.map;

import io.piotree.entry.Bounds;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A range of encoded keys whose ends may each be open or closed, as those of a sub-map are. Immutable. */
record Interval(Cut low, @Nullable Cut high) {
    /** A place between keys: just before this key, or just after it. */
    static final class Cut {
        final byte[] key;
        /** The least key above the cut. */
        final byte[] next;

        Cut(byte[] key, boolean after) {
            this.key = key.clone();
            this.next = after ? Arrays.copyOf(key, key.length + 1) : this.key;
        }

        boolean isBelow(byte[] other) {
            return Arrays.compareUnsigned(next, other) <= 0;
        }

        boolean isBelow(Cut other) {
            return Arrays.compareUnsigned(next, other.next) < 0;
        }
    }

    static Interval of(Bounds bounds) {
        byte[] high = bounds.high();
        return new Interval(new Cut(bounds.low(), false), high == null ? null : new Cut(high, false));
    }

    Bounds bounds(boolean descending) {
        return new Bounds(low.next, high == null ? null : high.next, descending);
    }

    boolean contains(byte[] key) {
        return low.isBelow(key) && (high == null || !high.isBelow(key));
    }

    /** The part that is above the key, or else the part below it. It may be empty. */
    Interval beyond(byte[] key, boolean inclusive, boolean above) {
        Cut cut = new Cut(key, above != inclusive);
        if (above) {
            return low.isBelow(cut) ? new Interval(cut, high) : this;
        }
        return high == null || cut.isBelow(high) ? new Interval(low, cut) : this;
    }

    /** As {@link #beyond}, for a sub-map, whose ends must not be outside its parent's. */
    Interval narrow(byte[] key, boolean inclusive, boolean above) {
        Cut cut = new Cut(key, above != inclusive);
        boolean widens = above ? cut.isBelow(low) : high != null && high.isBelow(cut);
        if (widens
                || Arrays.compareUnsigned(key, low.key) < 0
                || (high != null && Arrays.compareUnsigned(key, high.key) > 0)) {
            throw new IllegalArgumentException("a sub-map's ends must be in order, and within the range of its map");
        }
        return above ? new Interval(cut, high) : new Interval(low, cut);
    }
}
