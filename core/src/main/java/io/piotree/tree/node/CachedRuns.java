package io.piotree.tree.node;

import io.piotree.cache.Item;
import io.piotree.entry.Entry;
import io.piotree.entry.Keys;
import io.piotree.tree.node.NodeCache.Answer;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Searches a segment's {@link Run}s where they lie in the cache, and copies out one value. The bytes may be overwritten
 * meanwhile, so on any bytes at all it ends and throws nothing. The caller finds out whether to believe it.
 */
final class CachedRuns {
    private CachedRuns() {}

    /** The value of the last key at or below this one, as {@link Run#floor} has it, in a segment of one run. */
    static byte @Nullable [] floorValue(Item segment, SegmentRef ref, byte[] key) {
        try {
            int end = segment.start() + ref.length();
            int index = search(segment.bytes(), segment.start(), end, Hints.bytesFor(ref) > 0, key);
            return valueAt(segment.bytes(), segment.start(), end, index >= 0 ? index : Math.max(0, -index - 2), null);
        } catch (IndexOutOfBoundsException | NegativeArraySizeException overwritten) {
            return null;
        }
    }

    /** As {@link Segment#find}. */
    static Answer find(Item segment, SegmentRef ref, byte[] key, Entry found) {
        ByteBuffer bytes = segment.bytes();
        int origin = segment.start();
        try {
            for (int end = origin + ref.length(); end > origin; ) {
                int index = search(bytes, origin, end, Hints.bytesFor(ref) > 0, key);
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
            int varint = bytes.getChar(at);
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
        int start = origin + bytes.getChar(end - Run.START);
        int offsets = end - Run.TRAILER - Run.OFFSET * count;
        int at = start + bytes.getChar(offsets + Run.OFFSET * index);
        int varint = bytes.getChar(at);
        int from = at + Run.varintBytes(varint) + Run.suffixLengthOf(varint);
        int to = index + 1 < count ? start + bytes.getChar(offsets + Run.OFFSET * (index + 1)) : offsets;
        byte[] value = new byte[to - from];
        bytes.get(from, value);
        if (shown != null) {
            shown.viewValue(Run.kindOf(varint), value, 0, value.length);
        }
        return value;
    }
}
