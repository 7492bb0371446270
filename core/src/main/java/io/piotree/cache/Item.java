package io.piotree.cache;

import io.piotree.io.Alignment;
import java.nio.ByteBuffer;

/**
 * One cached item where it lies:
 *
 * <pre>
 * u64 key, u32 check, u32 (length &lt;&lt; 15 | owner), the payload, padding to a multiple of 4
 * </pre>
 *
 * Outside the cache's lock, it may be overwritten at any time. A reader must be ready for any bytes, and believe them
 * only if the cache's {@linkplain SlabCache#stamp stamp} is still the same afterwards.
 */
public record Item(ByteBuffer bytes, int at) {
    static final int ALIGNMENT = 4;
    static final int OWNER_BITS = 15;
    static final int MAX_LENGTH = 127 << 10;

    private static final int CHECK = 8;
    private static final int LENGTH_AND_OWNER = 12;
    private static final int HEADER = 16;

    static int sizeFor(int length) {
        return Alignment.up(HEADER + length, ALIGNMENT);
    }

    void write(int owner, long key, int check, int length, byte[][] parts) {
        bytes.putLong(at, key);
        bytes.putInt(at + CHECK, check);
        bytes.putInt(at + LENGTH_AND_OWNER, (length << OWNER_BITS) | owner);
        int to = start();
        for (byte[] part : parts) {
            bytes.put(to, part);
            to += part.length;
        }
    }

    public long key() {
        return bytes.getLong(at);
    }

    /** A number that is its owner's to define. */
    public int check() {
        return bytes.getInt(at + CHECK);
    }

    /** Where the payload starts in the buffer. */
    public int start() {
        return at + HEADER;
    }

    /** Of the payload, which is never empty. So 0 means that the kernel has taken the page. */
    public int length() {
        return bytes.getInt(at + LENGTH_AND_OWNER) >>> OWNER_BITS;
    }

    /** Whether the payload has this length, and so much can be read. */
    public boolean hasLength(int length) {
        return length() == length && start() + length <= bytes.capacity();
    }

    /** A copy of part of the payload. */
    public byte[] copy(int from, int length) {
        byte[] copy = new byte[length];
        bytes.get(start() + from, copy);
        return copy;
    }

    boolean is(int owner, long key) {
        return key() == key && owner() == owner && length() > 0;
    }

    int owner() {
        return bytes.getInt(at + LENGTH_AND_OWNER) & ((1 << OWNER_BITS) - 1);
    }

    int size() {
        return sizeFor(length());
    }
}
