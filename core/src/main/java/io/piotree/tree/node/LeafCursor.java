package io.piotree.tree.node;

import static java.util.Objects.requireNonNull;

import io.piotree.entry.Bounds;
import io.piotree.entry.Entry;
import io.piotree.entry.EntryCursor;
import io.piotree.entry.MergeCursor;
import io.piotree.entry.Stride;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Walks a leaf's base, one segment after another, merged with the few entries that are newer than it. */
public final class LeafCursor implements EntryCursor {
    public interface Segments {
        /** Null after the last. */
        @Nullable
        Segment next() throws IOException;
    }

    private final Segments segments;
    private final Bounds bounds;
    private final @Nullable EntryCursor newer;
    private final Consumer<Entry> whenShadowed;
    private final int sign;

    private Run.@Nullable Cursor segment;

    // The next of each, or null at its end. An entry that has been shown is moved past only by the next call.
    private @Nullable Entry nextInBase;
    private @Nullable Entry nextNewer;
    private boolean baseMoves = true;
    private boolean newerMoves;

    /** {@code whenShadowed} sees each entry of the base that a newer one hides. */
    public LeafCursor(Segments segments, @Nullable EntryCursor newer, Bounds bounds, Consumer<Entry> whenShadowed) {
        this.segments = segments;
        this.bounds = bounds;
        this.newer = newer;
        this.whenShadowed = whenShadowed;
        this.sign = bounds.descending() ? -1 : 1;
        this.newerMoves = newer != null;
    }

    /** Takes all of the leaf's segments from {@code read}, and ascends. {@code newer} hides the leaf's entries. */
    public static LeafCursor of(
            Leaf leaf,
            NodeReader.Segments read,
            @Nullable EntryCursor newer,
            Bounds bounds,
            Consumer<Entry> whenShadowed)
            throws IOException {
        Deque<Segment> base = new ArrayDeque<>();
        for (int left = leaf.fences().count(); left > 0; left--) {
            base.addLast(read.next());
        }
        List<EntryCursor> sources = new ArrayList<>();
        if (newer != null) {
            sources.add(newer);
        }
        if (leaf.hasRuns()) {
            sources.add(read.next().cursor(bounds, whenShadowed));
        }
        EntryCursor recent = sources.isEmpty() ? null : MergeCursor.of(sources, false, whenShadowed);
        return new LeafCursor(base::pollFirst, recent, bounds, whenShadowed);
    }

    @Override
    public @Nullable Entry next() throws IOException {
        Entry old = baseMoves ? moveInBase() : nextInBase;
        Entry recent = newerMoves ? moveNewer() : nextNewer;
        int order = recent == null ? -1 : old == null ? 1 : sign * old.compareKey(recent);
        baseMoves = order <= 0;
        newerMoves = order >= 0;
        if (order == 0) {
            whenShadowed.accept(requireNonNull(old));
        }
        return order < 0 ? old : recent;
    }

    @Override
    public @Nullable Stride stride(@Nullable Entry stop) {
        if (newerMoves || segment == null) {
            return null;
        }
        return segment.stride(nextNewer == null ? stop : nextNewer.orNearer(stop, sign));
    }

    private @Nullable Entry moveInBase() throws IOException {
        Entry entry = segment == null ? null : segment.next();
        if (entry == null) {
            entry = firstOfNextSegment();
            nextInBase = entry;
        }
        return entry;
    }

    private @Nullable Entry firstOfNextSegment() throws IOException {
        for (Segment next = segments.next(); next != null; next = segments.next()) {
            segment = next.newestRun().cursor(bounds);
            Entry entry = segment.next();
            if (entry != null) {
                return entry;
            }
        }
        return null;
    }

    private @Nullable Entry moveNewer() throws IOException {
        nextNewer = requireNonNull(newer).next();
        return nextNewer;
    }
}
