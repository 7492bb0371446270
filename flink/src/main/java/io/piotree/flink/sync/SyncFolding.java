package io.piotree.flink.sync;

import io.piotree.flink.state.Cells;
import io.piotree.flink.state.Fold;
import io.piotree.flink.state.States;
import io.piotree.flink.state.Values;
import java.io.IOException;
import java.util.Collection;
import org.apache.flink.api.common.functions.AggregateFunction;
import org.apache.flink.api.common.functions.ReduceFunction;
import org.apache.flink.runtime.state.internal.InternalAggregatingState;
import org.apache.flink.runtime.state.internal.InternalMergingState;
import org.apache.flink.runtime.state.internal.InternalReducingState;
import org.jspecify.annotations.Nullable;

/** Reducing and aggregating state. */
abstract class SyncFolding<K, N, I, A, O> extends SyncState<K, N, A> implements InternalMergingState<K, N, I, A, O> {
    static final class Reducing<K, N, T> extends SyncFolding<K, N, T, T, T> implements InternalReducingState<K, N, T> {
        Reducing(SyncBackend<K> backend, States.Registered<N, T> state, ReduceFunction<T> function) {
            super(backend, state, Fold.of(function));
        }
    }

    static final class Aggregating<K, N, I, A, O> extends SyncFolding<K, N, I, A, O>
            implements InternalAggregatingState<K, N, I, A, O> {
        Aggregating(SyncBackend<K> backend, States.Registered<N, A> state, AggregateFunction<I, A, O> function) {
            super(backend, state, Fold.of(function));
        }
    }

    private final Cells<A> cells;
    private final Fold<I, A, O> fold;

    SyncFolding(SyncBackend<K> backend, States.Registered<N, A> state, Fold<I, A, O> fold) {
        super(backend, state);
        this.cells = new Cells<>(state.table(), Values.of(state.values()));
        this.fold = fold;
    }

    @Override
    public @Nullable O get() throws IOException {
        A accumulator = getInternal();
        return accumulator == null ? null : fold.result(accumulator);
    }

    @Override
    public void add(I value) throws Exception {
        byte[] key = key();
        cells.set(key, fold.add(cells.get(key), value));
    }

    @Override
    public @Nullable A getInternal() throws IOException {
        return cells.get(key());
    }

    @Override
    public void updateInternal(A accumulator) throws IOException {
        cells.set(key(), accumulator);
    }

    @Override
    public void mergeNamespaces(N target, @Nullable Collection<N> sources) throws Exception {
        cells.merge(keyIn(target), keysIn(sources), fold);
    }
}
