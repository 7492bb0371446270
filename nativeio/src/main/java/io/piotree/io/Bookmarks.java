package io.piotree.io;

import java.io.Closeable;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Numbers that a store's followers hold, for its writer to see. Each goes with its process, and neither side ever waits
 * for the other. Safe across threads.
 */
public interface Bookmarks extends Closeable {
    /** Holds a number until the result is closed. It returns null if the writer is looking there just now. */
    @Nullable
    Closeable hold(long number) throws IOException;

    /** For the writer: whether anyone holds one from {@code from} up to {@code to}. */
    boolean anyWithin(long from, long to) throws IOException;

    /** The writer no longer honours those below this. */
    long floor() throws IOException;

    void setFloor(long number) throws IOException;
}
