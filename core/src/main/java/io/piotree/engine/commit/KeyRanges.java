package io.piotree.engine.commit;

import io.piotree.entry.Bounds;
import io.piotree.entry.Keys;
import io.piotree.recovery.FlushRange;
import io.piotree.recovery.LogicalRedo;
import io.piotree.recovery.Operation;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A set of keys of any trees, whether or not they have entries. One user at a time. */
public final class KeyRanges {
    /** A range's objects, and its place in the map. */
    private static final int RANGE_BYTES = 112;

    /** For each tree, ranges that do not touch, by their low ends. */
    private final Map<Integer, NavigableMap<byte[], Bounds>> trees = new TreeMap<>();

    private long bytes;

    public static KeyRanges of(List<FlushRange> ranges) {
        KeyRanges keys = new KeyRanges();
        ranges.forEach(range -> keys.add(range.tree(), Bounds.of(range)));
        return keys;
    }

    public void add(int tree, byte[] key) {
        add(tree, new Bounds(key.clone(), Keys.after(key), false));
    }

    /** Takes bounds that are not empty. */
    public void add(int tree, Bounds read) {
        NavigableMap<byte[], Bounds> ranges = trees.computeIfAbsent(tree, id -> new TreeMap<>(Arrays::compareUnsigned));
        byte[] low = read.low();
        byte[] high = read.high();
        for (Bounds met = overlapping(ranges, low, high); met != null; met = overlapping(ranges, low, high)) {
            ranges.remove(met.low());
            bytes -= bytesOf(met);
            low = Keys.isBelow(low, met.low()) ? low : met.low();
            high = high != null && Keys.isBelow(high, met.high()) ? met.high() : high;
        }
        Bounds whole = new Bounds(low, high, false);
        ranges.put(low, whole);
        bytes += bytesOf(whole);
    }

    public boolean isEmpty() {
        return trees.isEmpty();
    }

    /** The memory it takes. */
    public long bytes() {
        return bytes;
    }

    /** In order. */
    public List<FlushRange> ranges() {
        List<FlushRange> all = new ArrayList<>();
        trees.forEach((tree, ranges) -> ranges.values().forEach(range -> all.add(range.in(tree))));
        return all;
    }

    /** For each tree, from its first key to its last. */
    public List<FlushRange> spans() {
        List<FlushRange> spans = new ArrayList<>();
        trees.forEach((tree, ranges) -> spans.add(new FlushRange(
                tree, ranges.firstKey(), ranges.lastEntry().getValue().high())));
        return spans;
    }

    boolean isTouchedBy(LogicalRedo record) {
        for (Operation operation : record.operations()) {
            if (holds(operation.tree(), operation.key())) {
                return true;
            }
        }
        return record.ranges().stream().anyMatch(this::overlaps);
    }

    public boolean holds(int tree, byte[] key) {
        NavigableMap<byte[], Bounds> ranges = trees.get(tree);
        Map.Entry<byte[], Bounds> before = ranges == null ? null : ranges.floorEntry(key);
        return before != null && Keys.isBelow(key, before.getValue().high());
    }

    boolean overlaps(FlushRange range) {
        NavigableMap<byte[], Bounds> ranges = trees.get(range.tree());
        return ranges != null && overlapping(ranges, range.low(), range.high()) != null;
    }

    private static @Nullable Bounds overlapping(
            NavigableMap<byte[], Bounds> ranges, byte[] low, byte @Nullable [] high) {
        Map.Entry<byte[], Bounds> last = high == null ? ranges.lastEntry() : ranges.lowerEntry(high);
        return last != null && last.getValue().overlaps(low, high) ? last.getValue() : null;
    }

    private static int bytesOf(Bounds range) {
        byte[] high = range.high();
        return RANGE_BYTES + range.low().length + (high == null ? 0 : high.length);
    }
}
