package io.piotree.storage;

import io.piotree.io.Alignment;

/** Bytes of the data file, which need not be aligned. */
public record Span(long position, int length) {
    /** The longest that may be asked for. */
    public static final int MAX_LENGTH = 64 << 10;

    long end() {
        return position + length;
    }

    Span alignedTo(int alignment) {
        long start = Alignment.down(position, alignment);
        return new Span(start, (int) (Alignment.up(position + length, alignment) - start));
    }
}
