package io.piotree.engine.follow;

import io.piotree.engine.commit.NextVersion;
import io.piotree.engine.flush.StoreParts;
import io.piotree.engine.memory.RecordCache;
import io.piotree.engine.version.CheckpointState;
import io.piotree.engine.version.Epoch;
import io.piotree.engine.version.FlushEnd;
import io.piotree.recovery.Decoder;
import io.piotree.recovery.FlushStart;
import io.piotree.recovery.LogicalRedo;
import io.piotree.recovery.Mirror;
import io.piotree.recovery.UndoImage;
import java.io.IOException;
import java.util.List;
import java.util.function.IntFunction;

/** Applies what the writer's journal says to a follower's next version and its map of space. It needs both locks. */
final class StoreMirror implements Mirror {
    private final StoreParts store;
    private final HeldRoots held;
    private final NextVersion next;
    private boolean hasNewRoots;

    StoreMirror(StoreParts store, HeldRoots held) {
        this.store = store;
        this.held = held;
        this.next = store.commits().mirror();
    }

    @Override
    public void checkpoint(Decoder state, byte[] bitmap, IntFunction<List<FlushStart>> flushed, long lsn)
            throws IOException {
        CheckpointState.Saved saved = CheckpointState.Saved.decodeFor(state, store.data());
        hasNewRoots = true;
        // Flushes that it has missed may have freed values that no map ever had.
        held.freed(next.checkpoint(saved.catalogue(), flushed, lsn));
        held.freedWithin(store.space().mirror(saved.bitmapOr(bitmap)));
    }

    @Override
    public void flush(List<FlushStart> starts, Decoder effects) throws IOException {
        FlushEnd flush = FlushEnd.decode(effects, next.catalogue(), store.data());
        hasNewRoots = true;
        next.flush(starts, flush.edit());
        store.space().mirror(flush.change());
        held.freed(flush.change().freed());
    }

    @Override
    public void atRisk(List<UndoImage> images) {
        store.data().setAtRisk(images);
    }

    @Override
    public boolean hasHeld(long bookmark) throws IOException {
        return !hasNewRoots || held.hasHeld(bookmark);
    }

    @Override
    public void redo(long lsn, long end, LogicalRedo record, Decoder source) throws IOException {
        next.catalogue().checkTreesOf(record, source);
        next.redo(record, lsn, end);
    }

    @Override
    public void flushMark(long lsn) {
        next.beginFlush(lsn);
    }

    boolean mustStartAfresh() {
        return next.takeSplitFold();
    }

    void publish() throws IOException {
        RecordCache records = store.caches().records();
        if (hasNewRoots) {
            records.clear();
            held.guard(next.epoch());
        }
        Epoch epoch = next.publish().epoch();
        records.serve(epoch);
        hasNewRoots = false;
        held.shown(epoch);
    }
}
