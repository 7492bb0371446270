package io.piotree;

import static java.util.Objects.requireNonNull;

import io.piotree.engine.write.Turns;
import io.piotree.entry.Bounds;
import io.piotree.map.ByteMap;
import io.piotree.map.CodecMap;
import io.piotree.map.Encoding;
import java.util.concurrent.ConcurrentNavigableMap;
import org.jspecify.annotations.Nullable;

/** Entries of a store, as the map views see them. */
interface StoreBytes extends ByteMap {
    TreeView tree();

    default Cursor scan(Bounds keys) {
        return tree().scan(keys);
    }

    default <K, V> ConcurrentNavigableMap<K, V> asMap(Codec<K> keys, Codec<V> values, KeyRange range) {
        return new CodecMap<>(
                this,
                encodingOf(requireNonNull(keys, "keyCodec")),
                encodingOf(requireNonNull(values, "valueCodec")),
                range.bounds(false));
    }

    private static <T> Encoding<T> encodingOf(Codec<T> codec) {
        return new Encoding<>(codec::encode, codec::decode);
    }

    @Override
    default byte @Nullable [] get(byte[] key) {
        return tree().get(key);
    }

    @Override
    default Walk walk(Bounds keys) {
        return new CursorWalk(scan(keys));
    }

    @Override
    default boolean hasPassed(long expiry) {
        return tree().engine.time().hasPassed(expiry);
    }

    /** Unless it is the live tree, no other writer can get in between. */
    @Override
    default Turns.Turn turnAt(byte[] key) {
        return new Turns().at(tree().id, key);
    }

    record CursorWalk(Cursor cursor) implements Walk {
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
        public long expiry() {
            return cursor.expiryMillis();
        }

        @Override
        public void close() {
            cursor.close();
        }
    }
}
