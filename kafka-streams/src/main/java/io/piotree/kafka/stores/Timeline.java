package io.piotree.kafka.stores;

import static java.util.Objects.requireNonNull;

import io.piotree.kafka.state.LocalState;
import io.piotree.kafka.state.Sink;
import io.piotree.kafka.state.Span;
import io.piotree.kafka.state.View;
import io.piotree.kafka.state.Walk;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.function.Predicate;
import org.apache.kafka.common.utils.Bytes;
import org.jspecify.annotations.Nullable;

/**
 * How windows and sessions are stored. A <i>record key</i> is as in the changelog: the caller's key, a time, and a few
 * more bytes. Within a segment they keep their order, which Kafka's cache counts on.
 *
 * <pre>
 * an entry:       u64 segment, u8 0, the record key
 * in the index:   u64 segment, u8 1, u64 time, the record key; with no value
 * </pre>
 *
 * @param tail the bytes of a record key from its time on
 */
record Timeline(int tail) {
    private static final int HEAD = Long.BYTES + 1;
    private static final byte ENTRY = 0;
    private static final byte INDEX = 1;
    private static final byte[] NOTHING = {};

    // These two take a record key, or the key of an entry.

    long timeOf(byte[] key) {
        return ByteBuffer.wrap(key).getLong(key.length - tail);
    }

    static long lastLongOf(byte[] key) {
        return ByteBuffer.wrap(key).getLong(key.length - Long.BYTES);
    }

    /** Of an entry. */
    Bytes callersKeyOf(byte[] key) {
        return Bytes.wrap(Arrays.copyOfRange(key, HEAD, key.length - tail));
    }

    /** A record key, with all that follows its time still to be put. */
    ByteBuffer recordKey(byte[] key, long time) {
        return ByteBuffer.allocate(key.length + tail).put(key).putLong(time);
    }

    /** Returns false if its segment has expired. */
    boolean put(LocalState state, Sink sink, byte[] recordKey, byte @Nullable [] value) {
        if (recordKey.length < tail) {
            throw new IllegalArgumentException("a key of " + recordKey.length + " bytes is too short to hold a window");
        }
        long time = timeOf(recordKey);
        View view = state.view(false);
        if (time < view.segments().startAround(view.horizon())) {
            return false;
        }
        long segment = view.segments().toWrite(time);
        byte[] listed = state.layout().indexed() ? indexKey(segment, time, recordKey) : null;
        // Whatever a crash leaves, each entry is listed.
        if (listed != null && value != null) {
            LocalState.check(listed, value);
            sink.put(listed, NOTHING);
        }
        sink.put(entryKey(segment, recordKey), value);
        if (listed != null && value == null) {
            sink.put(listed, null);
        }
        state.advance(time);
        return true;
    }

    byte @Nullable [] get(View view, byte[] recordKey) {
        return view.get(entryKey(view.segments().of(timeOf(recordKey)), recordKey));
    }

    /** One key's entries of these times. */
    Walk ofKey(View view, byte[] key, long from, long to, boolean descending, Predicate<byte[]> wanted) {
        // Longer keys that start with this one may lie between its entries.
        int length = HEAD + key.length + tail;
        return new ChainedWalk(
                view.segments().within(from, to),
                descending,
                segment -> {
                    long last = Math.min(to, view.segments().lastTimeOf(segment));
                    Span span = new Span(
                            entryKey(segment, recordKey(key, from).array()),
                            entryKey(segment, after(key, key.length, last)));
                    return view.scan(span, descending);
                },
                found -> found.length == length && wanted.test(found));
    }

    /** The entries of these times and of a range of keys, by segment and then by record key. */
    Walk ofKeys(
            View view,
            @Nullable Bytes low,
            @Nullable Bytes high,
            long from,
            long to,
            boolean descending,
            Predicate<byte[]> wanted) {
        return new ChainedWalk(
                view.segments().within(from, to),
                descending,
                segment -> view.scan(
                        new Span(
                                entryKey(segment, low == null ? NOTHING : low.get()),
                                high == null
                                        ? start(segment, INDEX, 0).array()
                                        : entryKey(
                                                segment,
                                                afterAllUpTo(
                                                        high.get(),
                                                        view.segments().lastTimeOf(segment)))),
                        descending),
                found -> timeOf(found) >= from
                        && timeOf(found) <= to
                        && (low == null || compareKey(found, low) >= 0)
                        && (high == null || compareKey(found, high) <= 0)
                        && wanted.test(found));
    }

    /** All entries of these times: in order of time if the store has the index, and otherwise as the last. */
    Walk ofTimes(LocalState state, View view, long from, long to, boolean descending) {
        if (!state.layout().indexed()) {
            return ofKeys(view, null, null, from, to, descending, found -> true);
        }
        return new ChainedWalk(
                view.segments().within(from, to),
                descending,
                segment -> {
                    Span span = new Span(indexKey(segment, from, NOTHING), indexKey(segment, to + 1, NOTHING));
                    return new ListedWalk(view.scan(span, descending), view, segment);
                },
                found -> true);
    }

    /** The entries that the index lists. */
    private static final class ListedWalk implements Walk {
        private final Walk index;
        private final View view;
        private final long segment;
        private byte[] key = NOTHING;
        private byte @Nullable [] value;

        ListedWalk(Walk index, View view, long segment) {
            this.index = index;
            this.view = view;
            this.segment = segment;
        }

        @Override
        public boolean next() {
            for (value = null; value == null && index.next(); ) {
                byte[] listed = index.key();
                key = entryKey(segment, Arrays.copyOfRange(listed, HEAD + Long.BYTES, listed.length));
                value = view.get(key);
            }
            return value != null;
        }

        @Override
        public byte[] key() {
            return key;
        }

        @Override
        public byte[] value() {
            return requireNonNull(value);
        }

        @Override
        public void close() {
            index.close();
        }
    }

    private int compareKey(byte[] entry, Bytes key) {
        return Arrays.compareUnsigned(entry, HEAD, entry.length - tail, key.get(), 0, key.get().length);
    }

    /** A key's prefixes are below it, yet their record keys can be above its own. */
    private static byte[] afterAllUpTo(byte[] key, long time) {
        byte[] highest = after(key, key.length, time);
        byte[] ending = after(key, 0, time);
        for (int length = key.length - 1; length >= 0; length--) {
            if (Arrays.compareUnsigned(ending, 0, ending.length, highest, length, highest.length) > 0) {
                highest = after(key, length, time);
            }
        }
        return highest;
    }

    /** Above every record key of a key's first bytes, up to this time. */
    private static byte[] after(byte[] key, int length, long time) {
        return ByteBuffer.allocate(length + Long.BYTES)
                .put(key, 0, length)
                .putLong(time + 1)
                .array();
    }

    private static byte[] entryKey(long segment, byte[] recordKey) {
        return start(segment, ENTRY, recordKey.length).put(recordKey).array();
    }

    private static byte[] indexKey(long segment, long time, byte[] recordKey) {
        return start(segment, INDEX, Long.BYTES + recordKey.length)
                .putLong(time)
                .put(recordKey)
                .array();
    }

    private static ByteBuffer start(long segment, byte what, int rest) {
        return ByteBuffer.allocate(HEAD + rest).putLong(segment).put(what);
    }
}
