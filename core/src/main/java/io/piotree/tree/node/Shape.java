package io.piotree.tree.node;

import io.piotree.io.Alignment;

/**
 * How nodes are sized.
 *
 * @param leafSize the most that a leaf grows to by appends, unless one entry is larger
 * @param segmentLimit about the most that a lookup reads of a leaf's base, unless one entry is larger: a power of two
 * @param nodeSize the size at which an internal node splits
 * @param packedAppends whether a run may go right after the last, or starts on a fresh tear unit
 * @param compresses whether segments and outside values are compressed where that pays
 */
public record Shape(int leafSize, int segmentLimit, int nodeSize, boolean packedAppends, boolean compresses) {
    public static final int MIN_LEAF = 256;

    /** Its leaves are the largest. */
    public static final Shape USUAL = new Shape(64 << 10, 4 << 10, 8 << 10, true, true);

    /** Each run adds a search to a lookup that reaches the runs, and a cursor to a scan. */
    public static final int MAX_APPENDS = 24;

    /** A scan has to skip the deletes in a leaf's runs. So many, and the next flush to reach it shrinks it. */
    public static final int MANY_DELETES = 128;

    /** So that a tree of the longest keys still branches. */
    public static final int MIN_FANOUT = 4;

    /** A leaf's size is that on the disk, as long as it inflates to no more than so many times that. */
    public static final int MOST_EXPANSION = 3;

    /** The size at which a node of this level splits. A leaf's base leaves a quarter for runs. */
    public int splitSize(int level) {
        return level == 0 ? leafSize - leafSize / 4 : nodeSize;
    }

    public boolean isUnderflow(NodeRef node, int level) {
        return (level == 0 ? new Leaf(node).inflatedLength() : node.length()) < splitSize(level) / 3;
    }

    /** What a lookup reads of a leaf's base. */
    public int segmentSize() {
        return segmentSize(leafSize, segmentLimit);
    }

    public static int segmentSize(int leafSize, int segmentLimit) {
        return Math.min(segmentLimit, Integer.highestOneBit(leafSize / 4));
    }

    public int longestLeaf() {
        return Math.min(leafSize, Run.LONGEST_NARROW);
    }

    /** The bytes to set aside for a leaf with a base of this length. */
    public int roomFor(int base, int tearUnit) {
        int room = packedAppends ? base + base / 3 : Alignment.up(base, tearUnit) + Math.max(tearUnit, base / 3);
        return Math.max(base, Math.min(room, leafSize));
    }

    /** Where a run starts in a leaf of this length. Packing is not worth its read and its image for a small gap. */
    public int appendAt(int length, int runLength, int capacity, int tearUnit) {
        int aligned = Alignment.up(length, tearUnit);
        boolean smallGap = aligned - length <= runLength / 3 && aligned + runLength <= capacity;
        return packedAppends && !smallGap ? length : aligned;
    }
}
