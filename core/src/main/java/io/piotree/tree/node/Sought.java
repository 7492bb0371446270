package io.piotree.tree.node;

import io.piotree.entry.Bounds;
import io.piotree.entry.Keys;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * What the filter of some runs is asked: whether they may hold one key, or any key of a range. Beside its keys, such a
 * filter may have their prefixes of one length. That rules out a range whose keys all share a prefix as long.
 */
public final class Sought {
    private final long hash;
    private final byte @Nullable [] low;
    private final int shared;

    private Sought(long hash, byte @Nullable [] low, int shared) {
        this.hash = hash;
        this.low = low;
        this.shared = shared;
    }

    public static Sought ofKey(long hash) {
        return new Sought(hash, null, 0);
    }

    public static Sought ofRange(Bounds bounds) {
        return new Sought(0, bounds.low(), bounds.sharedPrefix());
    }

    /** The prefix length is 0 for a filter that has none. */
    boolean passes(ByteBuffer bytes, int filterAt, int filterLength, int prefixLength) {
        if (low != null && (prefixLength == 0 || prefixLength > shared)) {
            return true;
        }
        return Filter.mayHold(bytes, filterAt, filterLength, low == null ? hash : Keys.hash(low, 0, prefixLength));
    }
}
