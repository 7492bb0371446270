package io.piotree.engine.admin;

import io.piotree.engine.flush.FlushScheduler;
import io.piotree.engine.flush.RepackPass;
import io.piotree.engine.flush.StoreParts;
import io.piotree.storage.Counter;
import io.piotree.storage.Extent;
import java.io.IOException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * Packs the trees at the start of the data file, and gives the rest back. One pass rewrites every leaf into the first
 * holes, and another moves what is then still at the end. So it needs only the room of one step.
 */
public final class Compaction {
    /** How long readers may hold the old copies of what has been moved. The caller may be one, so not for ever. */
    private static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(5);

    private static final long POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(5);

    private final StoreParts store;
    private final FlushScheduler flusher;
    private long mostRetired;

    public Compaction(StoreParts store, FlushScheduler flusher) {
        this.store = store;
        this.flusher = flusher;
    }

    /** Returns false if it has given way to a reader. */
    public boolean run() throws IOException {
        flusher.checkpointIntoLeaves();
        flusher.reclaimAll();
        mostRetired = retiredBytes()
                + Math.min(4 * store.settings().stepBytes(), store.space().heldBytes() / 8);
        boolean whole = pass(true);
        if (whole) {
            // Only now, when that pass has taken all damage out of the trees.
            flusher.reclaimDamaged();
            whole = pass(false);
        }
        flusher.checkpoint();
        return whole;
    }

    private boolean pass(boolean all) throws IOException {
        RepackPass pass = RepackPass.packing(store, all, Counter.COMPACTION_STEPS);
        while (!pass.isDone()) {
            flusher.exclusively(() -> flusher.orFail(pass::step));
            if (!readersLetGo()) {
                return false;
            }
        }
        return true;
    }

    /** While a reader holds what has been moved, moving more only makes the file longer. */
    private boolean readersLetGo() {
        long deadline = System.nanoTime() + (store.settings().background() == null ? 0 : PATIENCE_NANOS);
        while (retiredBytes() > mostRetired) {
            if (System.nanoTime() - deadline >= 0 || Thread.currentThread().isInterrupted()) {
                return false;
            }
            LockSupport.parkNanos(POLL_NANOS);
        }
        return true;
    }

    private long retiredBytes() {
        flusher.lock();
        try {
            store.retired().reclaim();
            return store.retired().extents().stream().mapToLong(Extent::blocks).sum()
                    * store.data().blockSize();
        } finally {
            flusher.unlock();
        }
    }
}
