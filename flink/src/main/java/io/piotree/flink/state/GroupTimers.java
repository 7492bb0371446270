package io.piotree.flink.state;

import static java.util.Objects.requireNonNull;

import io.piotree.Cursor;
import io.piotree.KeyRange;
import io.piotree.flink.store.Table;
import io.piotree.flink.store.Write;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.Collection;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.flink.runtime.state.InternalPriorityQueue;
import org.apache.flink.runtime.state.heap.AbstractHeapPriorityQueueElement;
import org.apache.flink.util.CloseableIterator;
import org.jspecify.annotations.Nullable;

/** The timers of one key group. Their bytes sort by time, and the earliest are cached. */
final class GroupTimers<T> extends AbstractHeapPriorityQueueElement implements InternalPriorityQueue<T> {
    private final Table table;
    private final Values<T> values;
    private final byte[] prefix;
    private final int mostCached;

    /** Just those of the table's that are below {@link #uncached}. */
    private final NavigableSet<byte[]> cached = new TreeSet<>(Arrays::compareUnsigned);

    /** Null if all are cached. Reading on from here also passes by the deletes of those that have fired. */
    private byte @Nullable [] uncached;

    private @Nullable T first;

    GroupTimers(Table table, Values<T> values, byte[] prefix, int mostCached) {
        this.table = table;
        this.values = values;
        this.prefix = prefix;
        this.mostCached = mostCached;
        this.uncached = prefix;
    }

    @Override
    public @Nullable T peek() {
        if (first == null && !isEmpty()) {
            first = decode(cached.first());
        }
        return first;
    }

    @Override
    public @Nullable T poll() {
        T earliest = peek();
        if (earliest != null) {
            table.delete(requireNonNull(cached.pollFirst()));
            first = null;
        }
        return earliest;
    }

    /** Returns whether the earliest has changed. */
    @Override
    public boolean add(T timer) {
        byte[] key = encode(timer);
        boolean isEarliest = isEmpty() || Arrays.compareUnsigned(key, cached.first()) < 0;
        if (cached.contains(key)) {
            return false;
        }
        table.put(key, Write.NOTHING);
        if (uncached == null || Arrays.compareUnsigned(key, uncached) < 0) {
            cached.add(key);
            uncached = cached.size() > mostCached ? cached.pollLast() : uncached;
        }
        first = isEarliest ? null : first;
        return isEarliest;
    }

    /** Likewise. */
    @Override
    public boolean remove(T timer) {
        byte[] key = encode(timer);
        boolean isEarliest = !isEmpty() && Arrays.equals(key, cached.first());
        if (cached.remove(key) || (uncached != null && Arrays.compareUnsigned(key, uncached) >= 0)) {
            table.delete(key);
        }
        first = isEarliest ? null : first;
        return isEarliest;
    }

    @Override
    public boolean isEmpty() {
        if (cached.isEmpty() && uncached != null) {
            try (Cursor cursor = table.latest().scan(Page.within(prefix, uncached))) {
                boolean more;
                while ((more = cursor.next()) && cached.size() < mostCached) {
                    cached.add(cursor.key());
                }
                uncached = more ? cursor.key() : null;
            }
        }
        return cached.isEmpty();
    }

    @Override
    public int size() {
        try (Stream<byte[]> keys = keys()) {
            return Math.toIntExact(keys.count());
        }
    }

    @Override
    public void addAll(@Nullable Collection<? extends T> timers) {
        if (timers != null) {
            timers.forEach(this::add);
        }
    }

    @Override
    public CloseableIterator<T> iterator() {
        Stream<T> timers = keys().map(this::decode);
        return CloseableIterator.adapterForIterator(timers.iterator(), timers);
    }

    private Stream<byte[]> keys() {
        return StoredKeys.of(table.latest().scan(KeyRange.prefix(prefix)));
    }

    private byte[] encode(T timer) {
        try {
            return values.write(prefix, timer);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private T decode(byte[] key) {
        try {
            return requireNonNull(values.read(key, prefix.length));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
