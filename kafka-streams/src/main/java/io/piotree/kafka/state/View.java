package io.piotree.kafka.state;

import io.piotree.Cursor;
import io.piotree.KeyRange;
import io.piotree.PioTree;
import org.jspecify.annotations.Nullable;

/** What reads see of a store: all its writes, or only those that have been committed. Safe across threads. */
public final class View {
    private final PioTree entries;
    private final Segments segments;
    private final long retention;

    /** A read takes these before the tree's entries, so a commit that comes in between hides nothing. */
    volatile @Nullable HeldWrites held;

    volatile long time;

    View(PioTree entries, Segments segments, long retention, long time) {
        this.retention = retention;
        this.entries = entries;
        this.segments = segments;
        this.time = time;
    }

    public Segments segments() {
        return segments;
    }

    /** The latest of any entry. */
    public long time() {
        return time;
    }

    /** The retention before that, by which windows and sessions expire. */
    public long horizon() {
        return Math.max(0, time) - retention;
    }

    public byte @Nullable [] get(byte[] key) {
        HeldWrites write = HeldWrites.find(held, key);
        return write == null
                ? entries.get(key)
                : write.value() == null ? null : write.value().clone();
    }

    public Walk scan(Span span, boolean descending) {
        HeldWrites all = held;
        Cursor stored = descending ? entries.scanDescending(span.range()) : entries.scan(span.range());
        HeldWrites first = all == null ? null : all.next(span, null, descending);
        return all == null || first == null ? Walk.of(stored) : new OverlaidWalk(stored, all, first, span, descending);
    }

    /** It leaves out what is being held back. */
    public long approximateCount() {
        return entries.approximateCount(KeyRange.all());
    }
}
