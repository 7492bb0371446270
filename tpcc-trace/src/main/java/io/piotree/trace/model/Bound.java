package io.piotree.trace.model;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** One end of a range: some leading columns, encoded. With none, it excludes nothing. */
@SuppressWarnings("ArrayRecordComponent") // Never compared or changed.
public record Bound(byte[] prefix, boolean exclusive) {
    public static final Bound NONE = new Bound(new byte[0], false);

    public boolean isNone() {
        return prefix.length == 0;
    }

    /** As a lower bound: the least key that it lets in. */
    public byte[] low() {
        return exclusive && !isNone() ? after() : prefix;
    }

    /** As an upper bound: the least key that it keeps out, or null. */
    public byte @Nullable [] end() {
        return isNone() ? null : exclusive ? prefix : after();
    }

    /** The least key above all that start with the prefix. No column's encoding is all FF, so there is one. */
    private byte[] after() {
        int last = prefix.length - 1;
        while (last > 0 && prefix[last] == (byte) 0xff) {
            last--;
        }
        byte[] above = Arrays.copyOf(prefix, last + 1);
        above[last]++;
        return above;
    }
}
