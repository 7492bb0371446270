package io.piotree.engine.version;

import static java.util.Objects.requireNonNull;

import io.piotree.io.Bookmarks;
import java.io.Closeable;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * The writer's view of its followers. It never waits for one, and no fault of theirs is its own: if it cannot ask, it
 * takes it that there is none. Guarded by the flush lock.
 */
public final class Followers implements Closeable {
    private final @Nullable Bookmarks bookmarks;
    private long floor;

    /** With null, for a store that nobody can be following. */
    public Followers(@Nullable Bookmarks bookmarks) {
        this.bookmarks = bookmarks;
        try {
            floor = bookmarks == null ? 0 : bookmarks.floor();
        } catch (IOException e) {
            // Then it honours them all.
        }
    }

    /** Whether any has roots whose bookmark is from {@code from} up to {@code to}. */
    boolean hold(long from, long to) {
        try {
            return bookmarks != null && bookmarks.anyWithin(Math.max(from, floor), to);
        } catch (IOException noLocks) {
            return false;
        }
    }

    void dismissBelow(long bookmark) {
        floor = Math.max(floor, bookmark);
        try {
            requireNonNull(bookmarks).setFloor(floor);
        } catch (IOException e) {
            // They will take what they can no longer read for damage.
        }
    }

    @Override
    public void close() throws IOException {
        if (bookmarks != null) {
            bookmarks.close();
        }
    }
}
