package io.piotree.flink.sync;

import io.piotree.flink.state.Lists;
import io.piotree.flink.state.States;
import io.piotree.flink.state.Values;
import io.piotree.flink.store.ListTable;
import java.io.IOException;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import org.apache.flink.api.common.typeutils.base.ListSerializer;
import org.apache.flink.runtime.state.internal.InternalListState;
import org.jspecify.annotations.Nullable;

final class SyncList<K, N, T> extends SyncState<K, N, List<T>> implements InternalListState<K, N, T> {
    private final Lists<T> lists;

    SyncList(SyncBackend<K> backend, States.Registered<N, List<T>> state) {
        super(backend, state);
        this.lists = new Lists<>(
                (ListTable) state.table(), Values.of(((ListSerializer<T>) state.values()).getElementSerializer()));
    }

    @Override
    public @Nullable Iterable<T> get() throws IOException {
        return getInternal();
    }

    @Override
    public @Nullable List<T> getInternal() throws IOException {
        return lists.get(key());
    }

    @Override
    public void add(T element) throws IOException {
        addAll(Collections.singletonList(element));
    }

    @Override
    public void addAll(List<T> elements) throws IOException {
        lists.append(key(), lists.encode(elements));
    }

    @Override
    public void update(List<T> elements) throws IOException {
        lists.replace(key(), lists.encode(elements));
    }

    @Override
    public void updateInternal(List<T> elements) throws IOException {
        update(elements);
    }

    @Override
    public void mergeNamespaces(N target, @Nullable Collection<N> sources) {
        lists.merge(keyIn(target), keysIn(sources));
    }
}
