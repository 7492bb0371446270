package io.piotree.tree.node;

import io.piotree.entry.Bytes;
import java.nio.ByteBuffer;

/**
 * What the cache keeps after a segment of one run: the first four bytes of the suffixes of evenly spaced keys. Each
 * step of a binary search misses the processor's cache, and these two lines of it take the place of the first five.
 */
final class Hints {
    private static final int COUNT = 32;
    private static final int BYTES = COUNT * Integer.BYTES;
    private static final int SHORTEST = 16 * BYTES;

    private Hints() {}

    /** The length of the segment in an item of this length. A short one is not worth any hints. */
    static int lengthWithout(SegmentRef ref, int itemLength) {
        return ref.isOneRun() && itemLength >= SHORTEST + BYTES ? itemLength - BYTES : itemLength;
    }

    static byte[] of(SegmentRef ref, byte[] segment) {
        byte[] hints = new byte[ref.isOneRun() && segment.length >= SHORTEST ? BYTES : 0];
        for (int hint = 0; hint < hints.length / Integer.BYTES; hint++) {
            Run run = new Segment(segment).newestRun();
            Bytes.putInt(hints, Integer.BYTES * hint, shorten(run.suffixHead(indexOf(hint, run.count()))));
        }
        return hints;
    }

    /** How many of the hints that start at this offset are below a {@linkplain Keys#head head}. */
    static int below(ByteBuffer bytes, int at, long head) {
        int below = 0;
        for (int step = COUNT / 2; step > 0; step /= 2) {
            // With no branch, which would be mispredicted half of the time.
            below += step & (int) (((long) hintAt(bytes, at, below + step - 1) - shorten(head)) >> Integer.SIZE);
        }
        return hintAt(bytes, at, below) < shorten(head) ? below + 1 : below;
    }

    /** The first index whose key may not be below that head. */
    static int low(int below, int count) {
        return below == 0 ? 0 : indexOf(below - 1, count) + 1;
    }

    /** The last index whose key may not be above it. */
    static int high(ByteBuffer bytes, int at, long head, int below, int count) {
        int above = below;
        while (above < COUNT && hintAt(bytes, at, above) == shorten(head)) {
            above++;
        }
        return above == COUNT ? count - 1 : indexOf(above, count) - 1;
    }

    private static int hintAt(ByteBuffer bytes, int at, int hint) {
        return bytes.getInt(at + Integer.BYTES * hint);
    }

    private static int indexOf(int hint, int count) {
        return (2 * hint + 1) * count / (2 * COUNT);
    }

    private static int shorten(long head) {
        return (int) (head >> Integer.SIZE);
    }
}
