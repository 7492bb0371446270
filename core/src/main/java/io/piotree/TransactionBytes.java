package io.piotree;

import io.piotree.entry.Bounds;
import java.util.Arrays;
import java.util.Iterator;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A tree within a transaction, as the map views see it. */
record TransactionBytes(Transaction transaction, PioTree tree) implements StoreBytes {
    @Override
    public byte @Nullable [] get(byte[] key) {
        return transaction.get(tree, key);
    }

    @Override
    public Cursor scan(Bounds keys) {
        return transaction.scan(tree, keys);
    }

    @Override
    public void put(byte[] key, byte[] value) {
        transaction.put(tree, key, value);
    }

    @Override
    public void putAll(Iterator<Map.Entry<byte[], byte[]>> entries) {
        entries.forEachRemaining(entry -> put(entry.getKey(), entry.getValue()));
    }

    @Override
    public byte @Nullable [] putIfAbsent(byte[] key, byte[] value) {
        byte[] old = get(key);
        if (old == null) {
            put(key, value);
        }
        return old;
    }

    @Override
    public boolean compareAndSet(byte[] key, byte @Nullable [] expected, byte @Nullable [] update) {
        if (!Arrays.equals(get(key), expected)) {
            return false;
        } else if (update == null) {
            delete(key);
        } else {
            put(key, update);
        }
        return true;
    }

    @Override
    public void delete(byte[] key) {
        transaction.delete(tree, key);
    }

    @Override
    public void deleteRange(Bounds keys) {
        transaction.deleteRange(tree, KeyRange.of(keys));
    }
}
