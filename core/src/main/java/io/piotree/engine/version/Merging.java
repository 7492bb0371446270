package io.piotree.engine.version;

import io.piotree.entry.Bytes;
import io.piotree.entry.Fold;
import io.piotree.entry.History;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Which merger a tree has. The order is part of the format. */
public enum Merging implements Fold {
    NONE,
    /** A function of the caller's, which each open must be given again. */
    OWN,
    /** On big-endian longs whose sign bit is inverted. */
    ADD_LONGS,
    APPEND;

    public boolean isBuiltIn() {
        return this == ADD_LONGS || this == APPEND;
    }

    /** Only for one that is built in. */
    @Override
    public byte[] apply(byte @Nullable [] value, byte[] operand) {
        if (this == ADD_LONGS) {
            long sum = (value == null ? 0 : longOf(value)) + longOf(operand);
            byte[] encoded = new byte[Long.BYTES];
            Bytes.putLong(encoded, 0, Long.reverseBytes(sum ^ Long.MIN_VALUE));
            return encoded;
        }
        byte[] joined =
                Arrays.copyOf(value == null ? operand : value, (value == null ? 0 : value.length) + operand.length);
        System.arraycopy(operand, 0, joined, joined.length - operand.length, operand.length);
        return joined;
    }

    @Override
    public byte @Nullable [] combine(List<byte[]> operands) {
        if (this != APPEND || operands.size() == 1) {
            return Fold.super.combine(operands);
        }
        long length = 0;
        for (byte[] operand : operands) {
            length += operand.length;
        }
        if (length > History.LONGEST_VALUE) {
            return null;
        }
        ByteBuffer joined = ByteBuffer.allocate((int) length);
        operands.forEach(joined::put);
        return joined.array();
    }

    @Override
    public boolean isAssociative() {
        return isBuiltIn();
    }

    /** Refuses an operand that is sure to fail. */
    public void check(byte[] operand) {
        if (this == ADD_LONGS) {
            longOf(operand);
        }
    }

    private static long longOf(byte[] bytes) {
        if (bytes.length != Long.BYTES) {
            throw new IllegalArgumentException("ADD_LONGS takes the 8 bytes of Codecs.LONG, not " + bytes.length);
        }
        return Long.reverseBytes(Bytes.getLong(bytes, 0)) ^ Long.MIN_VALUE;
    }
}
