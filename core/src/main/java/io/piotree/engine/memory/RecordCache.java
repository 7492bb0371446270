package io.piotree.engine.memory;

import io.piotree.cache.Credit;
import io.piotree.cache.Item;
import io.piotree.cache.Lane;
import io.piotree.cache.SlabCache;
import io.piotree.engine.version.Epoch;
import io.piotree.entry.Entry;
import io.piotree.entry.EntryList;
import io.piotree.entry.Keys;
import io.piotree.recovery.Operation.Kind;
import java.util.Arrays;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Single entries that one store's lookups have found in the leaves. Where a few scattered keys are popular, a segment
 * cached for each would be nearly all waste. An item is a key and then its value, and its check has the key's length
 * and the entry's kind.
 *
 * <p>It holds what the leaves of one {@link Epoch} hold, and serves only that epoch's readers, who look in the OPQ
 * first. So a write does not touch it, and whatever publishes new roots must carry it over to them.
 */
public final class RecordCache {
    /** A longer one is most of a segment anyway. */
    private static final int MAX_RECORD = 2048;

    private final SlabCache cache;
    private final int owner;
    private final Credit credit = new Credit(8);

    private final ReentrantLock lock = new ReentrantLock();
    // All written under lock.
    private volatile @Nullable Epoch epoch;
    private boolean admitting;

    /** At least every tree that has a record here. */
    private final Set<Integer> trees = ConcurrentHashMap.newKeySet();

    RecordCache(SlabCache cache, int owner) {
        this.cache = cache;
        this.owner = owner;
    }

    /** Shows the key's value in {@code found}, or returns false. */
    public boolean find(Epoch reader, int tree, byte[] key, Entry found) {
        if (!trees.contains(tree)) {
            return false;
        }
        int stamp = cache.stamp();
        Item item = cache.find(owner, keyOf(tree, key, 0, key.length), credit);
        int length = item == null ? 0 : item.length();
        if (item == null || length < key.length || !item.hasLength(length) || !isOf(item, key)) {
            return false;
        }
        found.viewValue(item.check() & 3, item.copy(key.length, length - key.length), 0, length - key.length);
        // The epoch only now, so that the item was found before any change for a later one.
        return cache.isStill(stamp) && epoch == reader;
    }

    /** Offers what a reader has found in the leaves. It is dropped rather than wait. */
    void admit(Epoch reader, int tree, byte[] key, Entry found, boolean hasRoom) {
        int length = key.length + found.valueLength();
        if (!isWorthCaching(found.kind(), length)) {
            return;
        }
        long itemKey = keyOf(tree, key, 0, key.length);
        cache.missed(owner, itemKey);
        if (!(hasRoom || credit.admits()) || !lock.tryLock()) {
            return;
        }
        try {
            if (epoch == reader && admitting) {
                trees.add(tree);
                cache.put(Lane.RECORDS, owner, itemKey, checkOf(key.length, found.kind()), key, found.value());
            }
        } finally {
            lock.unlock();
        }
    }

    /** Serves this epoch's readers from now on. Whoever has changed the cache for new roots calls this last. */
    public void serve(Epoch next) {
        locked(() -> {
            epoch = next;
            admitting = true;
        });
    }

    /** For a store that has closed, whose items all go at once. */
    void stopServing() {
        locked(() -> epoch = null);
    }

    public void clear() {
        locked(() -> {
            epoch = null;
            if (!trees.isEmpty()) {
                cache.removeIf(Lane.RECORDS, owner, item -> true);
                trees.clear();
            }
        });
    }

    /** Drops the tree's records of some keys. That takes a walk of all records, which go on being served. */
    public void forget(int tree, Predicate<byte[]> keys) {
        locked(() -> {
            admitting = false;
            if (trees.contains(tree)) {
                cache.removeIf(Lane.RECORDS, owner, item -> {
                    byte[] key = item.copy(0, item.check() >>> 2);
                    return item.key() == keyOf(tree, key, 0, key.length) && keys.test(key);
                });
            }
        });
    }

    /** Takes in the first {@code count} entries, which a flush has put into the tree's leaves. */
    public void update(int tree, EntryList entries, int count) {
        locked(() -> {
            epoch = null;
            for (int i = 0; i < count && trees.contains(tree); i++) {
                updateOne(tree, entries, i);
            }
        });
    }

    private void updateOne(int tree, EntryList entries, int i) {
        int from = entries.offset(i);
        int to = entries.offset(i + 1);
        long itemKey = keyOf(tree, entries.array(), from, entries.keyLength(i));
        if (cache.remove(owner, itemKey, 1) && isWorthCaching(entries.kind(i), to - from)) {
            byte[] record = Arrays.copyOfRange(entries.array(), from, to);
            cache.put(Lane.RECORDS, owner, itemKey, checkOf(entries.keyLength(i), entries.kind(i)), record);
        }
    }

    private static boolean isWorthCaching(Kind kind, int length) {
        return (kind == Kind.PUT || kind == Kind.TAGGED) && length > 0 && length <= MAX_RECORD;
    }

    private static int checkOf(int keyLength, Kind kind) {
        return keyLength << 2 | kind.code();
    }

    private static boolean isOf(Item item, byte[] key) {
        return item.check() >>> 2 == key.length
                && Keys.compare(item.bytes(), item.start(), key.length, key, 0, key.length) == 0;
    }

    /** It differs for the same key in two trees, and from that of any segment. */
    private static long keyOf(int tree, byte[] key, int offset, int length) {
        return (Keys.hash(key, offset, length) + tree) | Long.MIN_VALUE;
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
