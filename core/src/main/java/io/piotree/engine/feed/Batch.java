package io.piotree.engine.feed;

import java.util.List;

/**
 * One commit's changes. Those of a large one lie in the archive, in <i>pieces</i> that follow the ones that it has
 * here.
 *
 * @param position where it ends
 * @param serial which commit past the log it is, if it has pieces
 */
public record Batch(long position, List<Event> events, long serial, int pieces) {
    public static Batch of(long position, List<Event> events) {
        return new Batch(position, events, 0, 0);
    }

    public Batch at(long end) {
        return new Batch(end, events, serial, pieces);
    }
}
