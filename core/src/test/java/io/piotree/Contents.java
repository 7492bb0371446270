package io.piotree;

import io.piotree.entry.Bytes;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;

/** All that a store holds at one moment. Immutable. */
final class Contents {
    static final int TREES = 3;
    static final Contents EMPTY = new Contents(Fixtures.emptyMap(), 0);

    /** A put, or with no value a delete. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared or hashed.
    record Change(int tree, byte[] key, byte[] value) {}

    /** By tree number and then key. */
    private final NavigableMap<byte[], byte[]> entries;
    /** The sum of the entries' hashes, to rule out most unequal contents at once. */
    private final long hash;

    private Contents(NavigableMap<byte[], byte[]> entries, long hash) {
        this.entries = entries;
        this.hash = hash;
    }

    /** Each of several writers has trees of its own. */
    static String name(int writer, int tree) {
        return "tree " + (writer * TREES + tree);
    }

    static Contents of(PioStore store) {
        try (Snapshot snapshot = store.snapshot()) {
            return of(snapshot, 0);
        }
    }

    static Contents of(Snapshot snapshot, int writer) {
        List<Change> all = new ArrayList<>();
        for (int i = 0; i < TREES; i++) {
            int tree = i;
            Fixtures.contents(snapshot.tree(name(writer, i)))
                    .forEach((key, value) -> all.add(new Change(tree, key, value)));
        }
        return EMPTY.with(all);
    }

    Contents with(List<Change> changes) {
        NavigableMap<byte[], byte[]> changed = new TreeMap<>(entries);
        long sum = hash;
        for (Change change : changes) {
            byte[] key = qualified(change.tree(), change.key());
            byte[] old = change.value() == null ? changed.remove(key) : changed.put(key, change.value());
            sum += hashOf(key, change.value()) - hashOf(key, old);
        }
        return new Contents(changed, sum);
    }

    byte[] get(int tree, byte[] key) {
        return entries.get(qualified(tree, key));
    }

    List<byte[]> keys(int tree) {
        return entries.subMap(new byte[] {(byte) tree}, new byte[] {(byte) (tree + 1)}).keySet().stream()
                .map(key -> Arrays.copyOfRange(key, 1, key.length))
                .toList();
    }

    boolean sameAs(Contents other) {
        return hash == other.hash
                && entries.size() == other.entries.size()
                && entries.entrySet().stream()
                        .allMatch(entry -> Arrays.equals(entry.getValue(), other.entries.get(entry.getKey())));
    }

    @Override
    public String toString() {
        return entries.size() + " entries, hash " + Long.toHexString(hash);
    }

    private static byte[] qualified(int tree, byte[] key) {
        return ByteBuffer.allocate(1 + key.length).put((byte) tree).put(key).array();
    }

    private static long hashOf(byte[] key, byte[] value) {
        return value == null ? 0 : (Arrays.hashCode(key) | 1L) * Bytes.checksum(value, 0, value.length) + 1;
    }
}
