package io.piotree.engine.memory;

import io.piotree.storage.BufferPool;
import io.piotree.storage.DataHeader;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * A budget's I/O buffers, and as much again for one flush. The cache has whatever of them is lying idle. It gives that
 * back by evicting its oldest items, which costs little: they were the next to go. Safe across threads.
 */
final class WorkingMemory {
    private final int ioBytes;
    private final Runnable whenRaised;
    private final Map<Integer, BufferPool> pools = new ConcurrentHashMap<>();

    // All written under this object's monitor.
    private volatile BufferPool[] allPools = {};
    private volatile boolean flushing = true;
    private boolean hasStartedUpdate;
    private long requestsSeen;

    WorkingMemory(int ioBytes, Runnable whenRaised) {
        this.ioBytes = ioBytes;
        this.whenRaised = whenRaised;
    }

    synchronized BufferPool pool(int tearUnit) {
        BufferPool pool = pools.computeIfAbsent(
                DataHeader.blockSizeFor(tearUnit), grain -> new BufferPool(ioBytes, grain, whenRaised));
        allPools = pools.values().toArray(BufferPool[]::new);
        return pool;
    }

    long bytes() {
        BufferPool[] all = allPools;
        return (flushing ? 2L : 1L) * ioBytes - (all.length == 1 ? all[0].idleBytes() : 0);
    }

    void beforeUpdate() {
        synchronized (this) {
            hasStartedUpdate = true;
            flushing = true;
        }
        whenRaised.run();
    }

    /** Gives up what has not been used since the last call. It takes all the requests that flushes have made. */
    void giveBackUnused(long flushRequests) {
        synchronized (this) {
            flushing = hasStartedUpdate || (flushing && flushRequests != requestsSeen);
            hasStartedUpdate = false;
            requestsSeen = flushRequests;
        }
        pools.values().forEach(BufferPool::giveBackUnused);
    }
}
