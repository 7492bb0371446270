package io.piotree.tree.search;

import io.piotree.tree.node.Leaf;
import java.util.Arrays;

/**
 * A tree's last few scans. How much of the leaves they used is a guide to how far the next should read ahead, and the
 * prefixes that their keys shared to what the filters of new runs should have.
 */
public final class ScanHistory {
    private static final int REMEMBERED = 8;

    private final int longestBatch;

    // None is guarded: a lost update only changes a guess. A scan that ended in its first segment has a length of 0.
    private final int[] lengths = new int[REMEMBERED];
    private final int[] prefixes = new int[REMEMBERED];
    private int last;
    private int repeats = REMEMBERED;

    public ScanHistory() {
        this(Integer.MAX_VALUE);
    }

    /** For one of many scans that run side by side: each of its few batches in flight is at most this long. */
    public ScanHistory(int longestBatch) {
        this.longestBatch = longestBatch;
    }

    /** As many bytes as the keys of most scans have had in common; or 0. */
    public int prefixLength() {
        int[] sorted = prefixes.clone();
        Arrays.sort(sorted);
        return Math.min(sorted[REMEMBERED / 2 - 1], Leaf.MAX_PREFIX);
    }

    /** Where scans are all alike it writes nothing, so that their threads do not meet here. */
    void record(long bytes, int prefixLength) {
        int length = (int) Math.min(bytes, Integer.MAX_VALUE);
        boolean same = lengths[last] == length && prefixes[last] == prefixLength;
        if (!same || repeats < REMEMBERED) {
            int at = (last + 1) % REMEMBERED;
            lengths[at] = length;
            prefixes[at] = prefixLength;
            last = at;
            repeats = same ? repeats + 1 : 1;
        }
    }

    /** Whether all but one ended in their first segment. */
    boolean isShort() {
        int longer = 0;
        for (int length : lengths) {
            longer += length > 0 ? 1 : 0;
        }
        return longer <= 1;
    }

    /** For a scan that has used this much so far, and may be expected to go at least this much further. */
    ReadAhead.Reach reach(long used, long further) {
        long shortest = Long.MAX_VALUE;
        long longest = 0;
        for (int length : lengths) {
            shortest = Math.min(shortest, length);
            longest = Math.max(longest, length);
        }
        // Enough for the longest, unless that would waste much on the shortest.
        long expected = Math.min(longest, Math.max(ReadAhead.CHEAP, shortest + shortest / 16));
        return new ReadAhead.Reach(Math.max(expected - used, further), longestBatch);
    }
}
