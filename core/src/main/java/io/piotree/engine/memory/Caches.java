package io.piotree.engine.memory;

import io.piotree.engine.version.Epoch;
import io.piotree.entry.Entry;
import io.piotree.storage.SpaceMap;
import io.piotree.tree.node.NodeCache;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;

/** One store's view of its budget's caches, and the account of what it keeps from them. Safe across threads. */
public final class Caches {
    private final Budget budget;
    private final SpaceMap space;
    private final NodeCache nodes;
    private final RecordCache records;

    private final AtomicLong reserved = new AtomicLong();
    private final LongAdder cursorBytes = new LongAdder();

    // Written under the store's write lock.
    private volatile long queueBytes;

    private volatile long mapBytes;
    private volatile boolean closed;

    Caches(Budget budget, NodeCache nodes, RecordCache records, SpaceMap space) {
        this.budget = budget;
        this.space = space;
        this.nodes = nodes;
        this.records = records;
    }

    public NodeCache nodes() {
        return nodes;
    }

    public RecordCache records() {
        return records;
    }

    /** Its part of the budget's cache. */
    public long bytes() {
        return nodes.bytes();
    }

    public long reservedBytes() {
        return reserved.get() + cursorBytes.sum();
    }

    LongAdder cursorBytes() {
        return cursorBytes;
    }

    long queueBytes() {
        return queueBytes;
    }

    /** The part of the budget that it keeps from the cache. */
    long fixedBytes() {
        return queueBytes + reservedBytes() + mapBytes;
    }

    /** What the space map took at the last write. */
    public long mapBytes() {
        return mapBytes;
    }

    void reserve(long more) {
        reserved.addAndGet(more);
        budget.claims().reserve(more);
    }

    /** It also accounts for the space map, whose size follows the file's. */
    void setQueueBytes(long bytes) {
        long map = closed ? 0 : space.memoryBytes();
        budget.claims().fix(bytes - queueBytes + map - mapBytes);
        queueBytes = bytes;
        mapBytes = map;
    }

    /** Offers what a reader has found in the leaves to the cache of records. */
    public void admit(Epoch reader, int tree, byte[] key, Entry found) {
        boolean hasRoom = budget.hasRoomForRecords();
        if (hasRoom || budget.isFarTooSmall()) {
            records.admit(reader, tree, key, found, hasRoom);
        }
    }

    /** For a store that has been closed. A reader that is still under way may yet add a segment, which does no harm. */
    void close() {
        closed = true;
        setQueueBytes(0);
        records.stopServing();
        nodes.forgetAll();
    }
}
