package io.piotree.engine.backup;

import io.piotree.entry.Entry;

/**
 * Where some ascending entries lie.
 *
 * @param length in the pack
 * @param weight of its entries. One in a delta weighs at least what it hides.
 */
record Piece(long pack, long offset, long length, long weight) {
    /** About what an entry's lengths take. */
    private static final int FRAMING = 3;

    static long weightOf(Entry entry) {
        return (long) FRAMING + entry.keyLength() + entry.valueLength();
    }
}
