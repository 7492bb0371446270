package io.piotree;

import static java.util.Objects.requireNonNull;

import io.piotree.engine.config.Settings;
import io.piotree.engine.write.Turns;
import io.piotree.entry.Bounds;
import io.piotree.map.ByteMap;
import io.piotree.map.CodecMap;
import io.piotree.map.Encoding;
import io.piotree.recovery.Operation;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentNavigableMap;
import org.jspecify.annotations.Nullable;

/** A tree, as the map views see it. */
record TreeBytes(PioTree tree) implements ByteMap {
    static <K, V> ConcurrentNavigableMap<K, V> asMap(PioTree tree, Codec<K> keys, Codec<V> values, KeyRange range) {
        return new CodecMap<>(
                new TreeBytes(requireNonNull(tree, "tree")),
                encodingOf(requireNonNull(keys, "keyCodec")),
                encodingOf(requireNonNull(values, "valueCodec")),
                range.bounds(false));
    }

    private static <T> Encoding<T> encodingOf(Codec<T> codec) {
        return new Encoding<>(codec::encode, codec::decode);
    }

    @Override
    public byte @Nullable [] get(byte[] key) {
        return tree.get(key);
    }

    @Override
    public void put(byte[] key, byte[] value) {
        tree.put(key, value);
    }

    @Override
    public void putAll(Iterator<Map.Entry<byte[], byte[]>> entries) {
        List<Operation> batch = new ArrayList<>();
        long bytes = 0;
        while (entries.hasNext()) {
            Map.Entry<byte[], byte[]> entry = entries.next();
            byte[] key = Limits.key(entry.getKey());
            byte[] value = Limits.value(entry.getValue());
            long more = Settings.batchBytes(key.length, 0) + (long) value.length;
            if (bytes + more > tree.engine.largestWrite()) {
                tree.write(batch);
                batch = new ArrayList<>();
                bytes = 0;
            }
            batch.add(Operation.put(tree.id, key.clone(), value.clone()));
            bytes += more;
        }
        tree.write(batch);
    }

    @Override
    public byte @Nullable [] putIfAbsent(byte[] key, byte[] value) {
        return tree.putIfAbsent(key, value);
    }

    @Override
    public boolean compareAndSet(byte[] key, byte @Nullable [] expected, byte @Nullable [] update) {
        return tree.compareAndSet(key, expected, update);
    }

    @Override
    public void delete(byte[] key) {
        tree.delete(key);
    }

    @Override
    public void deleteRange(Bounds keys) {
        tree.deleteRange(KeyRange.of(keys));
    }

    @Override
    public Walk walk(Bounds keys) {
        return new CursorWalk(
                keys.descending() ? tree.scanDescending(KeyRange.of(keys)) : tree.scan(KeyRange.of(keys)));
    }

    @Override
    public Turns.Turn turnAt(byte[] key) {
        return tree.engine.turns().at(tree.id, key);
    }

    private record CursorWalk(Cursor cursor) implements Walk {
        @Override
        public boolean next() {
            return cursor.next();
        }

        @Override
        public byte[] key() {
            return cursor.key();
        }

        @Override
        public byte[] value() {
            return cursor.value();
        }

        @Override
        public void close() {
            cursor.close();
        }
    }
}
