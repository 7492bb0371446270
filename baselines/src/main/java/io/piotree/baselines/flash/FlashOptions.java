package io.piotree.baselines.flash;

/**
 * An index's parameters. A node takes the fewest whole pages that hold both a full leaf and a full internal node.
 *
 * @param frames the nodes that the buffer pool holds: at least 2
 * @param leafEntries the most entries in a leaf: 4 to 16,384
 * @param fanout the most children of an internal node: 4 to 16,384
 * @param valueBytes the length of every value: 0 to 1,024
 * @param logBlocks FAST's log blocks, or the most replacement blocks that FMAX has at once: at least 2
 * @param rangeKeys the keys of a flash-friendly leaf's sorted list that make one sorted range: 1 to 16,384
 * @param k the levels from one of the LA-tree's buffers to the next: at least 1
 */
public record FlashOptions(
        int frames, int leafEntries, int fanout, int valueBytes, int logBlocks, int rangeKeys, int k) {
    static final int MAX_ENTRIES = 16_384;

    public FlashOptions {
        require("frames", frames, 2, Integer.MAX_VALUE);
        require("leafEntries", leafEntries, 4, MAX_ENTRIES);
        require("fanout", fanout, 4, MAX_ENTRIES);
        require("valueBytes", valueBytes, 0, 1024);
        require("logBlocks", logBlocks, 2, Integer.MAX_VALUE);
        require("rangeKeys", rangeKeys, 1, MAX_ENTRIES);
        require("k", k, 1, Integer.MAX_VALUE);
    }

    /** The d-IPL paper's nodes of 8 KiB, with 16 log blocks, sorted ranges of 32 keys, and a buffer at each level. */
    public static FlashOptions of(int frames) {
        return new FlashOptions(frames, 510, 840, 12, 16, 32, 1);
    }

    public FlashOptions withNodes(int leafEntries, int fanout, int valueBytes) {
        return new FlashOptions(frames, leafEntries, fanout, valueBytes, logBlocks, rangeKeys, k);
    }

    public FlashOptions withLogBlocks(int logBlocks) {
        return new FlashOptions(frames, leafEntries, fanout, valueBytes, logBlocks, rangeKeys, k);
    }

    public FlashOptions withRangeKeys(int rangeKeys) {
        return new FlashOptions(frames, leafEntries, fanout, valueBytes, logBlocks, rangeKeys, k);
    }

    public FlashOptions withK(int k) {
        return new FlashOptions(frames, leafEntries, fanout, valueBytes, logBlocks, rangeKeys, k);
    }

    private static void require(String name, int value, int least, int most) {
        if (value < least || value > most) {
            String range = most == Integer.MAX_VALUE ? "at least " + least : "from " + least + " to " + most;
            throw new IllegalArgumentException(name + " must be " + range + ", not " + value);
        }
    }
}
