package io.piotree.tree.node;

import java.util.function.LongSupplier;

/**
 * Sizes new filters so that all of them together take about a given amount of memory. They live in the internal nodes,
 * and a filter that pushed those out of the cache would cost more reads than it saved. So filters thin out as the data
 * grows, and the base's goes first: it only helps absent keys, while the runs' helps every lookup.
 *
 * @param dataBytes gives the size of all the leaves that share this memory
 */
public record FilterSizes(long memory, LongSupplier dataBytes) {
    private static final int BITS_PER_KEY = 10;
    private static final int BITS_PER_VALUE = 16;

    /** Runs only reach this density just before the leaf is shrunk. */
    private static final int BITS_PER_APPENDED_KEY = 8;

    /** With fewer, a filter lets through over a quarter of the keys that it should stop. */
    private static final int FEWEST_BITS_PER_KEY = 3;

    /** The most of a leaf's size that its filters take, which bounds the parent's entry. */
    private static final double LARGEST_SHARE = 1.0 / 24;

    public int forBase(int keys, int baseBytes, int leafBytes) {
        int appendable = (int) ((long) keys * Math.max(0, leafBytes - baseBytes) / baseBytes);
        return size(keys, BITS_PER_KEY, allowance(leafBytes) - forRuns(appendable, leafBytes));
    }

    public int forRuns(int keys, int leafBytes) {
        return size(keys, BITS_PER_APPENDED_KEY, allowance(leafBytes));
    }

    /** Each of these keys stands for over 8 KiB of data, so they never thin out. Where most keys would match, none. */
    public static int forOutsideValues(int values, int keys, int baseBytes) {
        return 2 * values > keys ? 0 : size(values, BITS_PER_VALUE, Math.max(2, (int) (baseBytes * LARGEST_SHARE)));
    }

    private int allowance(int leafBytes) {
        return (int) (leafBytes * Math.min(LARGEST_SHARE, (double) memory / dataBytes.getAsLong()));
    }

    private static int size(int keys, int bitsPerKey, int allowance) {
        int bytes = Math.min(allowance, (keys * bitsPerKey + Byte.SIZE - 1) / Byte.SIZE);
        return bytes * Byte.SIZE < keys * FEWEST_BITS_PER_KEY ? 0 : bytes;
    }
}
