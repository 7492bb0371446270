package io.piotree.entry;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Walks entries in key order, one way, each key once. */
public interface EntryCursor {
    /** The next entry, which is valid until the next call. Once it has returned null it is not called again. */
    @Nullable
    Entry next() throws IOException;

    /** Waits out what is being read ahead, if anything is. To be called once. */
    default void close() {}
}
