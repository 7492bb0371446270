package io.piotree.opq;

import io.piotree.recovery.FlushRange;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** A page of the queue, a chain of them, or a branch of its directory. It is never empty once published. */
sealed interface QueueNode permits Page, Chain, Branch {
    /**
     * What takes its place once the key's page has been replaced. Either may be a {@linkplain Branch#isSplit split}
     * branch over two halves.
     */
    QueueNode withPage(byte[] key, QueueNode successor);

    /** Returns null if nothing is left. */
    @Nullable
    QueueNode remove(FlushRange range, long lsn, QueueEditor editor);

    /** The same, for a range that has all of its keys. */
    @Nullable
    QueueNode removeAllBefore(FlushRange range, long lsn, QueueEditor editor);

    /**
     * The first key, from this one on, that a flush must take before {@link #oldestLsn} can reach this LSN; or null if
     * there is none.
     */
    byte @Nullable [] firstKeyBefore(long lsn, byte[] from) throws IOException;

    long oldestLsn();
}
