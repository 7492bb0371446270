package io.piotree.tree.node;

import static java.util.Objects.requireNonNull;

import io.piotree.storage.Extent;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Segments by their place, evicted by CLOCK. Internal nodes come first: one goes only when no leaf's segment is left.
 *
 * <p>A hit must match the parent's length and checksum, so an entry that has gone stale is merely useless. Lookups take
 * no lock, and one that races with a change may miss. The slots are their own hash table, since in a large cache each
 * further object on the way to a segment is a miss in the processor's.
 */
public final class NodeCache {
    /** A slot, its place in the table, and its array's header. */
    private static final int SLOT_BYTES = 72;

    private final ReentrantLock lock = new ReentrantLock();

    // All written under lock.
    private volatile @Nullable Slot[] table = new Slot[64];
    private int slots;
    private final Ring leaves = new Ring();
    private final Ring internalNodes = new Ring();
    private final AtomicLong bytes = new AtomicLong();
    private final AtomicLong internalBytes = new AtomicLong();

    private volatile long capacity;
    private final AtomicLong admittedBytes = new AtomicLong();

    public void setCapacity(long newCapacity) {
        capacity = Math.max(0, newCapacity);
        if (bytes() > capacity) {
            lock.lock();
            try {
                evict();
            } finally {
                lock.unlock();
            }
        }
    }

    public long bytes() {
        return bytes.get();
    }

    public long internalBytes() {
        return internalBytes.get();
    }

    /** The bytes that have been put in since the last call, which show how much the cache is wanted. */
    public long takeAdmittedBytes() {
        return admittedBytes.get() == 0 ? 0 : admittedBytes.getAndSet(0);
    }

    /** Drops the segments of extents that are about to be reused. */
    public void forget(List<Extent> extents) {
        for (Extent extent : extents) {
            lock.lock();
            try {
                for (int index = 0; index < SegmentRef.INDEXES; index++) {
                    remove(find(keyOf(extent.block(), index)));
                }
            } finally {
                lock.unlock();
            }
        }
    }

    /** Drops those that lie anywhere in extents which have been given up. They would be kept before any leaf. */
    public void forgetInternalNodes(List<Extent> extents) {
        if (extents.isEmpty()) {
            return;
        }
        NavigableMap<Integer, Extent> byStart = new TreeMap<>();
        extents.forEach(extent -> byStart.put(extent.block(), extent));
        lock.lock();
        try {
            for (Slot slot : internalNodes.all()) {
                int block = (int) (slot.key / SegmentRef.INDEXES);
                Map.Entry<Integer, Extent> before = byStart.floorEntry(block);
                if (before != null && block < before.getValue().end()) {
                    remove(slot);
                }
            }
        } finally {
            lock.unlock();
        }
    }

    public byte @Nullable [] get(SegmentRef ref) {
        Slot slot = find(keyOf(ref.block(), ref.index()));
        if (slot == null || slot.checksum != ref.checksum() || slot.bytes.length != ref.length()) {
            return null;
        }
        if (!slot.used) {
            slot.used = true;
        }
        return slot.bytes;
    }

    public void put(SegmentRef ref, byte[] segment) {
        Slot slot = new Slot(keyOf(ref.block(), ref.index()), ref.checksum(), segment);
        lock.lock();
        try {
            remove(find(slot.key));
            if (++slots > table.length / 2) {
                growTable();
            }
            chain(slot, table);
            ringOf(slot).add(slot);
            account(slot, slot.weight());
            admittedBytes.addAndGet(slot.weight());
            evict();
        } finally {
            lock.unlock();
        }
    }

    /** Whether a segment of this length would displace nothing. */
    public boolean hasRoomFor(int length) {
        return bytes() + SLOT_BYTES + length <= capacity;
    }

    private @Nullable Slot find(long key) {
        @Nullable Slot[] buckets = table;
        Slot slot = buckets[bucketOf(key, buckets.length)];
        while (slot != null && slot.key != key) {
            slot = slot.inBucket;
        }
        return slot;
    }

