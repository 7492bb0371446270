package io.piotree;

import io.piotree.entry.Bounds;
import java.util.Iterator;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A snapshot's tree, as the map views see it. */
record SnapshotBytes(TreeView tree) implements StoreBytes {
    @Override
    public void put(byte[] key, byte[] value) {
        throw refusal();
    }

    @Override
    public void putAll(Iterator<Map.Entry<byte[], byte[]>> entries) {
        throw refusal();
    }

    @Override
    public byte @Nullable [] putIfAbsent(byte[] key, byte[] value) {
        throw refusal();
    }

    @Override
    public boolean compareAndSet(byte[] key, byte @Nullable [] expected, byte @Nullable [] update) {
        throw refusal();
    }

    @Override
    public void delete(byte[] key) {
        throw refusal();
    }

    @Override
    public void deleteRange(Bounds keys) {
        throw refusal();
    }

    private static UnsupportedOperationException refusal() {
        return new UnsupportedOperationException("a snapshot cannot be written");
    }
}
