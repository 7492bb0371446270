package io.piotree.flink.async;

import static java.util.Objects.requireNonNull;

import java.util.List;
import org.apache.flink.api.common.state.v2.StateIterator;
import org.apache.flink.runtime.asyncprocessing.AbstractStateIterator;
import org.apache.flink.runtime.asyncprocessing.StateRequestType;
import org.jspecify.annotations.Nullable;

/** Some of a list's or a map's elements, and the request for the next, if there are more. */
final class PageIterator<T> extends AbstractStateIterator<T> {
    private final @Nullable Request<StateIterator<T>> next;

    PageIterator(AsyncState<?, ?, ?> state, List<T> elements, @Nullable Request<StateIterator<T>> next) {
        super(state, StateRequestType.ITERATOR_LOADING, state.place.controller(), elements);
        this.next = next;
    }

    @Override
    public boolean hasNextLoading() {
        return next != null;
    }

    @Override
    protected Object nextPayloadForContinuousLoading() {
        return requireNonNull(next);
    }
}
