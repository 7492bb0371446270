package io.piotree.kafka.state;

import io.piotree.Cursor;
import io.piotree.KeyRange;
import io.piotree.PioTree;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * The spans of time that a store has keys in. Each key starts with its segment's number, so one range delete drops all
 * that have expired, unread. One thread changes this, and any may read it.
 */
public final class Segments {
    /** The number of the keys that never expire. It sorts last. */
    public static final long FOR_EVER = -1;

    private final long millis;

    /** Ascending, and replaced at each change. */
    private volatile long[] present = {};

    Segments(long millis, PioTree entries) {
        this.millis = millis;
        for (long number = 0; millis > 0 && number >= 0; number++) {
            try (Cursor first = entries.scan(KeyRange.between(startOf(number), startOf(FOR_EVER)))) {
                if (!first.next()) {
                    break;
                }
                number = ByteBuffer.wrap(first.key()).getLong();
                add(number);
            }
        }
    }

    public long of(long time) {
        return Math.max(0, time) / millis;
    }

    /** The first time of the same segment. */
    public long startAround(long time) {
        return of(time) * millis;
    }

    public long lastTimeOf(long number) {
        return number * millis + Math.min(millis - 1, Long.MAX_VALUE - number * millis);
    }

    /** The segment of a time, which is about to be given a key. */
    public long toWrite(long time) {
        long number = of(time);
        if (Arrays.binarySearch(present, number) < 0) {
            add(number);
        }
        return number;
    }

    /** Those that may have keys of these times, ascending. */
    public long[] within(long from, long to) {
        long[] all = present;
        int first = Arrays.binarySearch(all, of(from));
        int last = Arrays.binarySearch(all, of(to));
        return to < from
                ? new long[0]
                : Arrays.copyOfRange(all, first < 0 ? -first - 1 : first, last < 0 ? -last - 1 : last + 1);
    }

    /** Forgets those that end before this time, and returns their keys; or null if there are none. */
    @Nullable
    KeyRange dropBefore(long time) {
        if (present.length == 0 || present[0] >= of(time)) {
            return null;
        }
        present = LongStream.of(present).filter(number -> number >= of(time)).toArray();
        return KeyRange.between(startOf(0), startOf(of(time)));
    }

    private void add(long number) {
        present = LongStream.concat(LongStream.of(present), LongStream.of(number))
                .sorted()
                .toArray();
    }

    private static byte[] startOf(long number) {
        return ByteBuffer.allocate(Long.BYTES).putLong(number).array();
    }
}
