package io.piotree.baselines.flash;

/**
 * The flash-friendly leaf. Every {@code rangeKeys} keys of the sorted list bound a sorted range, which is a linked list
 * of the key nodes that have come since. A key node is a slot whose extra bytes are its extension pointer: the number
 * of the next, erased until it is written once. The metadata is such a pointer to each range's first key node.
 */
final class FlashFriendlyLeaf extends AppendLeaf {
    private static final int NULL = 0xFFFF;

    FlashFriendlyLeaf(Layout layout, byte[] bytes) {
        super(layout, bytes, Character.BYTES);
    }

    static int bytes(FlashOptions options) {
        int ranges = options.leafEntries() / options.rangeKeys() + 1;
        return metadataOffset(options, Character.BYTES) + ranges * Character.BYTES;
    }

    @Override
    int findAppended(int key, int rank) {
        for (int node = view.getChar(head(rank)); node != NULL; node = view.getChar(extraOf(node))) {
            if (layout.compare(key, keyIn(node)) == 0 && isLiveIn(node)) {
                return node;
            }
        }
        return -1;
    }

    @Override
    void index(int slot, int rank) {
        int pointer = head(rank);
        while (view.getChar(pointer) != NULL) {
            pointer = extraOf(view.getChar(pointer));
        }
        programChar(pointer, slot);
    }

    /** With 32 keys a range, the second range has the keys above the 32nd, up to and including the 64th. */
    private int head(int rank) {
        return metadata + rank / layout.options.rangeKeys() * Character.BYTES;
    }
}
