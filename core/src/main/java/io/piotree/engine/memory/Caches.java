package io.piotree.engine.memory;

import io.piotree.engine.version.Epoch;
import io.piotree.entry.Entry;
import io.piotree.storage.SpaceMap;
import io.piotree.tree.node.NodeCache;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Divides what the OPQ, transactions and the space map leave of a store's allowance. Internal nodes come first. Records
 * may take two thirds of the rest, but only once the data is far larger than memory: until then they would just repeat
 * cached segments.
 */
public final class Caches {
    private final NodeCache nodes = new NodeCache();
    private final RecordCache records;
    private final SpaceMap space;

    private final ReentrantLock lock = new ReentrantLock();

    // All written under lock.
    private volatile long allowance;
    private volatile long queueBytes;
    private volatile long divideFrom;
    private final AtomicLong reserved = new AtomicLong();

    Caches(long usualRecordBytes, SpaceMap space) {
        this.records = new RecordCache(usualRecordBytes);
        this.space = space;
    }

    public NodeCache nodes() {
        return nodes;
    }

    public RecordCache records() {
        return records;
    }

    public long bytes() {
        return nodes.bytes() + records.bytes();
    }

    /** The part of the allowance that no cache can have. */
    long fixedBytes() {
        return queueBytes + reservedBytes() + space.memoryBytes();
    }

    public long reservedBytes() {
        return reserved.get();
    }

    void reserve(long more) {
        divideAfter(() -> reserved.addAndGet(more));
    }

    void setAllowance(long bytes) {
        divideAfter(() -> allowance = bytes);
    }

    public void setQueueBytes(long bytes) {
        divideAfter(() -> queueBytes = bytes);
    }

    /** Offers what a reader has found in the leaves to the cache of records. */
    public void admit(Epoch reader, int tree, byte[] key, Entry found) {
        records.admit(reader, tree, key, found);
        if (records.bytes() > divideFrom && lock.tryLock()) {
            try {
                divide();
            } finally {
                lock.unlock();
            }
        }
    }

    private void divideAfter(Runnable change) {
        lock.lock();
        try {
            change.run();
            divide();
        } finally {
            lock.unlock();
        }
    }

    // The records' capacity grows a step ahead of them, so segments have the memory until it is needed.
    private void divide() {
        long all = allowance - fixedBytes();
        long most = space.heldBytes() > 2 * allowance ? Math.max(0, all - nodes.internalBytes()) * 2 / 3 : 0;
        long step = allowance / 64;
        long share = Math.min(most, records.bytes() + step);
        records.setCapacity(share);
        nodes.setCapacity(all - share);
        divideFrom = Math.max(0, share - step / 2);
    }
}
