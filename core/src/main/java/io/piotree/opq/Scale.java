package io.piotree.opq;

/**
 * How a page turns keys into <i>ranks</i> of 16 bits, which never fall as keys rise. It passes over the prefix that the
 * page's keys shared when it was made, and spreads the next eight bytes over the ranks, from those of its first entry
 * to those of its last. Keys that come later and lie outside get the lowest or the highest. A scale is packed in an
 * int.
 */
final class Scale {
    static final int HIGHEST = Character.MAX_VALUE;

    // For the ends of a range. No key has either.
    static final int BELOW_ALL = -1;
    static final int ABOVE_ALL = HIGHEST + 1;

    /** For a page of one key, which says nothing of those to come. */
    static final int WIDEST = of(0, Long.MIN_VALUE, Long.MAX_VALUE);

    private Scale() {}

    /** Takes the heads of what follows the prefix in the first key and the last. */
    static int of(int prefix, long first, long last) {
        int shift = Math.max(0, Long.SIZE - Long.numberOfLeadingZeros(last - first) - Character.SIZE);
        return prefix << Byte.SIZE | shift;
    }

    static int prefixOf(int scale) {
        return scale >>> Byte.SIZE;
    }

    /** Of a key that has the prefix. */
    static int rank(int scale, long first, long head) {
        long steps = head < first ? 0 : (head - first) >>> (scale & 0xff);
        return Long.compareUnsigned(steps, HIGHEST) < 0 ? (int) steps : HIGHEST;
    }
}
