package io.piotree.baselines.pool;

import io.piotree.baselines.page.Cell;
import io.piotree.baselines.page.Page;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.LongSupplier;
import java.util.stream.Stream;

/**
 * The paper's buffer manager: LRU and write-back, with one synchronous request at a time for each thread. It is safe
 * across threads if its store is, and is then cut into partitions so that they seldom meet.
 */
public final class BufferPool {
    /** A frame, its latch and its place in the table. */
    public static final int FRAME_OVERHEAD = 192;

    private final NodeStore store;
    private final int pageSize;
    private final LruPartition[] partitions;

    /** Takes as many bytes as {@code memory} allows at the time of each miss. */
    public BufferPool(NodeStore store, int pageSize, int partitions, LongSupplier memory) {
        this.store = store;
        this.pageSize = pageSize;
        this.partitions = new LruPartition[partitions];
        long bytesPerRow = (long) partitions * (pageSize + FRAME_OVERHEAD);
        Arrays.setAll(this.partitions, unused -> new LruPartition(store, () -> memory.getAsLong() / bytesPerRow));
    }

    /** Does any I/O before it waits for the latch. */
    public Frame acquire(int id, boolean exclusive) {
        return partition(id).pin(id, null).latched(exclusive);
    }

    /** A new, empty leaf, latched exclusively. */
    public Frame create() {
        int id = store.allocate();
        Frame frame = partition(id).pin(id, new Page(pageSize, 0)).latched(true);
        frame.dirty = true;
        return frame;
    }

    /** Notes that the cell was put into the node or, if it is a filter, that its key was removed. */
    public void changed(Frame frame, Cell change) {
        frame.dirty = frame.dirty || !store.record(frame.id, change);
    }

    /** Gives up a node that nothing points to. The caller still closes its frame. */
    public void free(Frame frame) {
        frame.dirty = false;
        discard(frame.id);
        store.free(frame.id);
    }

    public void discard(int id) {
        partition(id).discard(id);
    }

    public long bytes() {
        return Stream.of(partitions).mapToLong(LruPartition::size).sum() * (pageSize + FRAME_OVERHEAD);
    }

    public void trim() {
        for (LruPartition partition : partitions) {
            partition.trim();
        }
    }

    /** Writes back each dirty node. */
    public synchronized void flush() {
        for (LruPartition partition : partitions) {
            List<Frame> frames = partition.pinAll();
            try {
                frames.sort(Comparator.comparingInt(frame -> frame.id));
                frames.forEach(this::writeBack);
            } finally {
                frames.forEach(partition::unpin);
            }
        }
    }

    private void writeBack(Frame frame) {
        frame.latched(true);
        try {
            if (frame.dirty) {
                store.write(frame.id, frame.page);
                frame.dirty = false;
            }
        } finally {
            frame.unlatch();
        }
    }

    private LruPartition partition(int id) {
        return partitions[id % partitions.length];
    }
}
