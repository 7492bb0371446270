package io.piotree.opq;

/**
 * The offsets of a page's live entries, by ascending key: each key's last, and <i>beneath</i> operands each older entry
 * that they apply to.
 */
final class Order {
    static final Order EMPTY = new Order(0);

    /** Offsets are even. */
    private static final int BENEATH = 1;

    private final char[] places;
    private int size;

    Order(int capacity) {
        places = new char[capacity];
    }

    void add(int at, boolean isBeneath) {
        places[size++] = (char) (at | (isBeneath ? BENEATH : 0));
    }

    int size() {
        return size;
    }

    boolean isEmpty() {
        return size == 0;
    }

    int at(int index) {
        return places[index] & ~BENEATH;
    }

    /** Whether it has the key of the one before it. */
    boolean isBeneath(int index) {
        return (places[index] & BENEATH) != 0;
    }

    /** The index of the next key's first entry, or the size. */
    int keyAfter(int index) {
        int next = index + 1;
        while (next < size && isBeneath(next)) {
            next++;
        }
        return next;
    }

    /** Takes where a key starts, or the size. Returns where the one before it starts, or -1. */
    int keyBefore(int index) {
        int previous = index - 1;
        while (previous > 0 && isBeneath(previous)) {
            previous--;
        }
        return previous;
    }
}
