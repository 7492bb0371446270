package io.piotree.engine.staging;

import io.piotree.engine.config.Settings;
import io.piotree.engine.flush.StoreParts;
import io.piotree.entry.Bounds;
import io.piotree.entry.Operands;
import io.piotree.entry.Tag;
import io.piotree.opq.QueuedRanges;
import io.piotree.recovery.FlushRange;
import io.piotree.recovery.LogicalRedo;
import io.piotree.recovery.Operation;
import io.piotree.recovery.Operation.Kind;
import io.piotree.storage.Counter;
import io.piotree.storage.Counters;

/** What some writes add up to, and whether the log can take them. One user at a time. */
public final class WriteCounts {
    /** Each range that is queued copies the list of them. */
    private static final int MOST_LOGGED_RANGES = 256;

    private long puts;
    private long merges;
    private long deletes;
    private long ranges;
    private long loggedBytes;
    private long wholeBytes;
    private boolean hasLongOperand;

    public static WriteCounts of(LogicalRedo record) {
        WriteCounts counts = new WriteCounts();
        for (Operation operation : record.operations()) {
            counts.add(operation);
        }
        for (FlushRange range : record.ranges()) {
            counts.add(range);
        }
        return counts;
    }

    void add(Operation operation) {
        int length = operation.value().length;
        if (operation.kind() == Kind.DELETE) {
            deletes++;
        } else if (Tag.isOperands(operation)) {
            merges++;
            hasLongOperand |= length > Operation.MAX_LOGGED_VALUE - Operands.TIME_BYTES;
        } else {
            puts++;
        }
        loggedBytes += Settings.batchBytes(operation);
        wholeBytes += (long) Settings.batchBytes(operation.key().length, 0) + length;
    }

    void add(FlushRange range) {
        ranges++;
        loggedBytes += QueuedRanges.bytesOf(Bounds.of(range));
        wholeBytes += QueuedRanges.bytesOf(Bounds.of(range));
    }

    public boolean isEmpty() {
        return puts + merges + deletes + ranges == 0;
    }

    boolean hasRanges() {
        return ranges > 0;
    }

    /** With their long values. */
    public long wholeBytes() {
        return wholeBytes;
    }

    /**
     * Whether they can be one record of the log. Their long values count if they would all have to be in memory: to be
     * read back from a spill, or to be archived for the change feed.
     */
    public boolean fitTheLogOf(StoreParts store, boolean spilled) {
        if (hasLongOperand || ranges > MOST_LOGGED_RANGES) {
            return false;
        } else if (wholeBytes <= Settings.MIN_BATCH_LIMIT) {
            return true;
        }
        boolean whole = spilled
                || (puts > 1 && store.commits().current().catalogue().feed().isOn());
        return (whole ? wholeBytes : loggedBytes) <= store.largestWrite();
    }

    /** They have been applied. */
    public void addTo(Counters counters) {
        addTo(counters, Counter.PUTS, puts);
        addTo(counters, Counter.MERGES, merges);
        addTo(counters, Counter.DELETES, deletes);
        addTo(counters, Counter.RANGE_DELETES, ranges);
    }

    private static void addTo(Counters counters, Counter counter, long count) {
        if (count > 0) {
            counters.add(counter, count);
        }
    }
}
