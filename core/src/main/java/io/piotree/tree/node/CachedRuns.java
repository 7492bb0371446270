package io.piotree.tree.node;

import io.piotree.cache.Item;
import io.piotree.entry.Bounds;
import io.piotree.entry.Entry;
import io.piotree.entry.Keys;
import io.piotree.tree.node.NodeCache.Answer;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Searches a segment's {@link Run}s where they lie in the cache, and copies out one value or one slice. The bytes may
 * be overwritten meanwhile, so on any bytes at all it ends and throws nothing. The caller finds out whether to believe
 * it. It takes no wide run.
 */
final class CachedRuns {
    private CachedRuns() {}

    /** The value of the last key at or below this one, as {@link Run#floor} has it, in a segment of one run. */
    static byte @Nullable [] floorValue(Item segment, int length, byte[] key) {
        try {
            int end = segment.start() + length;
            int index = search(segment.bytes(), segment.start(), end, length < segment.length(), key);
            return valueAt(segment.bytes(), segment.start(), end, index >= 0 ? index : Math.max(0, -index - 2), null);
        } catch (IndexOutOfBoundsException | NegativeArraySizeException overwritten) {
            return null;
        }
    }

    /** As {@link Segment#find}. */
    static Answer find(Item segment, int length, byte[] key, Entry found) {
        ByteBuffer bytes = segment.bytes();
        int origin = segment.start();
        try {
            for (int end = origin + length; end > origin; ) {
                int index = search(bytes, origin, end, length < segment.length(), key);
                if (index >= 0) {
                    valueAt(bytes, origin, end, index, found);
                    return Answer.FOUND;
                }
                end = Math.min(end - Run.TRAILER, origin + bytes.getChar(end - Run.PREVIOUS_END));
            }
            return Answer.ABSENT;
        } catch (IndexOutOfBoundsException | NegativeArraySizeException overwritten) {
            return Answer.NOT_CACHED;
        }
    }

    /** As {@link Buffer#runsThatMayHold}. */
    static @Nullable List<Leaf> runsThatMayHold(Item buffer, int length, Sought sought) {
        ByteBuffer bytes = buffer.bytes();
        int end = buffer.start() + length;
        List<Leaf> runs = new ArrayList<>(1);
        try {
            for (int i = 0; i < Math.min(bytes.getChar(end - Run.COUNT), Buffer.MAX_RUNS); i++) {
                int at = entryAt(bytes, buffer.start(), end, i);
                if (Leaf.inlineFilterMayHold(bytes, valueStart(bytes, at), sought)) {
                    runs.add(new Leaf(new NodeRef(valueAt(bytes, buffer.start(), end, i, null))));
                }
            }
            return runs;
        } catch (IndexOutOfBoundsException | NegativeArraySizeException overwritten) {
            return null;
        }
    }

    /** The slice of an internal node with the child where a walk starts, and the next that it would come to. */
    static @Nullable Run startOf(Item node, int length, Bounds walk) {
        ByteBuffer bytes = node.bytes();
        int end = node.start() + length;
        try {
            int count = bytes.getChar(end - Run.COUNT);
            byte[] near = walk.descending() ? walk.high() : walk.low();
            int index = near == null ? -count - 1 : search(bytes, node.start(), end, length < node.length(), near);
            int below = index >= 0 ? index : -index - 1;
            int from = Math.max(0, walk.descending() ? below - 2 : index >= 0 ? index : below - 1);
            return slice(bytes, node.start(), end, from, Math.min(count, from + 2));
        } catch (IndexOutOfBoundsException | NegativeArraySizeException overwritten) {
            return null;
        }
    }

    /** As {@link Segment#addCursors}, over slices. Returns false if the bytes made no sense. */
    static boolean addCursors(Item segment, int length, Bounds bounds, List<Run.Cursor> cursors) {
        ByteBuffer bytes = segment.bytes();
        int origin = segment.start();
        boolean hinted = length < segment.length();
        byte[] high = bounds.high();
        try {
            for (int end = origin + length; end > origin; ) {
                int count = bytes.getChar(end - Run.COUNT);
                int from = ceiling(bytes, origin, end, hinted, bounds.low());
                int to = high == null ? count : from;
                // A short range ends within a step or two.
                while (high != null && to < count && isBelow(bytes, origin, end, to, high)) {
                    to = to == from + 2 ? Math.max(to + 1, ceiling(bytes, origin, end, hinted, high)) : to + 1;
                }
                if (from < to) {
                    cursors.add(slice(bytes, origin, end, from, to).cursor(0, to - from, bounds.descending()));
                }
                end = Math.min(end - Run.TRAILER, origin + bytes.getChar(end - Run.PREVIOUS_END));
            }
            return true;
        } catch (IndexOutOfBoundsException | NegativeArraySizeException overwritten) {
            return false;
        }
    }

