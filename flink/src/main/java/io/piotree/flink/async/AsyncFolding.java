package io.piotree.flink.async;

import io.piotree.flink.state.Fold;
import io.piotree.flink.state.Values;
import java.util.Collection;
import java.util.List;
import org.apache.flink.api.common.state.v2.ReducingStateDescriptor;
import org.apache.flink.api.common.state.v2.StateFuture;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.runtime.state.v2.internal.InternalAggregatingState;
import org.apache.flink.runtime.state.v2.internal.InternalReducingState;
import org.apache.flink.util.function.ThrowingRunnable;
import org.jspecify.annotations.Nullable;

/** Aggregating state, and reducing state as a kind of it. The job's function runs on the task's thread. */
class AsyncFolding<K, N, I, A, O> extends AsyncCell<K, N, A> implements InternalAggregatingState<K, N, I, A, O> {
    static final class Reducing<K, N, T> extends AsyncFolding<K, N, T, T, T> implements InternalReducingState<K, N, T> {
        private final TypeSerializer<T> serializer;

        Reducing(Place<K, N> place, Values<T> values, ReducingStateDescriptor<T> descriptor) {
            super(place, values, Fold.of(descriptor.getReduceFunction()));
            this.serializer = descriptor.getSerializer();
        }

        @Override
        T keep(T value) {
            return serializer.copy(value);
        }
    }

    private final Fold<I, A, O> fold;

    AsyncFolding(Place<K, N> place, Values<A> values, Fold<I, A, O> fold) {
        super(place, values);
        this.fold = fold;
    }

    @Override
    public StateFuture<O> asyncGet() {
        return asyncGetInternal().thenApply(this::resultOf);
    }

    @Override
    public StateFuture<Void> asyncAdd(I value) {
        byte[] key = key();
        if (place.isOfWindows()) {
            calls().addToWindow();
        }
        I kept = keep(value);
        return change(key, getting(key), accumulator -> cells().set(key, fold.add(accumulator, kept)));
    }

    /** The value as it is now, for when the batch has come. An aggregate's input has no serializer to copy it with. */
    I keep(I value) {
        return value;
    }

    @Override
    public StateFuture<Void> asyncMergeNamespaces(N target, @Nullable Collection<N> sources) {
        return write(null, merging(target, sources));
    }

    @Override
    public @Nullable O get() {
        return resultOf(getInternal());
    }

    @Override
    public void add(I value) {
        byte[] key = key();
        run(() -> cells().set(key, fold.add(cells().get(key), value)));
    }

    @Override
    public void mergeNamespaces(N target, @Nullable Collection<N> sources) {
        run(merging(target, sources));
    }

    private ThrowingRunnable<Exception> merging(N target, @Nullable Collection<N> sources) {
        byte[] to = keyIn(target);
        List<byte[]> from = keysIn(sources);
        return () -> cells().merge(to, from, fold);
    }

    private @Nullable O resultOf(@Nullable A accumulator) {
        return accumulator == null ? null : fold.result(accumulator);
    }
}
