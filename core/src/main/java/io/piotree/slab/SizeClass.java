package io.piotree.slab;

import static java.util.Objects.requireNonNull;

import io.piotree.io.Alignment;
import io.piotree.io.os.Pages;
import io.piotree.io.os.Slab;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The places for blocks of one size. The lowest is given out first, so that the last slabs can be given back. */
final class SizeClass {
    /** A new slab adds about this part, which bounds the room that lies idle. */
    private static final int GROWTH = 32;

    /** The slots from {@code first} up to {@code end}. */
    private record Stretch(Slab slab, int first, int end) {}

    private final int size;

    /** In order. Those past the ones in use have been given back, and keep only their addresses. */
    private final List<Stretch> stretches = new ArrayList<>();

    /** The first slot of each, and one more for the next. */
    private int[] firsts = {0};

    /** For each slot in use. */
    private final List<@Nullable Block> blocks = new ArrayList<>();

    private final BitSet taken = new BitSet();
    private int firstFree;
    private int count;
    private long bytes;

    SizeClass(int size) {
        this.size = size;
    }

    /** What its slabs take. */
    long bytes() {
        return bytes;
    }

    /**
     * Gives the block a place here. If it has one, so many bytes at its start and at its end are carried over, and the
     * caller must vacate that.
     */
    void place(Block block, int head, int tail) {
        int slot = taken.nextClearBit(firstFree);
        Stretch stretch = slot < blocks.size() ? stretchOf(slot) : addSlab();
        ByteBuffer to = stretch.slab().bytes();
        int at = (slot - stretch.first()) * size;
        ByteBuffer from = block.bytes();
        if (from != null) {
            to.put(at, from, block.offset(), head);
            to.put(at + size - tail, from, block.offset() + block.capacity() - tail, tail);
        }
        block.moveTo(to, at, size, null);
        block.slot = slot;
        blocks.set(slot, block);
        taken.set(slot);
        firstFree = slot + 1;
        count++;
    }

    void vacate(int slot) {
        blocks.set(slot, null);
        taken.clear(slot);
        firstFree = Math.min(firstFree, slot);
        count--;
    }

    /** Empties the last slabs into the gaps and gives them back, up to about so many bytes and all but some room. */
    void compact(long most) {
        for (long before = bytes; !blocks.isEmpty() && before - bytes < most; ) {
            Stretch last = stretchOf(blocks.size() - 1);
            if (count + count / GROWTH > last.first()) {
                return;
            }
            for (int slot = taken.nextSetBit(last.first()); slot >= 0; slot = taken.nextSetBit(slot + 1)) {
                place(requireNonNull(blocks.get(slot)), size, 0);
                vacate(slot);
            }
            blocks.subList(last.first(), last.end()).clear();
            bytes -= last.slab().length();
            last.slab().giveBack();
        }
    }

    Stream<Block> blocks() {
        return taken.stream().mapToObj(slot -> requireNonNull(blocks.get(slot)));
    }

    private Stretch stretchOf(int slot) {
        int found = Arrays.binarySearch(firsts, slot);
        return stretches.get(found >= 0 ? found : -found - 2);
    }

    private Slab slabFor(int slots) {
        if (slots >= Slab.HUGE / 2 / size) {
            Slab huge = Slab.several(1, Slab.HUGE).get(0);
            huge.preferHugePages();
            return huge;
        }
        // So many of the larger sizes end on a page.
        int unit = size < Pages.SIZE ? 1 : Math.max(1, Pages.SIZE / Integer.lowestOneBit(size));
        return new Slab(size * Alignment.up(slots, unit));
    }

    private Stretch addSlab() {
        int first = blocks.size();
        if (first == firsts[stretches.size()]) {
            Slab slab = slabFor(Math.max(1, first / GROWTH));
            int[] longer = Arrays.copyOf(firsts, firsts.length + 1);
            longer[firsts.length] = first + slab.length() / size;
            stretches.add(new Stretch(slab, first, longer[firsts.length]));
            firsts = longer;
        }
        Stretch stretch = stretchOf(first);
        blocks.addAll(Collections.nCopies(stretch.end() - stretch.first(), null));
        bytes += stretch.slab().length();
        return stretch;
    }
}
