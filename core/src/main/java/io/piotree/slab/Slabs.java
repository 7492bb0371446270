package io.piotree.slab;

import io.piotree.io.Alignment;
import java.util.List;
import java.util.stream.Stream;

/**
 * Gives out {@link Block}s, in four sizes to each doubling. Blocks of one size fill their slabs without a gap, and can
 * be moved, so what the slabs take follows what is in use. One thread at a time.
 */
public final class Slabs implements AutoCloseable {
    public static final int LARGEST = 160 << 10;

    private static final int SMALLEST = 128;

    /** A writer waits while so much is moved and given back. */
    private static final long COMPACTION_STEP = 2 << 20;

    private final SizeClass[] classes = new SizeClass[indexOf(LARGEST) + 1];
    private long bytes;
    private long count;
    private long usedBytes;

    /** The least that has lain idle since the last compaction, which could do no better. */
    private long leastIdle;

    public Slabs() {
        for (int size = SMALLEST; size <= LARGEST; size = capacityFor(size + 1)) {
            classes[indexOf(size)] = new SizeClass(size);
        }
    }

    /** The memory that the slabs take. */
    public long bytes() {
        return bytes;
    }

    /** The part of that which no block has. */
    public long idleBytes() {
        return bytes - usedBytes;
    }

    /** How many blocks are in memory. */
    public long count() {
        return count;
    }

    /** Gives a new block room for at least so many bytes, which may hold anything. */
    public void allocate(Block block, int length) {
        place(block, length, 0, 0);
    }

    /** Moves a block to a larger place, with so many of its first bytes at the start and of its last at the end. */
    public void grow(Block block, int length, int head, int tail) {
        int capacity = block.capacity();
        int slot = block.slot;
        place(block, length, head, tail);
        vacate(capacity, slot);
    }

    /** Has readers go to this copy from now on. */
    public void swapOut(Block block, SwappedBlock copy) {
        block.moveTo(null, 0, block.capacity(), copy);
        vacate(block.capacity(), block.slot);
    }

    /** Frees its memory, or its copy on the disk. */
    public void free(Block block) {
        boolean inMemory = block.bytes() != null;
        SwappedBlock copy = block.copy();
        block.moveTo(null, 0, block.capacity(), null);
        if (inMemory) {
            vacate(block.capacity(), block.slot);
        } else if (copy != null) {
            copy.release();
        }
    }

    /**
     * Compacts a little if much has come to lie idle. Not sooner, since what one flush frees the next writes need, and
     * memory that has been given back is slow to touch again. Where most is idle, it compacts all the way.
     */
    public void compactIfWorthIt() {
        long idle = bytes - usedBytes;
        if (idle > leastIdle + usedBytes / 8) {
            compact(idle > usedBytes ? Long.MAX_VALUE : COMPACTION_STEP);
        } else if (idle < leastIdle) {
            leastIdle = idle;
        }
    }

    /** Gives back the slabs that have become needless. Any block may move. */
    public void compact() {
        compact(Long.MAX_VALUE);
    }

    private void compact(long most) {
        long left = most;
        for (SizeClass each : classes) {
            long before = each.bytes();
            each.compact(left);
            left -= before - each.bytes();
            bytes -= before - each.bytes();
        }
        if (left > 0) {
            leastIdle = bytes - usedBytes;
        }
    }

    /** Those that are in memory. */
    public List<Block> blocks() {
        return Stream.of(classes).flatMap(SizeClass::blocks).toList();
    }

    /** Frees all that is in memory, and gives that back. */
    @Override
    public void close() {
        blocks().forEach(this::free);
        compact();
    }

    private void place(Block block, int length, int head, int tail) {
        SizeClass sized = classOf(capacityFor(length));
        long before = sized.bytes();
        try {
            sized.place(block, head, tail);
            count++;
            usedBytes += block.capacity();
        } finally {
            bytes += sized.bytes() - before;
        }
    }

    private void vacate(int capacity, int slot) {
        classOf(capacity).vacate(slot);
        usedBytes -= capacity;
        count--;
    }

    private SizeClass classOf(int capacity) {
        return classes[indexOf(capacity)];
    }

    private static int capacityFor(int length) {
        return length <= SMALLEST ? SMALLEST : Alignment.up(length, Integer.highestOneBit(length) / 4);
    }

    private static int indexOf(int capacity) {
        int power = Integer.highestOneBit(capacity);
        return 4 * Integer.numberOfTrailingZeros(power / SMALLEST) + (capacity - power) / (power / 4);
    }
}
