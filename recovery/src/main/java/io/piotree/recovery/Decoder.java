package io.piotree.recovery;

import io.piotree.io.DamagedFileException;
import java.nio.file.Path;
import java.util.Arrays;

/** Reads what an {@link Encoder} wrote. It trusts no length, and reports nonsense as damage to the file. */
public final class Decoder {
    private final byte[] bytes;
    private final int end;
    private final Path file;
    private final long fileOffset;
    private int at;

    public Decoder(byte[] bytes, int length, Path file, long fileOffset) {
        this.bytes = bytes;
        this.end = length;
        this.file = file;
        this.fileOffset = fileOffset;
    }

    public boolean hasMore() {
        return at < end;
    }

    public long number() throws DamagedFileException {
        long value = 0;
        for (int shift = 0; shift < Long.SIZE - 1 && at < end; shift += 7) {
            byte next = bytes[at++];
            value |= (long) (next & 0x7f) << shift;
            if (next >= 0) {
                return value;
            }
        }
        throw damage("a number does not end");
    }

    /** A number from 0 to {@code max}. */
    public int number(int max) throws DamagedFileException {
        long value = number();
        if (value > max) {
            throw damage("a number is " + value + " where the most is " + max);
        }
        return (int) value;
    }

    /** A number of things that follow, each at least a byte long. */
    public int count() throws DamagedFileException {
        int count = number(end);
        if (count > end - at) {
            throw damage("a length runs past the end of its record");
        }
        return count;
    }

    public byte[] bytes() throws DamagedFileException {
        int length = count();
        at += length;
        return Arrays.copyOfRange(bytes, at - length, at);
    }

    /** A decoder for other bytes that came from the same place. */
    public Decoder nested(byte[] inner) {
        return new Decoder(inner, inner.length, file, fileOffset);
    }

    public DamagedFileException damage(String problem) {
        return new DamagedFileException(file, fileOffset, problem);
    }
}
