package io.piotree.baselines.flash;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The updates that wait above one subtree of an LA-tree: unsorted, on flash, and cached like nodes. */
final class SubtreeBuffer {
    private final Images images;
    private final Layout layout;
    private final int perSegment;

    /** Ids, oldest first. */
    private final List<Integer> segments = new ArrayList<>();

    private int size;

    /** The segments that lookups have scanned since it was last emptied. */
    private long scanned;

    SubtreeBuffer(Images images, Layout layout) {
        this.images = images;
        this.layout = layout;
        perSegment = BufferSegment.capacity(layout);
    }

    int size() {
        return size;
    }

    int segments() {
        return segments.size();
    }

    long scanned() {
        return scanned;
    }

    void append(BufferSegment.Update update) {
        if (size % perSegment == 0) {
            segments.add(images.add(BufferSegment.empty(layout)));
        }
        segment(segments.size() - 1).add(update);
        size++;
    }

    /** As {@link BufferSegment#collect}. A lookup of one key stops at the segment that has it. */
    void collect(int low, int high, Map<Integer, BufferSegment.Update> into) {
        for (int i = segments.size() - 1; i >= 0 && !(low == high && into.containsKey(low)); i--) {
            segment(i).collect(low, high, into);
            scanned++;
        }
    }

    /** Empties it, and returns the newest update of each key, in key order. */
    Collection<BufferSegment.Update> drain() {
        Map<Integer, BufferSegment.Update> updates = new TreeMap<>();
        for (int i = segments.size() - 1; i >= 0; i--) {
            segment(i).collect(Integer.MIN_VALUE, Integer.MAX_VALUE, updates);
            images.free(segments.remove(i));
        }
        size = 0;
        scanned = 0;
        return updates.values();
    }

    private BufferSegment segment(int index) {
        return (BufferSegment) images.get(segments.get(index));
    }
}
