package io.piotree.engine.follow;

import static java.util.Objects.requireNonNull;

import io.piotree.engine.version.Epoch;
import io.piotree.io.Bookmarks;
import io.piotree.storage.Extent;
import io.piotree.tree.node.NodeCache;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * The bookmarks of a follower's epochs, each held while it has readers. The writer keeps the space of those. Guarded by
 * the flush lock.
 */
final class HeldRoots implements Closeable {
    private record Bookmark(long number, Closeable hold) {}

    /** {@code freed} has the first block of all that has been freed since, which its readers may still cache. */
    private record Held(Epoch epoch, Bookmark bookmark, BitSet freed) {}

    private final Bookmarks bookmarks;
    private final NodeCache cache;
    private final Path directory;
    /** Oldest first. The last is that of the version that readers get. */
    private final List<Held> held = new ArrayList<>();
    /** For roots that have yet to be shown. */
    private @Nullable Bookmark next;

    /**
     * The writer keeps nothing for lower bookmarks. It says so before it reuses their space. Any thread may raise it.
     */
    private final AtomicLong floor = new AtomicLong();

    HeldRoots(Bookmarks bookmarks, NodeCache cache, Path directory) {
        this.directory = directory;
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

    /** Takes the epoch of new roots, before they are shown. */
    void guard(Epoch epoch) throws IOException {
        long number = requireNonNull(next).number();
        epoch.guardWith(() -> {
            if (number < floor.get()) {
                throw new DismissedException(directory);
            }
        });
        // A writer that has dismissed older roots may have reused any of their places.
        if (!held.isEmpty() && held.get(0).bookmark().number() < readFloor()) {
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

        for (Held over : held.stream().filter(each -> each.epoch().isOver()).toList()) {
            held.removeIf(each -> each.epoch() == over.epoch());
            // Before the writer may reuse them, perhaps for other bytes with the same checksum.
            cache.forget(over.freed());
            over.bookmark().hold().close();
        }
    }

    /** For after each read of the data file, by any thread. */
    long readFloor() throws IOException {
        return floor.accumulateAndGet(bookmarks.floor(), Math::max);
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

    private void dropNext() throws IOException {
        Bookmark dropped = next;
        next = null;
        if (dropped != null) {
            dropped.hold().close();
        }
    }
}
