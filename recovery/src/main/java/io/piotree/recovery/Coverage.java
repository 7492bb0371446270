package io.piotree.recovery;

import static java.util.Objects.requireNonNull;

import io.piotree.io.DamagedFileException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * What the finished flushes took: for each key, the LSN before which its operations are in the leaves.
 *
 * <p>The paper skips every operation in a flushed range. That loses those logged after the flush began, so the LSN is
 * tested too.
 */
final class Coverage {
    private static final byte[] LEAST_KEY = {};

    /** For each tree, a step function: an LSN holds from its key to the next. The least key is always present. */
    private final Map<Integer, NavigableMap<byte[], Long>> trees = new TreeMap<>();

    boolean covers(Operation operation, long lsn) {
        NavigableMap<byte[], Long> steps = trees.get(operation.tree());
        return steps != null && lsn < at(steps, operation.key());
    }

    /** What is left of the record at this LSN, without all that has reached the leaves. */
    LogicalRedo uncovered(LogicalRedo record, long lsn) {
        List<Operation> operations = new ArrayList<>(1);
        for (Operation operation : record.operations()) {
            if (!covers(operation, lsn)) {
                operations.add(operation);
            }
        }
        List<FlushRange> ranges = new ArrayList<>();
        for (FlushRange range : record.ranges()) {
            addUncovered(range, lsn, ranges);
        }
        return new LogicalRedo(operations, ranges, record.time());
    }

    private void addUncovered(FlushRange range, long lsn, List<FlushRange> into) {
        NavigableMap<byte[], Long> steps = trees.get(range.tree());
        if (steps == null) {
            into.add(range);
            return;
        }
        byte[] low = lsn < at(steps, range.low()) ? null : range.low();
        for (Map.Entry<byte[], Long> step : steps.tailMap(range.low(), false).entrySet()) {
            if (!range.contains(range.tree(), step.getKey())) {
                break;
            }
            if (low != null && lsn < step.getValue()) {
                into.add(new FlushRange(range.tree(), low, step.getKey()));
                low = null;
            } else if (low == null && lsn >= step.getValue()) {
                low = step.getKey();
            }
        }
        if (low != null) {
            into.add(new FlushRange(range.tree(), low, range.high()));
        }
    }

    void add(FlushStart flush) {
        for (FlushRange range : flush.ranges()) {
            NavigableMap<byte[], Long> steps = stepsOf(range.tree());
            byte[] high = range.high();
            steps.put(range.low(), at(steps, range.low()));
            if (high != null) {
                steps.put(high, at(steps, high));
            }
            // A flush during redo can have a lower LSN than one before the crash.
            (high == null ? steps.tailMap(range.low()) : steps.subMap(range.low(), high))
                    .replaceAll((key, lsn) -> Math.max(lsn, flush.lsn()));
        }
    }

    /** Drops what concerns only operations before this LSN, and the steps that change nothing. */
    void forgetBefore(long oldest) {
        for (NavigableMap<byte[], Long> steps : trees.values()) {
            steps.replaceAll((key, lsn) -> lsn <= oldest ? 0 : lsn);
            long previous = -1;
            for (Iterator<Long> lsns = steps.values().iterator(); lsns.hasNext(); ) {
                long lsn = lsns.next();
                if (lsn == previous) {
                    lsns.remove();
                }
                previous = lsn;
            }
        }
        trees.values().removeIf(steps -> steps.size() == 1 && at(steps, LEAST_KEY) == 0);
    }

    /** As the flushes of one tree that would have covered as much, with all that was logged before {@code oldest}. */
    List<FlushStart> asFlushesOf(int tree, long oldest) {
        List<FlushStart> flushes = new ArrayList<>(List.of(new FlushStart(oldest, List.of(FlushRange.all(tree)))));
        NavigableMap<byte[], Long> steps = trees.get(tree);
        if (steps != null) {
            steps.forEach((key, lsn) ->
                    flushes.add(new FlushStart(lsn, List.of(new FlushRange(tree, key, steps.higherKey(key))))));
        }
        return flushes;
    }

    /** The log must reach this far, since a flush syncs what it takes. */
    long highestLsn() {
        return trees.values().stream().flatMap(steps -> steps.values().stream()).reduce(0L, Math::max);
    }

    Coverage copy() {
        Coverage copy = new Coverage();
        trees.forEach((tree, steps) -> copy.stepsOf(tree).putAll(steps));
        return copy;
    }

    void encode(Encoder out) {
        out.number(trees.size());
        for (Map.Entry<Integer, NavigableMap<byte[], Long>> tree : trees.entrySet()) {
            out.number(tree.getKey()).number(tree.getValue().size());
            tree.getValue().forEach((key, lsn) -> out.bytes(key).number(lsn));
        }
    }

    static Coverage decode(Decoder in) throws DamagedFileException {
        Coverage coverage = new Coverage();
        for (int treesLeft = in.count(); treesLeft > 0; treesLeft--) {
            NavigableMap<byte[], Long> steps = coverage.stepsOf(in.number(Integer.MAX_VALUE));
            for (int left = in.count(); left > 0; left--) {
                steps.put(in.bytes(), in.number());
            }
        }
        return coverage;
    }

    private NavigableMap<byte[], Long> stepsOf(int tree) {
        return trees.computeIfAbsent(tree, absent -> {
            NavigableMap<byte[], Long> steps = new TreeMap<>(Arrays::compareUnsigned);
            steps.put(LEAST_KEY, 0L);
            return steps;
        });
    }

    private static long at(NavigableMap<byte[], Long> steps, byte[] key) {
        return requireNonNull(steps.floorEntry(key)).getValue();
    }
}
