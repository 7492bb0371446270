package io.piotree.flink.state;

import org.apache.flink.api.common.functions.AggregateFunction;
import org.apache.flink.api.common.functions.ReduceFunction;
import org.jspecify.annotations.Nullable;

/** What reducing and aggregating state have in common. Under a time to live, an accumulator may come out null. */
public interface Fold<I, A, O> {
    @Nullable
    A add(@Nullable A accumulator, I value) throws Exception;

    @Nullable
    A merge(A one, A other) throws Exception;

    @Nullable
    O result(A accumulator);

    static <T> Fold<T, T, T> of(ReduceFunction<T> function) {
        return new Fold<>() {
            @Override
            public T add(@Nullable T accumulator, T value) throws Exception {
                return accumulator == null ? value : function.reduce(accumulator, value);
            }

            @Override
            public T merge(T one, T other) throws Exception {
                return function.reduce(one, other);
            }

            @Override
            public T result(T accumulator) {
                return accumulator;
            }
        };
    }

    static <I, A, O> Fold<I, A, O> of(AggregateFunction<I, A, O> function) {
        return new Fold<>() {
            @Override
            public A add(@Nullable A accumulator, I value) {
                return function.add(value, accumulator == null ? function.createAccumulator() : accumulator);
            }

            @Override
            public A merge(A one, A other) {
                return function.merge(one, other);
            }

            @Override
            public O result(A accumulator) {
                return function.getResult(accumulator);
            }
        };
    }
}
