package io.piotree.flink.async;

import static java.util.Objects.requireNonNullElse;

import io.piotree.flink.state.Lists;
import io.piotree.flink.state.Values;
import io.piotree.flink.store.ListTable;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import org.apache.flink.api.common.state.v2.StateFuture;
import org.apache.flink.api.common.state.v2.StateIterator;
import org.apache.flink.runtime.state.v2.internal.InternalListState;
import org.apache.flink.util.function.ThrowingRunnable;
import org.jspecify.annotations.Nullable;

final class AsyncList<K, N, T> extends AsyncState<K, N, T> implements InternalListState<K, N, T> {
    private final ThreadLocal<Lists<T>> lists;

    AsyncList(Place<K, N> place, Values<T> values) {
        super(place);
        this.lists = ThreadLocal.withInitial(() -> new Lists<>((ListTable) place.table(), values.duplicate()));
    }

    /**
     * Flink's window operators take null for an empty window, and would fire for an empty iterator. But a function that
     * was written for the heap or RocksDB has never met a null. So each gets what it expects.
     */
    @Override
    public StateFuture<StateIterator<T>> asyncGet() {

        return get(key(), whole -> {
            List<T> elements = lists.get().decode(whole);
            return elements == null && place.isOfWindows()
                    ? null
                    : new PageIterator<>(this, requireNonNullElse(elements, List.of()), null);
        });
    }

    @Override
    public StateFuture<Void> asyncAdd(T element) {
        if (place.isOfWindows()) {
            calls().addToWindow();
        }
        return asyncAddAll(Collections.singletonList(element));
    }

    @Override
    public StateFuture<Void> asyncAddAll(List<T> elements) {
        byte[] key = key();
        return write(key, appending(key, elements));
    }

    @Override
    public StateFuture<Void> asyncUpdate(List<T> elements) {
        byte[] key = key();
        return write(key, replacing(key, elements));
    }

    @Override
    public StateFuture<Void> asyncMergeNamespaces(N target, @Nullable Collection<N> sources) {
        return write(null, merging(target, sources));
    }

    @Override
    public Iterable<T> get() {
        byte[] key = key();
        return call(() -> requireNonNullElse(lists.get().get(key), List.of()));
    }

    @Override
    public void add(T element) {
        addAll(Collections.singletonList(element));
    }

    @Override
    public void addAll(List<T> elements) {
        run(appending(key(), elements));
    }

    @Override
    public void update(List<T> elements) {
        run(replacing(key(), elements));
    }

    @Override
    public void mergeNamespaces(N target, @Nullable Collection<N> sources) {
        run(merging(target, sources));
    }

    private ThrowingRunnable<Exception> appending(byte[] key, List<T> elements) {
        byte[] stored = unchecked(() -> lists.get().encode(elements));
        return () -> lists.get().append(key, stored);
    }

    private ThrowingRunnable<Exception> replacing(byte[] key, List<T> elements) {
        byte[] stored = unchecked(() -> lists.get().encode(elements));
        return () -> lists.get().replace(key, stored);
    }

    private ThrowingRunnable<Exception> merging(N target, @Nullable Collection<N> sources) {
        byte[] to = keyIn(target);
        List<byte[]> from = keysIn(sources);
        return () -> lists.get().merge(to, from);
    }
}
