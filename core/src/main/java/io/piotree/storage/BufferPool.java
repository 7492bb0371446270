package io.piotree.storage;

import static java.util.Objects.requireNonNull;

import io.piotree.io.AlignedBuffer;
import io.piotree.io.Alignment;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * A memory budget's I/O memory: one aligned buffer, leased in pieces, and a few {@link LoneBuffers}. It is there only
 * while some data file is open, and only as far as leases have lately reached. Safe across threads.
 *
 * <p>Whoever finds no room completes the oldest transfer in flight, which ends its lease. So an idle cursor's
 * read-ahead holds nobody up, and no number of threads or cursors needs more memory.
 */
public final class BufferPool {
    private final int grain;
    private final int grains;
    private final int loneCount;
    private final Runnable whenGrown;
    private final ReentrantLock lock = new ReentrantLock();
    private final Condition changed = lock.newCondition();
    // All guarded by lock.
    private final BitSet leased;
    private final Deque<Transfer> inFlight;
    /** For each thread in {@link #detach}, the grains that it still waits for. */
    private final List<BitSet> draining = new ArrayList<>();

    private int files;
    /** No lease has gone past this grain since the last {@link #giveBackUnused}. */
    private int reached;
    /** The grains from here on take no memory. */
    private volatile int resident;
    /** Closed while there are no files, so that a caller who comes too late is refused. */
    private volatile @Nullable AlignedBuffer buffer;

    private volatile LoneBuffers lone = new LoneBuffers(0);

    /** Serves files whose tear unit is at most this. */
    public BufferPool(int bytes, int tearUnit) {
        this(bytes, tearUnit, () -> {});
    }

    /** {@code whenGrown} hears, with no lock held, that it has taken back memory that it had given up. */
    public BufferPool(int bytes, int tearUnit, Runnable whenGrown) {
        this.whenGrown = whenGrown;
        this.grain = DataHeader.blockSizeFor(tearUnit);
        // They take an eighth at most, and only where that leaves room for the longest batches.
        this.loneCount = bytes < 2 << 20 ? 0 : bytes / 8 / LoneBuffers.BYTES;
        this.grains = Math.max(bytes - loneCount * LoneBuffers.BYTES, 2 * Span.MAX_LENGTH) / grain;
        // At their full size, so that no lease is lost for want of heap.
        this.leased = new BitSet(grains);
        this.inFlight = new ArrayDeque<>(grains);
        this.resident = grains;
    }

    /** How much of its memory it has given up for now. */
    public long idleBytes() {
        return (long) (grains - resident) * grain;
    }

    /** Gives up the memory that no lease has needed since the last call. */
    public void giveBackUnused() {
        lock.lock();
        try {
            if (files > 0 && reached < resident && buffer().giveBackFrom(reached * grain)) {
                resident = reached;
            }
            reached = leased.length();
        } finally {
            lock.unlock();
        }
    }

    /** Counts a file that will use the buffer. */
    void attach() {
        lock.lock();
        try {
            if (files == 0) {
                buffer = new AlignedBuffer(grains * grain);
                lone = new LoneBuffers(loneCount);
                resident = grains;
            }
            files++;
        } finally {
            lock.unlock();
        }
    }

    /** For a file that has been closed. Returns once the I/O that is under way now has ended. */
    void detach() {
        lone.drain();
        lock.lock();
        try {
            drain();
        } finally {
            if (--files == 0) {
                buffer().close();
                lone.close();
            }
            lock.unlock();
        }
    }

    AlignedBuffer buffer() {
        return requireNonNull(buffer);
    }

    LoneBuffers lone() {
        return lone;
    }

    /** Returns an offset in the buffer. The caller holds no other lease that is not in flight. */
    int lease(int bytes) {
        int needed = Alignment.up(bytes, grain) / grain;
        if (needed > grains) {
            throw new IllegalArgumentException(bytes + " bytes exceed the I/O buffer");
        }
        int first;
        boolean grows;
        lock.lock();
        try {
            while ((first = Bitmaps.firstClear(leased, 0, grains, needed)) < 0) {
                completeOrAwait();
            }
            leased.set(first, first + needed);
            reached = Math.max(reached, first + needed);
            grows = reached > resident;
            resident = grows ? reached : resident;
        } finally {
            lock.unlock();
        }
        try {
            if (grows) {
                whenGrown.run();
            }
        } catch (RuntimeException | Error e) {
            release(first * grain, bytes, null);
            throw e;
        }
        return first * grain;
    }

    void submitted(Transfer transfer) {
        lock.lock();
        try {
            inFlight.addLast(transfer);
            changed.signalAll();
        } finally {
            lock.unlock();
        }
    }

    void release(int offset, int bytes, @Nullable Transfer transfer) {
        lock.lock();
        try {
            int end = (offset + Alignment.up(bytes, grain)) / grain;
            leased.clear(offset / grain, end);
            for (BitSet awaited : draining) {
                awaited.clear(offset / grain, end);
            }
            inFlight.remove(transfer);
            changed.signalAll();
        } finally {
            lock.unlock();
        }
    }

    /** Called with the lock. Other stores may start more I/O meanwhile. */
    private void drain() {
        BitSet awaited = (BitSet) leased.clone();
        draining.add(awaited);
        while (!awaited.isEmpty()) {
            completeOrAwait();
        }
        // Any other that equals it is empty too, and as finished.
        draining.remove(awaited);
    }

    /** Called with the lock, which it lets go of meanwhile. */
    @SuppressWarnings({"WaitNotInLoop", "LockNotBeforeTry"}) // Its callers loop, and unlock.
    private void completeOrAwait() {
        Transfer oldest = inFlight.peekFirst();
        if (oldest == null) {
            changed.awaitUninterruptibly();
            return;
        }
        lock.unlock();
        try {
            oldest.complete();
        } finally {
            lock.lock();
        }
    }
}
