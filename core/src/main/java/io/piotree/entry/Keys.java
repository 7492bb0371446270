package io.piotree.entry;

import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Keys are byte strings, in unsigned order. */
public final class Keys {
    /** Never written to, having no elements. */
    @SuppressWarnings("MutablePublicArray")
    public static final byte[] LEAST = {};

    private static final long GOLDEN = 0x9e3779b97f4a7c15L;

    private Keys() {}

    // Keys are short and mostly differ early, where the JDK's vectorised comparison has yet to repay its start.
    public static int compare(byte[] a, int aOffset, int aLength, byte[] b, int bOffset, int bLength) {
        int shared = Math.min(aLength, bLength);
        int i = 0;
        for (; i <= shared - Long.BYTES; i += Long.BYTES) {
            long left = Bytes.getLong(a, aOffset + i);
            long right = Bytes.getLong(b, bOffset + i);
            if (left != right) {
                return Long.compareUnsigned(Long.reverseBytes(left), Long.reverseBytes(right));
            }
        }
        for (; i < shared; i++) {
            if (a[aOffset + i] != b[bOffset + i]) {
                return (a[aOffset + i] & 0xff) - (b[bOffset + i] & 0xff);
            }
        }
        return aLength - bLength;
    }

    /** The same for a key in a little-endian buffer. */
    public static int compare(ByteBuffer a, int aOffset, int aLength, byte[] b, int bOffset, int bLength) {
        int shared = Math.min(aLength, bLength);
        int i = 0;
        for (; i <= shared - Long.BYTES; i += Long.BYTES) {
            long left = a.getLong(aOffset + i);
            long right = Bytes.getLong(b, bOffset + i);
            if (left != right) {
                return Long.compareUnsigned(Long.reverseBytes(left), Long.reverseBytes(right));
            }
        }
        for (; i < shared; i++) {
            if (a.get(aOffset + i) != b[bOffset + i]) {
                return (a.get(aOffset + i) & 0xff) - (b[bOffset + i] & 0xff);
            }
        }
        return aLength - bLength;
    }

    /** The same for two keys in one little-endian buffer. */
    public static int compare(ByteBuffer both, int aOffset, int aLength, int bOffset, int bLength) {
        int shared = Math.min(aLength, bLength);
        int i = 0;
        for (; i <= shared - Long.BYTES; i += Long.BYTES) {
            long left = both.getLong(aOffset + i);
            long right = both.getLong(bOffset + i);
            if (left != right) {
                return Long.compareUnsigned(Long.reverseBytes(left), Long.reverseBytes(right));
            }
        }
        for (; i < shared; i++) {
            if (both.get(aOffset + i) != both.get(bOffset + i)) {
                return (both.get(aOffset + i) & 0xff) - (both.get(bOffset + i) & 0xff);
            }
        }
        return aLength - bLength;
    }

    public static int commonPrefix(byte[] a, int aOffset, int aLength, byte[] b, int bOffset, int bLength) {
        int mismatch = Arrays.mismatch(a, aOffset, aOffset + aLength, b, bOffset, bOffset + bLength);
        return mismatch < 0 ? aLength : mismatch;
    }

    /** The least key above this one. */
    public static byte[] after(byte[] key) {
        return Arrays.copyOf(key, key.length + 1);
    }

    /** Whether a key is below an upper bound, which is null for no end. */
    public static boolean isBelow(byte[] key, byte @Nullable [] high) {
        return high == null || Arrays.compareUnsigned(key, high) < 0;
    }

    /** The first eight bytes as a number. Where two keys' heads differ, they sort as the keys do. */
    public static long head(byte[] key, int offset, int length) {
        long head = 0;
        if (length >= Long.BYTES) {
            head = Long.reverseBytes(Bytes.getLong(key, offset));
        } else {
            for (int i = 0; i < length; i++) {
                head |= (key[offset + i] & 0xffL) << (Long.SIZE - Byte.SIZE * (i + 1));
            }
        }
        return head + Long.MIN_VALUE;
    }

    /** The head of a key of this length, from the little-endian word at its start, which may reach past its end. */
    public static long head(long word, int length) {
        long head = Long.reverseBytes(word);
        return (length >= Long.BYTES ? head : head & ~(-1L >>> (Byte.SIZE * length))) + Long.MIN_VALUE;
    }

    /** The leaves' filters are made with this, so it is part of the format. */
    public static long hash(byte[] key, int offset, int length) {
        long hash = length * GOLDEN;
        int at = offset;
        for (; at <= offset + length - Long.BYTES; at += Long.BYTES) {
            hash = mix(hash ^ Bytes.getLong(key, at));
        }
        long rest = 0;
        for (; at < offset + length; at++) {
            rest = rest << Byte.SIZE | (key[at] & 0xff);
        }
        return mix(mix(hash ^ rest));
    }

    private static long mix(long value) {
        long product = (value ^ (value >>> 32)) * GOLDEN;
        return product ^ (product >>> 29);
    }
}
