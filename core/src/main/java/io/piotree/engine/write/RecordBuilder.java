package io.piotree.engine.write;

import io.piotree.engine.commit.KeyRanges;
import io.piotree.entry.Bounds;
import io.piotree.recovery.FlushRange;
import io.piotree.recovery.LogicalRedo;
import io.piotree.recovery.Operation;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/** Puts a batch into the order of a record, whose ranges are deleted first. One user at a time. */
public final class RecordBuilder {
    /** {@code after} is how many operations came before it. */
    private record Deleted(FlushRange range, int after) {}

    private final List<Operation> operations = new ArrayList<>();
    private final List<Deleted> ranges = new ArrayList<>();

    public void add(Operation operation) {
        operations.add(operation);
    }

    public void deleteRange(int tree, Bounds bounds) {
        FlushRange range = RangeDeletes.toLog(tree, bounds);
        if (range != null) {
            ranges.add(new Deleted(range, operations.size()));
        }
    }

    /** Without the operations that a later range deletes. */
    public LogicalRedo build() {
        if (ranges.isEmpty()) {
            return LogicalRedo.of(operations);
        }
        KeyRanges later = new KeyRanges();
        Deque<Operation> kept = new ArrayDeque<>();
        int next = operations.size();
        for (int i = ranges.size() - 1; i >= -1; i--) {
            for (int first = i < 0 ? 0 : ranges.get(i).after(); next > first; ) {
                Operation operation = operations.get(--next);
                if (!later.holds(operation.tree(), operation.key())) {
                    kept.addFirst(operation);
                }
            }
            if (i >= 0) {
                later.add(ranges.get(i).range().tree(), Bounds.of(ranges.get(i).range()));
            }
        }
        return LogicalRedo.of(later.ranges(), List.copyOf(kept));
    }
}
