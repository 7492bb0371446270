package io.piotree.entry;

import java.time.Clock;
import java.time.InstantSource;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** A store's time, in milliseconds: the most that its clock has ever shown. Safe across threads. */
public final class Time {
    /**
     * What the files say of it.
     *
     * @param ownClock whether it is not the system's time. Then it stands still in an open that is given no clock, or
     *     the tool could expire all that a job keeps by event time.
     */
    public record Stored(long millis, boolean ownClock) {
        public static final Stored NEW = new Stored(0, false);
    }

    private final boolean ownClock;
    private final @Nullable InstantSource clock;
    private final AtomicLong highest = new AtomicLong();

    /** The most that recovery would find. */
    private final AtomicLong recorded = new AtomicLong();

    private volatile Runnable recorder = () -> {};

    public Time(@Nullable InstantSource given, Stored stored) {
        ownClock = given == null ? stored.ownClock() : !isTheSystems(given);
        clock = given != null || ownClock ? given : InstantSource.system();
        recorded(stored.millis());
    }

    private static boolean isTheSystems(InstantSource source) {
        return source.equals(InstantSource.system())
                || (source instanceof Clock zoned && zoned.equals(Clock.system(zoned.getZone())));
    }

    public long now() {
        long read = clock == null ? 0 : Math.min(clock.millis(), Tag.NEVER - 1);
        long seen = highest.get();
        return read <= seen ? seen : highest.accumulateAndGet(read, Math::max);
    }

    /** It does not ask the clock. */
    public Stored toStore() {
        return new Stored(highest.get(), ownClock);
    }

    /** For a reader, who will go by the answer. Before it first hears yes, the time is recorded. */
    public boolean hasPassed(long expiry) {
        if (expiry <= recorded.get()) {
            return true;
        } else if (expiry == Tag.NEVER || expiry > now()) {
            return false;
        }
        recorder.run();
        return true;
    }

    /** The files now have this time. */
    public void recorded(long time) {
        highest.accumulateAndGet(Math.min(time, Tag.NEVER - 1), Math::max);
        recorded.accumulateAndGet(Math.min(time, Tag.NEVER - 1), Math::max);
    }

    public void recordWith(Runnable action) {
        recorder = action;
    }
}
