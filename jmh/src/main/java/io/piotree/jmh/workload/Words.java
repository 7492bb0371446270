package io.piotree.jmh.workload;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** Bytes that do not compress. They start with the seed, most significant byte first. */
final class Words implements Values {
    static final long STEP = 0x9e3779b97f4a7c15L;

    private static final VarHandle WORDS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

    @Override
    public byte[] fill(long seed, byte[] bytes) {
        long word = seed;
        int at = 0;
        for (; at <= bytes.length - Long.BYTES; at += Long.BYTES, word = following(word)) {
            WORDS.set(bytes, at, word);
        }
        for (; at < bytes.length; at++, word >>>= 8) {
            bytes[at] = (byte) word;
        }
        return bytes;
    }

    @Override
    public boolean matches(long seed, byte[] bytes) {
        long word = seed;
        long difference = 0;
        int at = 0;
        for (; at <= bytes.length - Long.BYTES; at += Long.BYTES, word = following(word)) {
            difference |= (long) WORDS.get(bytes, at) ^ word;
        }
        for (; at < bytes.length; at++, word >>>= 8) {
            difference |= bytes[at] ^ (byte) word;
        }
        return difference == 0;
    }

    private static long following(long word) {
        return Long.rotateLeft(word, 29) + STEP;
    }
}
