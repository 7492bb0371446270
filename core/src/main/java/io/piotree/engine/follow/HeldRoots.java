package io.piotree.engine.follow;

import io.piotree.engine.version.Epoch;
import io.piotree.io.Bookmarks;
import io.piotree.storage.Extent;
import io.piotree.tree.node.NodeCache;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The bookmarks of a follower's epochs, each held while it has readers. The writer keeps the space of those. Guarded by
 * the flush lock.
 */
final class HeldRoots implements Closeable {
    private record Bookmark(long number, Closeable hold) {}

    /** {@code freed} has the first block of all that has been freed since, which its readers may still cache. */
    private record Held(Epoch epoch, Bookmark bookmark, BitSet freed) {}

    /** A read that has failed lets go of its roots before it asks why, so they are remembered for so many rounds. */
    private static final int ROUNDS_REMEMBERED = 256;

    private final Bookmarks bookmarks;
    private final NodeCache cache;
    /** Oldest first. The last is that of the version that readers get. */
    private final List<Held> held = new ArrayList<>();
    /** For roots that have yet to be shown. */
    private @Nullable Bookmark next;

    private int rounds;
    private long lowestThisTime = Long.MAX_VALUE;
    private volatile long lowestLately = Long.MAX_VALUE;

    HeldRoots(Bookmarks bookmarks, NodeCache cache) {
        this.bookmarks = bookmarks;
        this.cache = cache;
    }

    /** As {@link io.piotree.recovery.Mirror#hasHeld}, for roots that differ from the last that were shown. */
    boolean hasHeld(long number) throws IOException {
        if (next != null && next.number() == number) {
            return true;
        }
        dropNext();
        Closeable hold = bookmarks.hold(number);
        next = hold == null ? null : new Bookmark(number, hold);
        return false;
    }

    /** Takes the extents of nodes and values that have been freed. */
    void freed(List<Extent> extents) {
        held.forEach(each -> extents.forEach(extent -> each.freed().set(extent.block())));
    }

    /** The same, for stretches that may each have many. */
    void freedWithin(List<Extent> stretches) {
        held.forEach(each -> stretches.forEach(stretch -> each.freed().set(stretch.block(), stretch.end())));
    }

    /** Call before new roots are shown. A writer that has dismissed older ones may have reused any of their places. */
    void forgetIfDismissed() throws IOException {
        if (!held.isEmpty() && held.get(0).bookmark().number() < bookmarks.floor()) {
            cache.forgetEveryPlace();
        }
    }

    /** Takes the epoch of the version that has just been shown, and lets go of those that have no readers left. */
    void shown(Epoch epoch) throws IOException {
        if (next != null) {
            held.forEach(earlier -> earlier.epoch().close());
            held.add(new Held(epoch, next, new BitSet()));
            next = null;
        }
        remember();
        for (Held over : held.stream().filter(each -> each.epoch().isOver()).toList()) {
            held.removeIf(each -> each.epoch() == over.epoch());
            // Before the writer may reuse them, perhaps for other bytes with the same checksum.
            cache.forget(over.freed());
            over.bookmark().hold().close();
        }
    }

    /** Whether the writer has stopped keeping any roots that a read may just have had. Any thread may ask. */
    boolean anyDismissed() throws IOException {
        return lowestLately < bookmarks.floor();
    }

    @Override
    public void close() throws IOException {
        try (bookmarks) {
            dropNext();
            while (!held.isEmpty()) {
                held.remove(0).bookmark().hold().close();
            }
        }
    }

    private void remember() {
        long lowest = held.stream().mapToLong(each -> each.bookmark().number()).reduce(lowestThisTime, Math::min);
        boolean turns = ++rounds % ROUNDS_REMEMBERED == 0;
        lowestLately = turns ? lowest : Math.min(lowest, lowestLately);
        lowestThisTime = turns ? Long.MAX_VALUE : lowest;
    }

    private void dropNext() throws IOException {
        Bookmark dropped = next;
        next = null;
        if (dropped != null) {
            dropped.hold().close();
        }
    }
}
