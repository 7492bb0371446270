package io.piotree.kafka.stores;

import io.piotree.kafka.state.LocalState;
import io.piotree.kafka.state.Segments;
import io.piotree.kafka.state.Sink;
import io.piotree.kafka.state.Span;
import io.piotree.kafka.state.View;
import io.piotree.kafka.state.Walk;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.apache.kafka.streams.state.VersionedRecord;
import org.jspecify.annotations.Nullable;

/**
 * One key's versions. The latest never expires, unless it is a delete. Any other lies in the segment of the time when
 * the next began, or in a later one if that came out of order. So it lasts while a read could still ask for it.
 *
 * <pre>
 * the latest:  u64 all ones, the key                     -&gt;  u64 time, the value
 * another:     u64 segment, u16 length, the key, u64 time  -&gt;  u8 1 and the value, or nothing for a delete
 * </pre>
 */
final class History {
    /** For a version that no other follows. */
    static final long NO_END = -1;

    /** Its value is null for a delete. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared or hashed.
    private record Version(long segment, long time, byte @Nullable [] value) {}

    private final View view;
    private final byte[] key;
    private final @Nullable Version latest;

    History(View view, byte[] key) {
        this.view = view;
        this.key = key;
        byte[] stored = view.get(latestKey());
        latest = stored == null
                ? null
                : new Version(
                        Segments.FOR_EVER,
                        ByteBuffer.wrap(stored).getLong(),
                        Arrays.copyOfRange(stored, Long.BYTES, stored.length));
    }

    /** Returns when the next version begins. The latest is written last, so that a crash loses none. */
    long put(Sink sink, long time, byte @Nullable [] value) {
        LocalState.check(olderKey(0, time), value);
        Version next = null;
        Version replaced = null;
        if (latest == null || time < latest.time) {
            next = firstFrom(time);
            if (next != null && next.time == time) {
                replaced = next;
                next = time == Long.MAX_VALUE ? null : firstFrom(time + 1);
            }
        } else if (time > latest.time) {
            putOlder(sink, time, latest.time, latest.value);
        }
        boolean isLatest = next == null && value != null;
        long segment = isLatest ? Segments.FOR_EVER : putOlder(sink, next == null ? time : next.time, time, value);
        if (next == null && (isLatest || latest != null)) {
            sink.put(latestKey(), value == null ? null : withTime(time, value));
        }
        if (replaced != null && replaced.segment != segment) {
            sink.put(olderKey(replaced.segment, time), null);
        }
        return next == null ? NO_END : next.time;
    }

    /** The version at a time. Before the first time that is kept, only the latest counts. */
    @Nullable
    VersionedRecord<byte[]> at(long time, long firstKept) {
        if (latest != null && latest.time <= time) {
            return recordOf(latest, null);
        }
        Version found = null;
        for (long segment : time < firstKept || time == Long.MAX_VALUE ? new long[0] : segmentsFrom(time)) {
            Version last = first(segment, Long.MIN_VALUE, time, true);
            found = last != null && (found == null || last.time > found.time) ? last : found;
        }
        return found == null || found.value == null ? null : recordOf(found, firstFrom(time + 1));
    }

    /** Those that were valid at some time of these, oldest first. */
    List<VersionedRecord<byte[]>> between(long from, long to, long firstKept) {
        NavigableMap<Long, Version> all = new TreeMap<>();
        for (long segment : to < firstKept ? new long[0] : segmentsFrom(from)) {
            try (Walk walk = scan(segment, Long.MIN_VALUE, Long.MAX_VALUE, false)) {
                while (walk.next()) {
                    Version version = versionOf(segment, walk);
                    all.put(version.time, version);
                }
            }
        }
        if (latest != null) {
            all.put(latest.time, latest);
        }
        List<VersionedRecord<byte[]>> found = new ArrayList<>();
        for (Version version : all.headMap(to, true).values()) {
            Map.Entry<Long, Version> next = all.higherEntry(version.time);
            if (version.value != null && (next == null || next.getKey() > Math.max(from, firstKept))) {
                found.add(recordOf(version, next == null ? null : next.getValue()));
            }
        }
        return found;
    }

    static byte[] withTime(long time, byte[] value) {
        return ByteBuffer.allocate(Long.BYTES + value.length)
                .putLong(time)
                .put(value)
                .array();
    }

    private static VersionedRecord<byte[]> recordOf(Version version, @Nullable Version next) {
        return next == null
                ? new VersionedRecord<>(version.value, version.time)
                : new VersionedRecord<>(version.value, version.time, next.time);
    }

    private @Nullable Version firstFrom(long time) {
        Version found = latest;
        for (long segment : segmentsFrom(time)) {
            Version first = first(segment, time, Long.MAX_VALUE, false);
            found = first != null && (found == null || first.time < found.time) ? first : found;
        }
        return found;
    }

    private long[] segmentsFrom(long time) {
        return view.segments().within(time, Long.MAX_VALUE);
    }

    private @Nullable Version first(long segment, long from, long to, boolean descending) {
        try (Walk walk = scan(segment, from, to, descending)) {
            return walk.next() ? versionOf(segment, walk) : null;
        }
    }

    private Walk scan(long segment, long from, long to, boolean descending) {
        return view.scan(Span.inclusive(olderKey(segment, from), olderKey(segment, to)), descending);
    }

    private static Version versionOf(long segment, Walk walk) {
        byte[] stored = walk.value();
        byte[] value = stored.length == 0 ? null : Arrays.copyOfRange(stored, 1, stored.length);
        return new Version(segment, Timeline.lastLongOf(walk.key()) ^ Long.MIN_VALUE, value);
    }

    /** Returns its segment. */
    private long putOlder(Sink sink, long end, long time, byte @Nullable [] value) {
        long segment = view.segments().toWrite(end);
        sink.put(
                olderKey(segment, time),
                value == null
                        ? new byte[0]
                        : ByteBuffer.allocate(1 + value.length)
                                .put((byte) 1)
                                .put(value)
                                .array());
        return segment;
    }

    private byte[] latestKey() {
        return ByteBuffer.allocate(Long.BYTES + key.length)
                .putLong(Segments.FOR_EVER)
                .put(key)
                .array();
    }

    private byte[] olderKey(long segment, long time) {
        return ByteBuffer.allocate(2 * Long.BYTES + Short.BYTES + key.length)
                .putLong(segment)
                .putShort((short) key.length)
                .put(key)
                .putLong(time ^ Long.MIN_VALUE)
                .array();
    }
}
