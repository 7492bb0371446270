package io.piotree.map;

import io.piotree.engine.write.Turns;
import io.piotree.entry.Bounds;
import java.util.Iterator;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** All that the views need of a tree. Each call is atomic, but for {@link #putAll}. */
public interface ByteMap {
    /** A cursor. */
    interface Walk extends AutoCloseable {
        boolean next();

        byte[] key();

        byte[] value();

        long expiry();

        @Override
        void close();
    }

    byte @Nullable [] get(byte[] key);

    void put(byte[] key, byte[] value);

    /** Each entry's arrays are valid only until the next is asked for. */
    void putAll(Iterator<Map.Entry<byte[], byte[]>> entries);

    byte @Nullable [] putIfAbsent(byte[] key, byte[] value);

    /** Null stands for an absent key. */
    boolean compareAndSet(byte[] key, byte @Nullable [] expected, byte @Nullable [] update);

    void delete(byte[] key);

    void deleteRange(Bounds keys);

    Walk walk(Bounds keys);

    /** Takes a walk's expiry. */
    boolean hasPassed(long expiry);

    /** For a caller that will try until its {@link #compareAndSet} succeeds. */
    Turns.Turn turnAt(byte[] key);
}
