package io.piotree.engine.memory;

import io.piotree.tree.search.ScanMemory;

/** What one cursor holds, which the cache gives up. It is counted in cells that threads do not share. */
public final class CursorMemory implements ScanMemory, AutoCloseable {
    /** About what it holds beside segments: its objects, and the order of a page of the OPQ. */
    private static final int OWN_BYTES = 2 << 10;

    private final Budget budget;
    private final Caches caches;

    // Both guarded by this object's monitor, since any thread may end the cursor.
    private long held;
    private boolean closed;

    CursorMemory(Budget budget, Caches caches) {
        this.budget = budget;
        this.caches = caches;
        add(OWN_BYTES);
    }

    @Override
    public synchronized void add(long bytes) {
        if (!closed) {
            held += bytes;
            budget.claims().addCursorBytes(bytes);
            caches.cursorBytes().add(bytes);
        }
    }

    @Override
    public boolean isShort() {
        return budget.claims().cursorBytes() > budget.bytes() / 4;
    }

    @Override
    public synchronized void close() {
        add(-held);
        closed = true;
    }
}
