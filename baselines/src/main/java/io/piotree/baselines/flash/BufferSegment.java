package io.piotree.baselines.flash;

import java.util.Arrays;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A node-sized piece of an LA-tree's buffer: after the header, a key, a delete flag and a value for each update. */
final class BufferSegment extends Image {
    /** An insert, or a delete if the value is null. */
    @SuppressWarnings("ArrayRecordComponent") // Updates are never compared.
    record Update(int key, byte @Nullable [] value) {}

    private static final int VALUE = Integer.BYTES + 1;

    private final int updateBytes;

    BufferSegment(Layout layout, byte[] bytes) {
        super(layout, bytes);
        updateBytes = VALUE + layout.options.valueBytes();
    }

    static BufferSegment empty(Layout layout) {
        BufferSegment segment = new BufferSegment(layout, layout.blank(BUFFER));
        segment.setCount(0);
        return segment;
    }

    static int capacity(Layout layout) {
        return (layout.nodeBytes - HEADER) / (VALUE + layout.options.valueBytes());
    }

    void add(Update update) {
        int at = HEADER + count() * updateBytes;
        byte[] value = update.value();
        view.putInt(at, update.key()).put(at + Integer.BYTES, (byte) (value == null ? 1 : 0));
        if (value != null) {
            view.put(at + VALUE, value);
        }
        setCount(count() + 1);
    }

    /** Adds the newest update of each key from {@code low} to {@code high} that the map lacks. */
    void collect(int low, int high, Map<Integer, Update> into) {
        for (int at = HEADER + (count() - 1) * updateBytes; at >= HEADER; at -= updateBytes) {
            int key = view.getInt(at);
            if (layout.compare(key, low) >= 0 && key <= high) {
                boolean deleted = bytes[at + Integer.BYTES] != 0;
                into.putIfAbsent(
                        key, new Update(key, deleted ? null : Arrays.copyOfRange(bytes, at + VALUE, at + updateBytes)));
            }
        }
    }
}
