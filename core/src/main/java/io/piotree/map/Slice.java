package io.piotree.map;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * An interval of a tree, in one direction: the bytes under a {@link CodecMap}. No cursor outlives a call, so nothing
 * made here needs closing, and none is open while a codec or other code of the caller's runs.
 */
public record Slice(ByteMap tree, Interval interval, boolean descending) {
    // Chunks start small, for those who want a few entries, and grow until the cost of a new cursor is lost in them.
    static final int FIRST_CHUNK = 16;
    public static final int MAX_CHUNK = 4096;
    public static final int MAX_CHUNK_BYTES = 1 << 20;

    private static final byte[] NOT_READ = {};

    /** An entry as it was read. Its value is empty unless values were asked for. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared or hashed.
    record Row(byte[] key, byte[] value, long expiry) {}

    Slice reversed() {
        return new Slice(tree, interval, !descending);
    }

    /** The part that comes after the key in this direction. */
    Slice after(byte[] key, boolean inclusive) {
        return new Slice(tree, interval.beyond(key, inclusive, !descending), descending);
    }

    /** As {@link #after}, but refuses a key that is outside. */
    Slice tail(byte[] key, boolean inclusive) {
        return new Slice(tree, interval.narrow(key, inclusive, !descending), descending);
    }

    Slice head(byte[] key, boolean inclusive) {
        return new Slice(tree, interval.narrow(key, inclusive, descending), descending);
    }

    @Nullable
    Row first(boolean values) {
        List<Row> rows = read(1, values);
        return rows.isEmpty() ? null : rows.get(0);
    }

    /** Stops at {@link Integer#MAX_VALUE}. */
    int count() {
        int count = 0;
        try (ByteMap.Walk cursor = tree.walk(interval.bounds(false))) {
            while (count < Integer.MAX_VALUE && cursor.next()) {
                count++;
            }
        }
        return count;
    }

    void clear() {
        tree.deleteRange(interval.bounds(false));
    }

    <T> Iterator<T> iterator(boolean values, Function<Row, T> decoder) {
        return new Chunks<>(this, values, decoder);
    }

    /** Up to {@code most} rows, or fewer once they reach {@link #MAX_CHUNK_BYTES}. */
    private List<Row> read(int most, boolean values) {
        List<Row> rows = new ArrayList<>();
        try (ByteMap.Walk cursor = tree.walk(interval.bounds(descending))) {
            for (long bytes = 0; rows.size() < most && bytes < MAX_CHUNK_BYTES && cursor.next(); ) {
                Row row = new Row(cursor.key(), values ? cursor.value() : NOT_READ, cursor.expiry());
                rows.add(row);
                bytes += (long) row.key.length + row.value.length;
            }
        }
        return rows;
    }

    private static final class Chunks<T> implements Iterator<T> {
        private final boolean values;
        private final Function<Row, T> decoder;
        private Slice unread;
        private List<Row> chunk = List.of();
        private int at;
        private int nextChunk = FIRST_CHUNK;
        private boolean ended;

        /** The next row has been promised, and is given even if it expires now. */
        private boolean promised;

        private byte @Nullable [] removable;

        Chunks(Slice slice, boolean values, Function<Row, T> decoder) {
            this.unread = slice;
            this.values = values;
            this.decoder = decoder;
        }

        @Override
        public boolean hasNext() {
            while (!promised && !ended) {
                if (at == chunk.size()) {
                    readChunk();
                } else {
                    promised = !unread.tree.hasPassed(chunk.get(at).expiry);
                    at += promised ? 0 : 1;
                }
            }
            return promised;
        }

        private void readChunk() {
            chunk = unread.read(nextChunk, values);
            at = 0;
            nextChunk = Math.min(4 * nextChunk, MAX_CHUNK);
            ended = chunk.isEmpty();
            if (!ended) {
                unread = unread.after(chunk.get(chunk.size() - 1).key, false);
            }
        }

        @Override
        public T next() {
            if (!hasNext()) {
                throw new NoSuchElementException();
            }
            promised = false;
            Row row = chunk.get(at++);
            // A codec may hand the row's own array to the caller.
            removable = row.key.clone();
            return decoder.apply(row);
        }

        @Override
        public void remove() {
            if (removable == null) {
                throw new IllegalStateException("remove() must follow next()");
            }
            unread.tree.delete(removable);
            removable = null;
        }
    }
}
