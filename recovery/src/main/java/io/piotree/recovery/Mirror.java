package io.piotree.recovery;

import java.io.IOException;
import java.util.List;
import java.util.function.IntFunction;

/**
 * A follower's copy of a store's state, as a {@link JournalFollower} needs it. What it is told adds up to a moment of
 * the store only when {@link JournalFollower#advance} returns.
 */
public interface Mirror extends Redo.Target {
    /**
     * Takes up a checkpoint's state.
     *
     * @param flushed gives, for a tree, the flushes that take all of its operations that are no longer queued
     * @param lsn where the records go on
     */
    void checkpoint(Decoder state, byte[] bitmap, IntFunction<List<FlushStart>> flushed, long lsn) throws IOException;

    /** It reads all that the flush gave to {@link Journal#endFlush}. */
    void flush(List<FlushStart> starts, Decoder effects) throws IOException;

    /** The redo log has a {@link LogicalRedo#FLUSH_MARK} here. */
    void flushMark(long lsn);

    /** The live bytes that a flush may be overwriting, or may have torn. */
    void atRisk(List<UndoImage> images);

    /** Tries to hold the bookmark of the roots that it now has. Returns true only if it held that before the call. */
    boolean hasHeld(long bookmark) throws IOException;
}
