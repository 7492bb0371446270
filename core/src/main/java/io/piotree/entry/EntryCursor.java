package io.piotree.entry;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Walks entries in key order, one way, each key once. */
public interface EntryCursor {
    /** The next entry, which is valid until the next call. Once it has returned null it is not called again. */
    @Nullable
    Entry next() throws IOException;

    /**
     * For a cursor that is on an entry: how its next ones, short of {@code stop}, can be had in bulk; or null.
     */
    default @Nullable Stride stride(@Nullable Entry stop) {
        return null;
    }

    /** Waits out what is being read ahead, if anything is. To be called once. */
    default void close() {}
}
