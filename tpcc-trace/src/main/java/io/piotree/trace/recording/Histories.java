package io.piotree.trace.recording;

import io.piotree.Cursor;
import io.piotree.KeyRange;
import io.piotree.PioTree;
import io.piotree.trace.model.Keys;
import io.piotree.trace.model.Kind;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Decides when each entry is inserted and deleted, from all that happened to its TID.
 *
 * <p>A trace's scan is an instant, at the real one's start, and must find every entry that the real one returned. So an
 * insert moves to just before any earlier scan that returned it. A delete comes when the entry was first found dead, or
 * just after the last scan that returned it: marking it dead is only a hint, and other sessions may still see it.
 *
 * <p>The server goes on writing while its indexes are copied, so the trace begins only when the copy is done. What is
 * loaded is each entry, copied or added, whose stay includes that instant.
 */
final class Histories {
    private static final byte BORN = 0;
    private static final byte DEAD = 1;
    private static final byte RETURNED = 2;
    private static final byte PLANNED = 3;
    private static final long NEVER = Long.MAX_VALUE;

    /** By index, TID and stamp. */
    private final PioTree events;

    private final Timeline timeline;

    /** The position at which the trace begins. */
    private long beginning;

    /** One entry's stay in its index, in positions of the timeline. */
    private static final class Life {
        final long oid;
        final byte[] entry;

        /** Its insert may move no earlier. */
        final long floor;

        /** Whether the insert is known to have happened: it finished, or a scan returned the entry. */
        boolean real;

        long birth;
        long death = NEVER;
        long lastReturned;

        Life(long oid, byte[] entry, long birth, long floor) {
            this.oid = oid;
            this.entry = entry;
            this.birth = birth;
            this.floor = floor;
        }
    }

    Histories(PioTree events, Timeline timeline) {
        this.events = events;
        this.timeline = timeline;
    }

    void beginAt(long stamp) {
        beginning = Timeline.at(stamp);
    }

    void planned(long oid, long stamp, byte[] entry) {
        put(PLANNED, oid, stamp, entry);
    }

    /** It replaces the plan with this stamp. An entry that was copied has the stamp 0. */
    void added(long oid, long stamp, byte[] entry) {
        put(BORN, oid, stamp, entry);
    }

    private void put(byte event, long oid, long stamp, byte[] entry) {
        put(
                oid,
                Keys.tidOf(entry),
                stamp,
                ByteBuffer.allocate(1 + entry.length).put(event).put(entry).array());
    }

    void foundDead(long oid, long stamp, long tid) {
        put(oid, tid, stamp, new byte[] {DEAD});
    }

    void returned(long oid, long stamp, long tid, long scanStart) {
        put(
                oid,
                tid,
                stamp,
                ByteBuffer.allocate(1 + Long.BYTES)
                        .put(RETURNED)
                        .putLong(scanStart)
                        .array());
    }

    private void put(long oid, long tid, long stamp, byte[] value) {
        events.put(
                ByteBuffer.allocate(3 * Long.BYTES)
                        .putLong(oid)
                        .putLong(tid)
                        .putLong(stamp)
                        .array(),
                value);
    }

    /** Puts the writes on the timeline, and reports the index of each entry that was returned but never added. */
    void settle(LongConsumer unknown, Runnable check) {
        Life life = null;
        try (Cursor cursor = events.scan(KeyRange.all())) {
            while (cursor.next()) {
                check.run();
                ByteBuffer key = ByteBuffer.wrap(cursor.key());
                long oid = key.getLong();
                long tid = key.getLong();
                long position = Timeline.at(key.getLong());
                if (life != null && (life.oid != oid || Keys.tidOf(life.entry) != tid)) {
                    end(life);
                    life = null;
                }
                ByteBuffer value = ByteBuffer.wrap(cursor.value());
                byte event = value.get();
                if (event == BORN || event == PLANNED) {
                    life = begin(life, oid, Timeline.take(value, value.remaining()), position);
                    life.real = event == BORN;
                } else if (life != null && event == DEAD) {
                    life.death = Math.min(life.death, position);
                } else if (life != null) {
                    long scan = Timeline.at(value.getLong());
                    life.real = true;
                    life.birth = Math.min(life.birth, Math.max(scan - 1, life.floor));
                    life.lastReturned = Math.max(life.lastReturned, scan);
                } else if (event == RETURNED) {
                    unknown.accept(oid);
                }
            }
        }
        if (life != null) {
            end(life);
        }
    }

    // A TID is reused only once its entry is gone, even if nobody saw it go.
    private Life begin(@Nullable Life previous, long oid, byte[] entry, long position) {
        long floor = Timeline.LOADED + 1;
        if (previous != null) {
            previous.death = Math.min(previous.death, position - 1);
            long gone = end(previous);
            floor = Arrays.equals(previous.entry, entry) ? gone : floor;
        }
        return new Life(oid, entry, position, floor);
    }

    /** Returns the earliest position at which the same entry may be inserted again. */
    private long end(Life life) {
        long gone = Math.max(life.death, life.lastReturned + 1);
        if (!life.real || gone <= beginning) {
            return life.floor;
        }
        if (life.birth <= beginning) {
            timeline.putLoad(life.oid, life.entry);
        } else {
            timeline.putWrite(life.birth, life.oid, Kind.INSERT, life.entry);
        }
        if (gone != NEVER) {
            timeline.putWrite(gone, life.oid, Kind.DELETE, life.entry);
        }
        return gone;
    }
}
