package io.piotree;

import java.time.Instant;
import java.time.InstantSource;
import java.util.concurrent.atomic.AtomicLong;

/** A clock that moves only when it is told to. */
final class TestClock implements InstantSource {
    private final AtomicLong millis = new AtomicLong();

    @Override
    public Instant instant() {
        return Instant.ofEpochMilli(millis.get());
    }

    void set(long time) {
        millis.set(time);
    }

    void advance(long by) {
        millis.addAndGet(by);
    }
}
