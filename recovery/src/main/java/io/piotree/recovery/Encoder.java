package io.piotree.recovery;

import java.util.Arrays;

/** Builds the body of a record. {@link Decoder} reads it back. */
public final class Encoder {
    private static final int[] NO_CUTS = {};

    private byte[] bytes;
    private int length;
    private int[] cuts = NO_CUTS;
    private int cutCount;

    public Encoder(int expectedLength) {
        this(new byte[expectedLength]);
    }

    /** One that writes into this array, from its start, for as long as it has room. */
    public Encoder(byte[] room) {
        bytes = room;
    }

    /** What a {@link #number} takes. */
    public static int lengthOf(long number) {
        return (Long.SIZE + 6 - Long.numberOfLeadingZeros(number | 1)) / 7;
    }

    /** A number that is not negative, seven bits a byte, lowest first. */
    public Encoder number(long value) {
        if (value < 0) {
            throw new IllegalArgumentException("negative: " + value);
        }
        makeRoom(lengthOf(value));
        long rest = value;
        for (; rest >= 0x80; rest >>>= 7) {
            bytes[length++] = (byte) (rest | 0x80);
        }
        bytes[length++] = (byte) rest;
        return this;
    }

    /** A length, then that many bytes. */
    public Encoder bytes(byte[] value) {
        number(value.length);
        makeRoom(value.length);
        System.arraycopy(value, 0, bytes, length, value.length);
        length += value.length;
        return this;
    }

    public int length() {
        return length;
    }

    /** Starts again, in the room that it has. */
    public void clear() {
        length = 0;
        cutCount = 0;
    }

    public byte[] toArray() {
        return Arrays.copyOf(bytes, length);
    }

    /** Ends a part here, if it has come to this length. A log makes each part a record. */
    void cutAfter(int partLength) {
        if (length - partStart(cutCount) >= partLength) {
            cuts = cutCount < cuts.length ? cuts : Arrays.copyOf(cuts, 2 * cutCount + 8);
            cuts[cutCount++] = length;
        }
    }

    int parts() {
        return cutCount + 1;
    }

    /** Where a part starts, or for one past the last where that ends. */
    int partStart(int part) {
        return part == 0 ? 0 : part <= cutCount ? cuts[part - 1] : length;
    }

    /** The body is the first {@link #length} bytes. */
    byte[] array() {
        return bytes;
    }

    private void makeRoom(int more) {
        if (length + more > bytes.length) {
            bytes = Arrays.copyOf(bytes, Math.max(2 * bytes.length, length + more));
        }
    }
}
