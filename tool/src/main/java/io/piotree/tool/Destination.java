package io.piotree.tool;

import io.piotree.TreeOptions;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Takes a store's contents: each tree in turn, followed by its entries in ascending order. */
interface Destination {
    /** First, for a store that has a clock of its own. */
    void clock(Instant time) throws IOException;

    void tree(String name) throws IOException;

    /** Before its entries, for a tree that has any. */
    void options(TreeOptions options) throws IOException;

    void entry(byte[] key, byte[] value, Optional<Instant> expiry) throws IOException;

    /** The value that the operands after it apply to. */
    void base(byte[] key, byte[] value, Optional<Instant> expiry) throws IOException;

    /** One that its tree's merger was not there to apply, or has refused. */
    void operand(byte[] key, byte[] operand, Optional<Instant> expiry) throws IOException;

    default void unmerged(byte[] key, byte @Nullable [] value, List<byte[]> operands, Optional<Instant> expiry)
            throws IOException {
        if (value != null) {
            base(key, value, expiry);
        }
        for (byte[] operand : operands) {
            operand(key, operand, expiry);
        }
    }
}
