package io.piotree.tree.search;

import java.util.Arrays;

/** How much of the leaves a tree's last few scans used, as a guide to how far the next should read ahead. */
public final class ScanLengths {
    private static final int REMEMBERED = 8;

    /** Little dearer than one block, and enough for most short scans. */
    static final int CHEAP = 16 << 10;

    private final int longestBatch;

    // Neither is guarded: a lost update only changes a guess.
    private final int[] lengths = new int[REMEMBERED];
    private int next;

    public ScanLengths() {
        this(Integer.MAX_VALUE);
    }

    /** For one of many scans that run side by side: each of its few batches in flight is at most this long. */
    public ScanLengths(int longestBatch) {
        this.longestBatch = longestBatch;
    }

    int longestBatch() {
        return longestBatch;
    }

    /** For the next part of a scan that has used this much: it is likely to go as far again. */
    ScanLengths after(long used) {
        ScanLengths part = new ScanLengths(longestBatch);
        Arrays.fill(part.lengths, (int) Math.min(Math.max(expected() - used, used), Integer.MAX_VALUE));
        return part;
    }

    long last() {
        return lengths[(next + REMEMBERED - 1) % REMEMBERED];
    }

    void record(long bytes) {
        int at = next;
        lengths[at] = (int) Math.min(bytes, Integer.MAX_VALUE);
        next = (at + 1) % REMEMBERED;
    }

    /** Enough for the longest, unless that would waste much on the shortest. */
    long expected() {
        long shortest = Long.MAX_VALUE;
        long longest = 0;
        for (int length : lengths) {
            shortest = Math.min(shortest, length);
            longest = Math.max(longest, length);
        }
        return Math.min(longest, Math.max(CHEAP, shortest + shortest / 16));
    }
}
