package io.piotree.storage;

import io.piotree.io.Alignment;
import java.util.ArrayList;
import java.util.List;

/** Bytes of the data file, which need not be aligned. */
public record Span(long position, int length) {
    /** The longest that is read or written in one piece. */
    public static final int MAX_LENGTH = 64 << 10;

    /** Itself, unless it is too long. */
    List<Span> pieces() {
        List<Span> pieces = new ArrayList<>();
        for (int done = 0; done < length; done += MAX_LENGTH) {
            pieces.add(new Span(position + done, Math.min(MAX_LENGTH, length - done)));
        }
        return pieces;
    }

    long end() {
        return position + length;
    }

    Span alignedTo(int alignment) {
        long start = Alignment.down(position, alignment);
        return new Span(start, (int) (Alignment.up(position + length, alignment) - start));
    }
}
