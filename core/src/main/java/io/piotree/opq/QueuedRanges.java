package io.piotree.opq;

import io.piotree.entry.Bounds;
import io.piotree.entry.Keys;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The range deletes of one tree that have yet to be cut out of its leaves. Each takes its keys out of the OPQ as it is
 * queued, so it hides only what the leaves hold.
 *
 * @param all in key order. None overlaps another.
 * @param bytes the memory they take
 * @param oldestLsn the greatest long if there are none
 */
public record QueuedRanges(List<Deleted> all, long bytes, long oldestLsn) {
    public static final QueuedRanges EMPTY = new QueuedRanges(List.of(), 0, Long.MAX_VALUE);

    /** A range's objects and its place in the list. */
    private static final int RANGE_BYTES = 96;

    /** Keys that the record at this LSN deleted, and no later one. */
    public record Deleted(Bounds keys, long lsn) {}

    /** Takes ascending bounds that are not empty. LSNs never go down. */
    public QueuedRanges add(Bounds keys, long lsn) {
        return replace(keys, Long.MAX_VALUE, new Deleted(keys, lsn));
    }

    /** Without what a flush took: those parts within the bounds that were logged before {@code lsn}. */
    public QueuedRanges remove(Bounds keys, long lsn) {
        return oldestLsn < lsn ? replace(keys, lsn, null) : this;
    }

    private QueuedRanges replace(Bounds keys, long before, @Nullable Deleted added) {
        int from = firstEndingAbove(keys.low());
        int to = from;
        List<Deleted> middle = new ArrayList<>();
        long total = bytes;
        for (; to < all.size() && Keys.isBelow(all.get(to).keys.low(), keys.high()); to++) {
            Deleted old = all.get(to);
            total -= bytesOf(old.keys);
            for (Bounds left : old.lsn < before ? old.keys.without(keys) : List.of(old.keys)) {
                middle.add(new Deleted(left, old.lsn));
            }
        }
        if (added != null) {
            middle.add(added);
            middle.sort((a, b) -> Arrays.compareUnsigned(a.keys.low(), b.keys.low()));
        }
        total += middle.stream().mapToLong(range -> bytesOf(range.keys)).sum();
        List<Deleted> changed = new ArrayList<>(all);
        changed.subList(from, to).clear();
        changed.addAll(from, middle);
        long oldest = added != null && from == to
                ? Math.min(oldestLsn, added.lsn)
                : changed.stream().mapToLong(Deleted::lsn).min().orElse(Long.MAX_VALUE);
        return new QueuedRanges(Collections.unmodifiableList(changed), total, oldest);
    }

    public boolean hides(byte[] key) {
        int index = firstEndingAbove(key);
        return index < all.size() && !Keys.isBelow(key, all.get(index).keys.low());
    }

    /** The first stretch of a walk that no range hides, or null if there is none. */
    public @Nullable Bounds firstGap(Bounds walk) {
        for (Bounds rest = walk; rest != null; ) {
            Bounds hidden = firstOn(rest);
            Bounds gap = hidden == null ? rest : rest.before(hidden);
            if (hidden == null || gap != null) {
                return gap;
            }
            rest = rest.after(hidden);
        }
        return null;
    }

    public boolean isEmpty() {
        return all.isEmpty();
    }

    public static long bytesOf(Bounds keys) {
        byte[] high = keys.high();
        return (long) RANGE_BYTES + keys.low().length + (high == null ? 0 : high.length);
    }

    private @Nullable Bounds firstOn(Bounds walk) {
        byte[] high = walk.high();
        int index =
                !walk.descending() ? firstEndingAbove(walk.low()) : high == null ? all.size() : firstEndingAbove(high);
        if (walk.descending()
                && (index == all.size() || !Keys.isBelow(all.get(index).keys.low(), high))) {
            index--;
        }
        Bounds keys = index >= 0 && index < all.size() ? all.get(index).keys : null;
        return keys != null && keys.overlaps(walk.low(), high) ? keys : null;
    }

    private int firstEndingAbove(byte[] key) {
        int low = 0;
        for (int high = all.size(); low < high; ) {
            int middle = (low + high) >>> 1;
            if (Keys.isBelow(key, all.get(middle).keys.high())) {
                high = middle;
            } else {
                low = middle + 1;
            }
        }
        return low;
    }
}