    private void evict() {
        while (bytes() > capacity) {
            remove(leaves.hand != null ? leaves.victim() : internalNodes.victim());
        }
    }

    private void remove(@Nullable Slot slot) {
        if (slot == null) {
            return;
        }
        @Nullable Slot[] buckets = table;
        int bucket = bucketOf(slot.key, buckets.length);
        if (buckets[bucket] == slot) {
            buckets[bucket] = slot.inBucket;
        }
        for (Slot before = buckets[bucket]; before != null; before = before.inBucket) {
            if (before.inBucket == slot) {
                before.inBucket = slot.inBucket;
            }
        }
        slots--;
        ringOf(slot).remove(slot);
        account(slot, -slot.weight());
    }

    private void account(Slot slot, int weight) {
        bytes.addAndGet(weight);
        if (ringOf(slot) == internalNodes) {
            internalBytes.addAndGet(weight);
        }
    }

    private void growTable() {
        @Nullable Slot[] larger = new Slot[2 * table.length];
        for (Slot first : table) {
            for (Slot slot = first, next; slot != null; slot = next) {
                next = slot.inBucket;
                chain(slot, larger);
            }
        }
        table = larger;
    }

    // A bucket is in order of key, so whatever mixture of old and new links a reader sees, it has an end.
    private static void chain(Slot slot, @Nullable Slot[] buckets) {
        int bucket = bucketOf(slot.key, buckets.length);
        Slot before = null;
        Slot after = buckets[bucket];
        while (after != null && after.key < slot.key) {
            before = after;
            after = after.inBucket;
        }
        slot.inBucket = after;
        if (before == null) {
            buckets[bucket] = slot;
        } else {
            before.inBucket = slot;
        }
    }

    private Ring ringOf(Slot slot) {
        return slot.key % SegmentRef.INDEXES == SegmentRef.INTERNAL ? internalNodes : leaves;
    }

    private static long keyOf(int block, int index) {
        return (long) block * SegmentRef.INDEXES + index;
    }

    // A node's segments fall in neighbouring buckets, which a scan or a shrink then finds together.
    private static int bucketOf(long key, int buckets) {
        return (int) ((((key / SegmentRef.INDEXES) * 0x9e3779b97f4a7c15L) >>> 32) + key) & (buckets - 1);
    }

    private static final class Slot {
        final long key;
        final int checksum;
        final byte[] bytes;

        // Set without the lock: a lost update only changes what is evicted.
        boolean used;

        @Nullable
        Slot inBucket;

        Slot next = this;
        Slot previous = this;

        Slot(long key, int checksum, byte[] bytes) {
            this.key = key;
            this.checksum = checksum;
            this.bytes = bytes;
        }

        int weight() {
            return SLOT_BYTES + bytes.length;
        }
    }

    private static final class Ring {
        @Nullable
        Slot hand;

        /** Just behind the hand, where it is examined last. */
        void add(Slot slot) {
            if (hand == null) {
                hand = slot;
            } else {
                slot.next = hand;
                slot.previous = hand.previous;
                slot.previous.next = slot;
                hand.previous = slot;
            }
        }

        void remove(Slot slot) {
            slot.previous.next = slot.next;
            slot.next.previous = slot.previous;
            if (hand == slot) {
                hand = slot.next == slot ? null : slot.next;
            }
            // Or a dead slot in the collector's old generation would keep every later one alive.
            slot.next = slot;
            slot.previous = slot;
        }

        List<Slot> all() {
            List<Slot> slots = new ArrayList<>();
            for (Slot slot = hand; slot != null; slot = slot.next == hand ? null : slot.next) {
                slots.add(slot);
            }
            return slots;
        }

        Slot victim() {
            Slot first = requireNonNull(hand);
            Slot slot = first;
            // At most one lap, however fast readers mark the slots again.
            while (slot.used && slot.next != first) {
                slot.used = false;
                slot = slot.next;
            }
            hand = slot;
            return slot;
        }
    }
}
