package io.piotree.baselines.flash;

import io.piotree.baselines.flash.chip.Chip;
import io.piotree.baselines.flash.chip.ChipSpec;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** What the nodes of one index share: their size, and the order of keys, which counts its uses. */
final class Layout {
    final FlashOptions options;
    final int nodePages;
    final int nodeBytes;
    private long comparisons;

    Layout(ChipSpec chip, FlashOptions options, int leafBytes) {
        this.options = options;
        nodePages = (Math.max(leafBytes, SortedNode.internalBytes(options)) - 1) / chip.pageBytes() + 1;
        nodeBytes = nodePages * chip.pageBytes();
        if (2 * nodePages > chip.pagesPerBlock()) {
            throw new IllegalArgumentException(
                    "a block of " + chip.pagesPerBlock() + " pages must hold two nodes of " + nodePages + " pages");
        }
    }

    /** A node's worth of erased bytes, but for the first, which says what kind of image they are. */
    byte[] blank(byte kind) {
        byte[] bytes = new byte[nodeBytes];
        Arrays.fill(bytes, Chip.ERASED);
        bytes[0] = kind;
        return bytes;
    }

    int compare(int key, int other) {
        comparisons++;
        return Integer.compare(key, other);
    }

    long comparisons() {
        return comparisons;
    }

    /** As {@link Arrays#binarySearch(int[], int)}, over keys that lie {@code stride} bytes apart. */
    int binarySearch(ByteBuffer keys, int start, int stride, int count, int key) {
        int low = 0;
        int high = count - 1;
        while (low <= high) {
            int middle = (low + high) >>> 1;
            int order = compare(key, keys.getInt(start + middle * stride));
            if (order == 0) {
                return middle;
            } else if (order > 0) {
                low = middle + 1;
            } else {
                high = middle - 1;
            }
        }
        return ~low;
    }
}
