package io.piotree.recovery;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The keys of one tree from {@code low} up to but not including {@code high}, which is null for no end. */
@SuppressWarnings("ArrayRecordComponent") // Never compared or hashed.
public record FlushRange(int tree, byte[] low, byte @Nullable [] high) {
    public static FlushRange all(int tree) {
        return new FlushRange(tree, new byte[0], null);
    }

    public boolean contains(int otherTree, byte[] key) {
        return otherTree == tree
                && Arrays.compareUnsigned(key, low) >= 0
                && (high == null || Arrays.compareUnsigned(key, high) < 0);
    }
}
