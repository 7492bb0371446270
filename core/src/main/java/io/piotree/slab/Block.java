package io.piotree.slab;

import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Bytes in a slab, or on the disk. One thread changes them and may move them at any time, so a reader takes a
 * {@linkplain #stamp stamp}, reads, and believes what it read only if the stamp is {@linkplain #isStill still} the
 * same. Until then it may have read anything, and must be ready for an {@link IndexOutOfBoundsException}.
 */
public abstract class Block {
    /** Odd during a change. */
    private volatile int stamp;

    // All written during a change. With neither bytes nor a copy, it has been freed.
    private @Nullable ByteBuffer bytes;
    private int offset;
    private int capacity;
    private @Nullable SwappedBlock copy;

    /** Its index among the blocks of its size. */
    int slot;

    /** Waits out a change that is under way, which never does I/O or takes a lock. */
    @SuppressWarnings("ThreadPriorityCheck") // The thread that is changing it may be waiting for this core.
    public final int stamp() {
        int seen;
        while (((seen = stamp) & 1) != 0) {
            Thread.yield();
        }
        return seen;
    }

    public final boolean isStill(int seen) {
        VarHandle.acquireFence();
        return stamp == seen;
    }

    /** The slab that it lies in, if it is in memory. */
    public final @Nullable ByteBuffer bytes() {
        return bytes;
    }

    public final int offset() {
        return offset;
    }

    public final int capacity() {
        return capacity;
    }

    /** Where it lies, if it has been swapped out. */
    public final @Nullable SwappedBlock copy() {
        return copy;
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // One thread changes it.
    protected final void beginChange() {
        stamp++;
        VarHandle.storeStoreFence();
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // One thread changes it.
    protected final void endChange() {
        stamp++;
    }

    /** To be called before its old place is used again. */
    final void moveTo(@Nullable ByteBuffer slab, int at, int length, @Nullable SwappedBlock onDisk) {
        beginChange();
        bytes = slab;
        offset = at;
        capacity = length;
        copy = onDisk;
        endChange();
        VarHandle.storeStoreFence();
    }
}
