package io.piotree.cache;

import io.piotree.io.os.Slab;

/** A slab, and the account of the items that have been appended to it. Guarded by the cache's lock. */
final class CacheSlab {
    /** An address is a slab's number, and then so many bits of an offset. */
    private static final int OFFSET_BITS = 19;

    final int number;
    final Slab memory;

    // While it is in use.
    Lane lane = Lane.NODES;
    /** Rises with each slab that the cache opens. */
    long serial;

    int used;

    /** How many of its items the index refers to, and their bytes. */
    int items;

    int live;

    /** How much of it takes memory. */
    int resident;

    CacheSlab(int number, Slab memory) {
        this.number = number;
        this.memory = memory;
    }

    static int numberOf(long address) {
        return (int) (address >>> OFFSET_BITS);
    }

    static int offsetOf(long address) {
        return ((int) address & ((1 << OFFSET_BITS) - 1)) * Item.ALIGNMENT;
    }

    long addressOf(int offset) {
        return ((long) number << OFFSET_BITS) | (offset / Item.ALIGNMENT);
    }

    Item itemAt(int offset) {
        return new Item(memory.bytes(), offset);
    }

    boolean hasRoomFor(int size) {
        return used + size <= memory.length();
    }

    int dead() {
        return used - live;
    }
}
