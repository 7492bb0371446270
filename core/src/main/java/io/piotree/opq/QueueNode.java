package io.piotree.opq;

import io.piotree.recovery.FlushRange;
import io.piotree.recovery.Operation;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** A page of the queue, or a branch of its directory. It is never empty once published. */
sealed interface QueueNode permits Page, Branch {
    /**
     * Returns itself, or its replacement; which if it split is a {@linkplain Branch#isSplit split} branch over the
     * halves.
     */
    QueueNode add(Operation operation, long lsn, QueueEditor editor);

    /** Returns null if nothing is left. */
    @Nullable
    QueueNode remove(FlushRange range, long lsn, QueueEditor editor);

    /**
     * The first key, from this one on, that a flush must take before {@link #oldestLsn} can reach this LSN; or null if
     * there is none.
     */
    byte @Nullable [] firstKeyBefore(long lsn, byte[] from) throws IOException;

    long oldestLsn();
}
