package io.piotree.flink.async;

import static java.util.Objects.requireNonNullElse;

import io.piotree.Cursor;
import io.piotree.KeyRange;
import io.piotree.flink.state.Maps;
import io.piotree.flink.state.Page;
import io.piotree.flink.state.Values;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.flink.api.common.state.v2.StateFuture;
import org.apache.flink.api.common.state.v2.StateIterator;
import org.apache.flink.runtime.asyncprocessing.RecordContext;
import org.apache.flink.runtime.state.v2.internal.InternalMapState;
import org.apache.flink.util.function.ThrowingRunnable;
import org.jspecify.annotations.Nullable;

final class AsyncMap<K, N, U, V> extends AsyncState<K, N, V> implements InternalMapState<K, N, U, V> {
    private final ThreadLocal<Maps<U, V>> maps;

    AsyncMap(Place<K, N> place, Values<U> keys, Values<V> values) {
        super(place);
        this.maps = ThreadLocal.withInitial(() -> new Maps<>(place.table(), keys.duplicate(), values.duplicate()));
    }

    @Override
    public StateFuture<V> asyncGet(U key) {
        return get(keyOf(key), stored -> maps.get().decode(stored));
    }

    @Override
    public StateFuture<Boolean> asyncContains(U key) {
        return get(keyOf(key), stored -> maps.get().isShown(stored));
    }

    @Override
    public StateFuture<Void> asyncPut(U key, @Nullable V value) {
        return asyncPutAt(keyOf(key), value);
    }

    @Override
    public StateFuture<Void> asyncPutAll(Map<U, V> entries) {
        return write(null, putting(entries));
    }

    @Override
    public StateFuture<Void> asyncRemove(U key) {
        byte[] at = keyOf(key);
        return write(at, () -> place.table().delete(at));
    }

    @Override
    public StateFuture<StateIterator<Map.Entry<U, V>>> asyncEntries() {
        return iterate(own -> own.entries(this::asyncPutAt));
    }

    @Override
    public StateFuture<StateIterator<U>> asyncKeys() {
        return iterate(own -> own::key);
    }

    @Override
    public StateFuture<StateIterator<V>> asyncValues() {
        return iterate(own -> own::value);
    }

    @Override
    public StateFuture<Boolean> asyncIsEmpty() {
        return read(null, firstPage(1, (page, table) -> maps.get().isEmpty(page)));
    }

    @Override
    public StateFuture<Void> asyncClear() {
        return change(
                null,
                firstPage(Page.USUAL_LIMIT, (page, table) -> page),
                page -> maps.get().clear(page));
    }

    @Override
    public @Nullable V get(U key) {
        byte[] sought = keyOf(key);
        return call(() -> maps.get().decode(place.table().get(sought)));
    }

    @Override
    public boolean contains(U key) {
        byte[] sought = keyOf(key);
        return call(() -> maps.get().isShown(place.table().get(sought)));
    }

    @Override
    public void put(U key, @Nullable V value) {
        run(putting(keyOf(key), value));
    }

    @Override
    public void putAll(Map<U, V> entries) {
        run(putting(entries));
    }

    @Override
    public void remove(U key) {
        byte[] at = keyOf(key);
        run(() -> place.table().delete(at));
    }

    @Override
    public Iterable<Map.Entry<U, V>> entries() {
        return each(maps.get().entries((at, value) -> run(putting(at, value))));
    }

    @Override
    public Iterable<U> keys() {
        return each(maps.get()::key);
    }

    @Override
    public Iterable<V> values() {
        return each(maps.get()::value);
    }

    @Override
    public Iterator<Map.Entry<U, V>> iterator() {
        return entries().iterator();
    }

    @Override
    public boolean isEmpty() {
        byte[] prefix = key();
        return call(() -> maps.get().isEmpty(maps.get().firstPage(prefix, 1)));
    }

    @Override
    public void clear() {
        byte[] prefix = key();
        run(() -> maps.get().clear(maps.get().firstPage(prefix, Page.USUAL_LIMIT)));
    }

    private byte[] keyOf(U key) {
        return unchecked(() -> maps.get().keyOf(key(), key));
    }

    private StateFuture<Void> asyncPutAt(byte[] at, @Nullable V value) {
        return write(at, putting(at, value));
    }

    private ThrowingRunnable<Exception> putting(byte[] at, @Nullable V value) {
        byte[] stored = unchecked(() -> maps.get().encode(value));
        return () -> place.table().set(at, stored);
    }

    private ThrowingRunnable<Exception> putting(@Nullable Map<U, V> entries) {
        List<ThrowingRunnable<Exception>> puts = requireNonNullElse(entries, Map.<U, V>of()).entrySet().stream()
                .map(entry -> putting(keyOf(entry.getKey()), entry.getValue()))
                .toList();
        return () -> {
            for (ThrowingRunnable<Exception> put : puts) {
                put.run();
            }
        };
    }

    private <R> Iterable<R> each(Maps.View<R> view) {
        byte[] prefix = key();
        return () -> call(() -> maps.get().iterator(prefix, view));
    }

    private <T> Read<T> firstPage(int limit, Read.OfPage<T> answer) {
        return new Read.Scan<>(place.table(), key(), limit, answer);
    }

    /**
     * The iterator shows the map as it was, however long, and whatever the record writes meanwhile. The view is to be
     * that of the reading thread's own {@link Maps}.
     */
    private <R> StateFuture<StateIterator<R>> iterate(Function<Maps<U, V>, Maps.View<R>> view) {
        RecordContext<K> record = record();
        return read(null, firstPage(Page.USUAL_LIMIT, (page, table) -> {
            KeyRange rest = page.rest();
            return iteratorOf(page, rest == null ? null : place.cursors().keep(table.scan(rest), record), view);
        }));
    }

    private <R> StateIterator<R> iteratorOf(Page page, @Nullable Cursor rest, Function<Maps<U, V>, Maps.View<R>> view)
            throws IOException {
        Maps<U, V> own = maps.get();
        Maps.View<R> shown = view.apply(own);
        // Flink takes an iterator that has a next page for one that is not empty.
        while (rest != null && !page.isLast() && !own.showsAny(page)) {
            page = after(page.prefix(), page.end(), rest);
        }
        List<R> elements = new ArrayList<>(page.entries().size());
        for (Map.Entry<byte[], byte[]> stored : page.entries()) {
            if (own.isShown(stored.getValue())) {
                elements.add(shown.of(page.prefix(), stored));
            }
        }
        if (rest == null || page.isLast()) {
            return new PageIterator<>(this, elements, null);
        }
        byte[] prefix = page.prefix();
        byte[] end = page.end();
        return new PageIterator<>(this, elements, () -> iteratorOf(after(prefix, end, rest), rest, view));
    }

    /** An iterator may be gone through more than once, even by two threads at a time. */
    private static Page after(byte[] prefix, byte[] end, Cursor rest) {
        synchronized (rest) {
            rest.seek(end);
            return Page.read(rest, prefix, Page.USUAL_LIMIT);
        }
    }
}
