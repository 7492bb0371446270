package io.piotree.tree.node;

import io.piotree.storage.DataFile;
import io.piotree.storage.Span;

/**
 * Where a segment lies, and what it must hold.
 *
 * @param block the first of its node's extent
 * @param index which of the node's segments it is
 * @param offset from the start of the extent
 * @param length as it is stored
 * @param checksum kept by the parent, so a lost or misdirected write is caught like a flipped bit
 */
public record SegmentRef(int block, int index, int offset, int length, int checksum) {
    // The indexes of a leaf's base come before these.
    /** An internal node's one segment, or the list of a buffer's runs. */
    static final int INTERNAL = Leaf.MAX_SEGMENTS;

    static final int INTERNAL_OF_FORMAT_1 = INTERNAL + 1;
    /** A leaf's appended runs. */
    public static final int APPENDED = INTERNAL + 2;
    /** The filter of a leaf's base. */
    static final int FILTER = INTERNAL + 3;
    /** An outside value. It is no segment, but is cached among them. */
    static final int VALUE = INTERNAL + 4;

    static final int INDEXES = INTERNAL + 5;

    public Span spanIn(DataFile data) {
        return new Span(data.positionOf(block) + offset, length);
    }

    public boolean isOfBase() {
        return index < INTERNAL;
    }

    boolean isInternal() {
        return index == INTERNAL || index == INTERNAL_OF_FORMAT_1;
    }

    boolean isOneRun() {
        return index < APPENDED;
    }
}
