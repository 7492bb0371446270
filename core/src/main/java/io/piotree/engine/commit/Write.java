package io.piotree.engine.commit;

import io.piotree.engine.config.Settings;
import io.piotree.entry.Bounds;
import io.piotree.entry.Tag;
import io.piotree.opq.QueuedRanges;
import io.piotree.recovery.Encoder;
import io.piotree.recovery.FlushRange;
import io.piotree.recovery.Journal;
import io.piotree.recovery.LogicalRedo;
import io.piotree.recovery.Operation;
import io.piotree.recovery.Operation.Kind;
import io.piotree.storage.Allocation;
import org.jspecify.annotations.Nullable;

/** A record on its way into the log, and from there into a version. */
public final class Write {
    // Both replaced under the write lock, if its operands need a time.
    public LogicalRedo record;
    Encoder body;

    /** As it was asked for. Each try at logging it takes the time anew. */
    final LogicalRedo untimed;

    /** Whether anything in it expires, or is a merge. */
    final boolean isTagged;

    /** About what it adds to the OPQ. */
    public final long bytes;

    public final boolean onlyDeletes;

    /** What must not have changed, if the write depends on anything. */
    final @Nullable ReadSet reads;

    /** Its outside values, if it has any. */
    final @Nullable Values values;

    // All written under the write lock.
    public long lsn;
    /** Its ranges come first, in a part of their own. */
    long operationsLsn;

    long end;
    volatile boolean entered;

    /** The space of values that were written in this {@linkplain Health#generation generation} of the store. */
    public record Values(Allocation space, int generation) {}

    public Write(LogicalRedo record, @Nullable Values values, @Nullable ReadSet reads) {
        long total = 0;
        boolean deletes = true;
        boolean tagged = false;
        for (Operation operation : record.operations()) {
            total += (long) Settings.batchBytes(operation.key().length, 0) + operation.value().length;
            deletes &= operation.kind() == Kind.DELETE;
            tagged |= Tag.lengthOn(operation.kind().code(), operation.value().length) > 0;
        }
        for (FlushRange range : record.ranges()) {
            total += QueuedRanges.bytesOf(Bounds.of(range));
        }
        this.record = record;
        this.untimed = record;
        this.body = record.encode();
        this.bytes = total;
        this.onlyDeletes = deletes;
        this.isTagged = tagged;
        this.values = values;
        this.reads = reads;
    }

    @SuppressWarnings("ReferenceEquality") // One that needs no time is the same object.
    void become(LogicalRedo timed) {
        if (timed != record) {
            record = timed;
            body = timed.encode();
        }
    }

    /** Its record has been appended. */
    void liesAt(long start, Journal journal) {
        lsn = start;
        operationsLsn = record.ranges().isEmpty() ? start : journal.afterFirstPart(start, body);
        end = journal.endOf(start, body);
    }

    void keepValues() {
        if (values != null) {
            values.space().keep();
        }
    }
}
