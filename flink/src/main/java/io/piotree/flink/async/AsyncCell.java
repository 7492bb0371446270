package io.piotree.flink.async;

import io.piotree.flink.state.Cells;
import io.piotree.flink.state.Values;
import org.apache.flink.api.common.state.v2.StateFuture;
import org.apache.flink.runtime.state.v2.internal.InternalStateAccessible;
import org.apache.flink.runtime.state.v2.internal.InternalValueState;
import org.jspecify.annotations.Nullable;

/** A state that is one value. */
abstract class AsyncCell<K, N, T> extends AsyncState<K, N, T> implements InternalStateAccessible<T> {
    static final class Value<K, N, T> extends AsyncCell<K, N, T> implements InternalValueState<K, N, T> {
        Value(Place<K, N> place, Values<T> values) {
            super(place, values);
        }

        @Override
        public StateFuture<T> asyncValue() {
            return asyncGetInternal();
        }

        @Override
        public StateFuture<Void> asyncUpdate(@Nullable T value) {
            return asyncUpdateInternal(value);
        }

        @Override
        public @Nullable T value() {
            return getInternal();
        }

        @Override
        public void update(@Nullable T value) {
            updateInternal(value);
        }
    }

    private final ThreadLocal<Cells<T>> cells;

    AsyncCell(Place<K, N> place, Values<T> values) {
        super(place);
        this.cells = ThreadLocal.withInitial(() -> new Cells<>(place.table(), values.duplicate()));
    }

    final Cells<T> cells() {
        return cells.get();
    }

    final Read<T> getting(byte[] key) {
        return new Read.Get<>(place.table(), key, stored -> cells().decode(stored));
    }

    @Override
    public final StateFuture<T> asyncGetInternal() {
        byte[] key = key();
        return read(key, getting(key));
    }

    @Override
    public final StateFuture<Void> asyncUpdateInternal(@Nullable T value) {
        byte[] key = key();
        byte[] stored = unchecked(() -> cells().encode(value));
        return write(key, () -> place.table().set(key, stored));
    }

    @Override
    public final @Nullable T getInternal() {
        byte[] key = key();
        return call(() -> cells().get(key));
    }

    @Override
    public final void updateInternal(@Nullable T value) {
        byte[] key = key();
        run(() -> cells().set(key, value));
    }
}
