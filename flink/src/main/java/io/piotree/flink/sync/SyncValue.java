package io.piotree.flink.sync;

import io.piotree.flink.state.Cells;
import io.piotree.flink.state.States;
import io.piotree.flink.state.Values;
import java.io.IOException;
import org.apache.flink.runtime.state.internal.InternalValueState;
import org.jspecify.annotations.Nullable;

final class SyncValue<K, N, V> extends SyncState<K, N, V> implements InternalValueState<K, N, V> {
    private final Cells<V> cells;
    private final @Nullable V byDefault;

    SyncValue(SyncBackend<K> backend, States.Registered<N, V> state, @Nullable V byDefault) {
        super(backend, state);
        this.cells = new Cells<>(state.table(), Values.of(state.values()));
        this.byDefault = byDefault;
    }

    @Override
    public @Nullable V value() throws IOException {
        V value = cells.get(key());
        return value != null || byDefault == null ? value : getValueSerializer().copy(byDefault);
    }

    @Override
    public void update(@Nullable V value) throws IOException {
        cells.set(key(), value);
    }
}
