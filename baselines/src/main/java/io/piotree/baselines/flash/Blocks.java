package io.piotree.baselines.flash;

import io.piotree.baselines.flash.chip.Chip;
import java.util.ArrayDeque;
import java.util.Deque;

/** The chip as blocks of node-sized slots, and the list of those that are erased and unused. */
final class Blocks {
    final Chip chip;
    final int slots;
    final int nodePages;
    final int pageBytes;

    /** First in, first out, which spreads the wear. */
    private final Deque<Integer> free = new ArrayDeque<>();

    private final byte[] inTransit;

    record Address(int block, int slot) {}

    Blocks(Chip chip, Layout layout) {
        this.chip = chip;
        nodePages = layout.nodePages;
        slots = chip.spec().pagesPerBlock() / nodePages;
        pageBytes = chip.spec().pageBytes();
        inTransit = new byte[layout.nodeBytes];
        for (int block = 0; block < chip.spec().blocks(); block++) {
            if (chip.nextPage(block) > 0) {
                throw new IllegalArgumentException("an index needs an erased chip, and block " + block + " is not");
            }
            free.add(block);
        }
    }

    int take() {
        if (free.isEmpty()) {
            throw full();
        }
        return free.remove();
    }

    void release(int block) {
        if (chip.nextPage(block) > 0) {
            chip.erase(block);
        }
        free.add(block);
    }

    int freeCount() {
        return free.size();
    }

    IllegalStateException full() {
        return new IllegalStateException("the chip's " + chip.spec().blocks() + " blocks are full");
    }

    /** The lowest slot that the order of pages still lets be written; {@link #slots} if there is none. */
    int nextSlot(int block) {
        return chip.nextPage(block) / nodePages;
    }

    byte[] read(Address from) {
        return read(from, new byte[inTransit.length]);
    }

    void write(Address to, byte[] node) {
        for (int page = 0; page < nodePages; page++) {
            program(to, node, page);
        }
    }

    /** Programs one page of a node. */
    void program(Address to, byte[] node, int page) {
        chip.program(to.block, to.slot * nodePages + page, 0, node, page * pageBytes, pageBytes);
    }

    void copy(Address from, Address to) {
        write(to, read(from, inTransit));
    }

    private byte[] read(Address from, byte[] into) {
        for (int page = 0; page < nodePages; page++) {
            chip.read(from.block, from.slot * nodePages + page, into, page * pageBytes);
        }
        return into;
    }
}
