package io.piotree.sim;

import io.piotree.io.Bookmarks;
import java.io.Closeable;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/** Those of one simulated disk. No crash state has any. */
final class SimulatedBookmarks implements Bookmarks {
    private final Queue<Long> held = new ConcurrentLinkedQueue<>();
    private volatile long floor;

    @Override
    public Closeable hold(long number) {
        held.add(number);
        return () -> held.remove(number);
    }

    @Override
    public boolean anyWithin(long from, long to) {
        return held.stream().anyMatch(number -> number >= from && number < to);
    }

    @Override
    public long floor() {
        return floor;
    }

    @Override
    public void setFloor(long number) {
        floor = number;
    }

    @Override
    public void close() {}
}
