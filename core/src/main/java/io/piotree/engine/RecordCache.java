package io.piotree.engine;

import io.piotree.entry.Bytes;
import io.piotree.entry.Entry;
import io.piotree.entry.EntryList;
import io.piotree.entry.Keys;
import io.piotree.recovery.Operation.Kind;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Single entries that lookups have found in the leaves. Where a few scattered keys are popular, a segment cached for
 * each would be nearly all waste.
 *
 * <p>It holds what the leaves of one {@link Epoch} hold, and serves only that epoch's readers, who look in the OPQ
 * first. So a write does not touch it, and whatever publishes new roots must carry it over to them.
 *
 * <p>A bucket packs its records into one array, and is replaced whole, so a lookup takes no lock. Eviction is by CLOCK.
 */
final class RecordCache {
    // A record is this header, its key and its value.
    private static final int USED = 0;
    private static final int TREE = 1;
    private static final int KEY_LENGTH = 5;
    private static final int VALUE_LENGTH = 7;
    private static final int HEADER = 9;

    /** A longer one is most of a segment anyway. */
    private static final int MAX_RECORD = 2048;

    private static final int MEAN_BUCKET = 512;
    private static final int ARRAY_BYTES = 20;
    private static final byte[] EMPTY = {};

    // An offer earns one credit, and a record that is found again earns more. So keys that never come back cost little.
    private static final int ADMISSION_COST = 16;
    private static final int EARNED_BY_USE = 8 * ADMISSION_COST;
    private static final int MAX_CREDIT = 1024 * ADMISSION_COST;

    private final int bucketCount;
    private final ReentrantLock lock = new ReentrantLock();
    private volatile long capacity;

    // All written under lock. There are no buckets until the first record, nor once even they do not fit.
    private volatile @Nullable Epoch epoch;
    private volatile @Nullable AtomicReferenceArray<byte[]> buckets;
    private volatile long bytes;
    private int hand;

    // Not guarded: a lost update only changes what is admitted.
    private int credit = MAX_CREDIT;

    RecordCache(long usualCapacity) {
        bucketCount = (int) Math.max(1, Math.min(usualCapacity / MEAN_BUCKET, 1 << 24));
    }

    long bytes() {
        return bytes;
    }

    void setCapacity(long newCapacity) {
        capacity = Math.max(0, newCapacity);
        if (bytes > capacity) {
            locked(this::evict);
        }
    }

    /** Shows the key's value in {@code found}, or returns false. */
    boolean find(Epoch reader, int tree, byte[] key, Entry found) {
        AtomicReferenceArray<byte[]> table = buckets;
        if (table == null) {
            return false;
        }
        byte[] bucket = table.get(indexOf(tree, key, 0, key.length));
        int at = search(bucket, tree, key, 0, key.length);
        // Only now, so that the bucket was read before any change for a later epoch.
        if (at < 0 || epoch != reader) {
            return false;
        }
        if (bucket[at + USED] == 0) {
            bucket[at + USED] = 1;
            credit = Math.min(MAX_CREDIT, credit + EARNED_BY_USE);
        }
        found.viewValue(Kind.PUT.code(), bucket, at + HEADER + key.length, Bytes.getU16(bucket, at + VALUE_LENGTH));
        return true;
    }

    /** Offers what a reader has found in the leaves. It is dropped rather than wait. */
    void admit(Epoch reader, int tree, byte[] key, Entry found) {
        int size = HEADER + key.length + found.valueLength();
        if (capacity <= tableBytes() || found.kind() != Kind.PUT || size > MAX_RECORD) {
            return;
        }
        if (++credit < ADMISSION_COST || !lock.tryLock()) {
            return;
        }
        try {
            if (epoch == reader) {
                credit -= ADMISSION_COST;
                add(tree, key, found, size);
                evict();
            }
        } finally {
            lock.unlock();
        }
    }

    /** Serves this epoch's readers from now on; or nobody, while it is being {@linkplain #update updated}. */
    void serve(@Nullable Epoch next) {
        locked(() -> epoch = next);
    }

    void clear() {
        locked(this::dropAll);
    }

    /** Takes in the first {@code count} entries, which a flush has put into the tree's leaves. */
    void update(int tree, EntryList entries, int count) {
        locked(() -> {
            AtomicReferenceArray<byte[]> table = buckets;
            for (int i = 0; table != null && i < count; i++) {
                update(table, tree, entries, i);
            }
            evict();
        });
    }