    private static Run slice(ByteBuffer bytes, int origin, int end, int from, int to) {
        int count = bytes.getChar(end - Run.COUNT);
        int prefix = bytes.getChar(end - Run.PREFIX_LENGTH);
        int start = origin + bytes.getChar(end - Run.START);
        int offsets = end - Run.TRAILER - Run.OFFSET * count;
        int first = bytes.getChar(offsets + Run.OFFSET * from);
        int entries = (to < count ? bytes.getChar(offsets + Run.OFFSET * to) : offsets - start) - first;
        byte[] slice = new byte[prefix + entries + Run.OFFSET * (to - from) + Run.TRAILER];
        bytes.get(start, slice, 0, prefix);
        bytes.get(start + first, slice, prefix, entries);
        bytes.get(offsets + Run.OFFSET * from, slice, prefix + entries, Run.OFFSET * (to - from));
        return new Run(slice, prefix, to - from, first);
    }

    private static boolean isBelow(ByteBuffer bytes, int origin, int end, int index, byte[] key) {
        int prefix = bytes.getChar(end - Run.PREFIX_LENGTH);
        int order = Keys.compare(
                bytes, origin + bytes.getChar(end - Run.START), prefix, key, 0, Math.min(prefix, key.length));
        if (order != 0) {
            return order < 0;
        }
        int at = entryAt(bytes, origin, end, index);
        int varint = bytes.getInt(at);
        return Keys.compare(
                        bytes,
                        at + Run.varintBytes(varint),
                        Run.suffixLengthOf(varint),
                        key,
                        prefix,
                        key.length - prefix)
                < 0;
    }

    private static int ceiling(ByteBuffer bytes, int origin, int end, boolean hinted, byte[] key) {
        int index = search(bytes, origin, end, hinted, key);
        return index >= 0 ? index : -index - 1;
    }

    /** As {@link Run#search}. Any {@link Hints} follow the run. */
    private static int search(ByteBuffer bytes, int origin, int end, boolean hinted, byte[] key) {
        int count = bytes.getChar(end - Run.COUNT);
        int prefix = bytes.getChar(end - Run.PREFIX_LENGTH);
        int start = origin + bytes.getChar(end - Run.START);
        int offsets = end - Run.TRAILER - Run.OFFSET * count;
        int order = Keys.compare(bytes, start, prefix, key, 0, Math.min(prefix, key.length));
        if (order != 0) {
            return order > 0 ? -1 : -count - 1;
        }
        long wanted = Keys.head(key, prefix, key.length - prefix);
        int low = 0;
        int high = count - 1;
        if (hinted) {
            int below = Hints.below(bytes, end, wanted);
            low = Hints.low(below, count);
            high = Hints.high(bytes, end, wanted, below, count);
        }
        while (low <= high) {
            int middle = (low + high) >>> 1;
            int at = start + bytes.getChar(offsets + Run.OFFSET * middle);
            int varint = bytes.getInt(at);
            int suffixAt = at + Run.varintBytes(varint);
            int suffix = Run.suffixLengthOf(varint);
            // The trailer makes it safe to read past the suffix.
            long head = Keys.head(bytes.getLong(suffixAt), suffix);
            order = head != wanted
                    ? Long.compare(head, wanted)
                    : Keys.compare(bytes, suffixAt, suffix, key, prefix, key.length - prefix);
            if (order == 0) {
                return middle;
            } else if (order < 0) {
                low = middle + 1;
            } else {
                high = middle - 1;
            }
        }
        return -low - 1;
    }

    private static byte[] valueAt(ByteBuffer bytes, int origin, int end, int index, @Nullable Entry shown) {
        int count = bytes.getChar(end - Run.COUNT);
        int at = entryAt(bytes, origin, end, index);
        int from = valueStart(bytes, at);
        int to = index + 1 < count ? entryAt(bytes, origin, end, index + 1) : end - Run.TRAILER - Run.OFFSET * count;
        byte[] value = new byte[to - from];
        bytes.get(from, value);
        if (shown != null) {
            shown.viewValue(Run.kindOf(bytes.get(at)), value, 0, value.length);
        }
        return value;
    }

    private static int entryAt(ByteBuffer bytes, int origin, int end, int index) {
        int offsets = end - Run.TRAILER - Run.OFFSET * bytes.getChar(end - Run.COUNT);
        return origin + bytes.getChar(end - Run.START) + bytes.getChar(offsets + Run.OFFSET * index);
    }

    private static int valueStart(ByteBuffer bytes, int entryAt) {
        int varint = bytes.getInt(entryAt);
        return entryAt + Run.varintBytes(varint) + Run.suffixLengthOf(varint);
    }
}
