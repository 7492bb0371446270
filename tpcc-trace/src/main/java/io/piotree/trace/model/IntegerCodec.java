package io.piotree.trace.model;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.regex.Pattern;

/** Big-endian in this many bytes, with the sign bit flipped so that negative numbers sort first. */
record IntegerCodec(int width) implements Codec {
    /** {@link Long#parseLong} alone would take the digits of any script. */
    private static final Pattern INTEGER = Pattern.compile("[+-]?[0-9]+");

    @Override
    public byte[] encode(String value) {
        if (!INTEGER.matcher(value).matches()) {
            throw new IllegalArgumentException();
        }
        try {
            return bytes(Long.parseLong(value));
        } catch (NumberFormatException e) {
            throw new OutOfRangeException();
        }
    }

    byte[] bytes(long number) {
        int spare = Long.SIZE - Byte.SIZE * width;
        if ((number << spare) >> spare != number) {
            throw new OutOfRangeException();
        }
        byte[] whole = ByteBuffer.allocate(Long.BYTES)
                .putLong((number << spare) ^ Long.MIN_VALUE)
                .array();
        return Arrays.copyOf(whole, width);
    }

    @Override
    public String decode(ByteBuffer in) {
        return Long.toString(number(in));
    }

    long number(ByteBuffer in) {
        long number = (byte) (in.get() ^ Byte.MIN_VALUE);
        for (int i = 1; i < width; i++) {
            number = (number << Byte.SIZE) | Byte.toUnsignedInt(in.get());
        }
        return number;
    }
}