    private void update(AtomicReferenceArray<byte[]> table, int tree, EntryList entries, int i) {
        int keyLength = entries.keyLength(i);
        int index = indexOf(tree, entries.array(), entries.offset(i), keyLength);
        byte[] old = table.get(index);
        int at = search(old, tree, entries.array(), entries.offset(i), keyLength);
        if (at < 0) {
            return;
        }
        int length = entries.offset(i + 1) - entries.offset(i);
        int size = entries.kind(i) == Kind.PUT && HEADER + length <= MAX_RECORD ? HEADER + length : 0;
        int end = at + sizeAt(old, at);
        byte[] changed = Arrays.copyOf(old, at + size + old.length - end);
        if (size > 0) {
            Bytes.putU16(changed, at + VALUE_LENGTH, length - keyLength);
            System.arraycopy(entries.array(), entries.offset(i), changed, at + HEADER, length);
        }
        System.arraycopy(old, end, changed, at + size, old.length - end);
        replace(table, index, changed);
    }

    private void add(int tree, byte[] key, Entry found, int size) {
        AtomicReferenceArray<byte[]> table = buckets;
        if (table == null) {
            byte[][] empty = new byte[bucketCount][];
            Arrays.fill(empty, EMPTY);
            table = new AtomicReferenceArray<>(empty);
            buckets = table;
            bytes = tableBytes();
        }
        int index = indexOf(tree, key, 0, key.length);
        byte[] old = table.get(index);
        // The limit keeps keys that collide, by chance or design, from making every lookup a long search.
        if (old.length < 16 * MEAN_BUCKET && search(old, tree, key, 0, key.length) < 0) {
            int at = old.length;
            byte[] longer = Arrays.copyOf(old, at + size);
            Bytes.putInt(longer, at + TREE, tree);
            Bytes.putU16(longer, at + KEY_LENGTH, key.length);
            Bytes.putU16(longer, at + VALUE_LENGTH, found.valueLength());
            System.arraycopy(key, 0, longer, at + HEADER, key.length);
            found.copyValue(longer, at + HEADER + key.length);
            replace(table, index, longer);
        }
    }

    private void evict() {
        AtomicReferenceArray<byte[]> table = buckets;
        // Only the first lap spares anything, however fast readers mark the records again.
        for (int steps = 0; table != null && bytes > capacity; steps++) {
            if (capacity < tableBytes()) {
                dropAll();
            } else {
                hand = (hand + 1) % bucketCount;
                replace(table, hand, steps < bucketCount ? usedRecords(table.get(hand)) : EMPTY);
            }
        }
    }

    private void dropAll() {
        buckets = null;
        bytes = 0;
    }

    private static byte[] usedRecords(byte[] bucket) {
        byte[] kept = new byte[bucket.length];
        int length = 0;
        for (int at = 0; at < bucket.length; at += sizeAt(bucket, at)) {
            if (bucket[at + USED] != 0) {
                System.arraycopy(bucket, at, kept, length, sizeAt(bucket, at));
                kept[length + USED] = 0;
                length += sizeAt(bucket, at);
            }
        }
        return Arrays.copyOf(kept, length);
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // Under the lock.
    private void replace(AtomicReferenceArray<byte[]> table, int index, byte[] bucket) {
        bytes += weightOf(bucket) - weightOf(table.getAndSet(index, bucket.length == 0 ? EMPTY : bucket));
    }

    private static int search(byte[] bucket, int tree, byte[] key, int offset, int length) {
        for (int at = 0; at < bucket.length; at += sizeAt(bucket, at)) {
            if (Keys.compare(bucket, at + HEADER, Bytes.getU16(bucket, at + KEY_LENGTH), key, offset, length) == 0
                    && Bytes.getInt(bucket, at + TREE) == tree) {
                return at;
            }
        }
        return -1;
    }

    private int indexOf(int tree, byte[] key, int offset, int length) {
        return Math.floorMod((Keys.hash(key, offset, length) >>> 1) + tree, bucketCount);
    }

    private long tableBytes() {
        return (long) bucketCount * Integer.BYTES;
    }

    private static int sizeAt(byte[] bucket, int at) {
        return HEADER + Bytes.getU16(bucket, at + KEY_LENGTH) + Bytes.getU16(bucket, at + VALUE_LENGTH);
    }

    private static int weightOf(byte[] bucket) {
        return bucket.length == 0 ? 0 : ARRAY_BYTES + bucket.length;
    }

    private void locked(Runnable action) {
        lock.lock();
        try {
            action.run();
        } finally {
            lock.unlock();
        }
    }
}
