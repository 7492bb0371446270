package io.piotree.tree.search;

import io.piotree.entry.Bounds;
import io.piotree.tree.node.Run;

/** The indexes of those fences of a node whose ranges overlap some bounds, in the order of the walk. */
final class Overlap {
    private final Bounds bounds;
    private int next;
    private int left;

    Overlap(Bounds bounds) {
        this.bounds = bounds;
    }

    Overlap start(Run fences) {
        byte[] high = bounds.high();
        int first = fences.floor(bounds.low(), 0, bounds.low().length);
        int last = (high == null ? fences.count() : fences.ceilingFrom(first + 1, high)) - 1;
        next = bounds.descending() ? last : first;
        left = last - first + 1;
        return this;
    }

    int left() {
        return left;
    }

    boolean isDone() {
        return left == 0;
    }

    int peek() {
        return next;
    }

    int nextIndex() {
        left--;
        return bounds.descending() ? next-- : next++;
    }
}
