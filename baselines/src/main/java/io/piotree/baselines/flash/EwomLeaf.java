package io.piotree.baselines.flash;

import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Ross's leaf for erasable write-once memory. Its metadata is order arrays, each listing a run of slots by key. When
 * the g-th group of 32 slots fills, an array is written over the last 32 p slots, where p is the largest power of 3
 * that divides g. So the arrays that a search needs are the digits of g in base 3.
 */
final class EwomLeaf extends AppendLeaf {
    private static final int GROUP = 32;

    /** How many groups the g-th array covers, and where in the metadata it ends. */
    private static final int[] SPAN = new int[FlashOptions.MAX_ENTRIES / 2 / GROUP + 1];

    private static final int[] END = new int[SPAN.length];

    static {
        for (int g = 1; g < SPAN.length; g++) {
            SPAN[g] = g % 3 == 0 ? 3 * SPAN[g / 3] : 1;
            END[g] = END[g - 1] + SPAN[g] * GROUP * (isWide(g) ? Character.BYTES : 1);
        }
    }

    EwomLeaf(Layout layout, byte[] bytes) {
        super(layout, bytes, 0);
    }

    static int bytes(FlashOptions options) {
        return metadataOffset(options, 0) + END[options.leafEntries() / 2 / GROUP];
    }

    @Override
    int findAppended(int key, int rank) {
        int groups = appended() / GROUP;
        int found = searchArrays(groups, key);
        for (int slot = groups * GROUP; found < 0 && slot < appended(); slot++) {
            if (layout.compare(key, keyIn(slot)) == 0 && isLiveIn(slot)) {
                found = slot;
            }
        }
        return found;
    }

    @Override
    void index(int slot, int rank) {
        if ((slot + 1) % GROUP != 0) {
            return;
        }
        int g = (slot + 1) / GROUP;
        int first = (g - SPAN[g]) * GROUP;
        // The sort is stable, so of equal keys the newest is last.
        List<Integer> order = IntStream.rangeClosed(first, slot)
                .boxed()
                .sorted(Comparator.comparingInt(this::keyIn))
                .toList();
        for (int i = 0; i < order.size(); i++) {
            if (isWide(g)) {
                programChar(metadata + END[g - 1] + i * Character.BYTES, order.get(i) - first);
            } else {
                programByte(metadata + END[g - 1] + i, order.get(i) - first);
            }
        }
    }

    /** The slots that the g-th array lists, counting from 1. An array that is not yet written repeats one. */
    int[] orderArray(int g) {
        return IntStream.range(0, SPAN[g] * GROUP).map(i -> slotAt(g, i)).toArray();
    }

    /** Searches the first g groups, the largest array first. */
    private int searchArrays(int g, int key) {
        if (g == 0) {
            return -1;
        }
        int found = searchArrays(g - SPAN[g], key);
        int low = 0;
        int high = SPAN[g] * GROUP - 1;
        while (found < 0 && low <= high) {
            int middle = (low + high) >>> 1;
            int slot = slotAt(g, middle);
            int order = layout.compare(key, keyIn(slot));
            if (order == 0 && isLiveIn(slot)) {
                found = slot;
            } else if (order >= 0) {
                low = middle + 1;
            } else {
                high = middle - 1;
            }
        }
        return found;
    }

    private int slotAt(int g, int index) {
        int array = metadata + END[g - 1];
        int first = (g - SPAN[g]) * GROUP;
        return first
                + (isWide(g)
                        ? view.getChar(array + index * Character.BYTES)
                        : Byte.toUnsignedInt(bytes[array + index]));
    }

    private static boolean isWide(int g) {
        return SPAN[g] * GROUP > 1 << Byte.SIZE;
    }
}
