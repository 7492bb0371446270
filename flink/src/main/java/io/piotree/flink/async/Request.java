package io.piotree.flink.async;

import org.jspecify.annotations.Nullable;

/** What a state asks of the {@link BatchExecutor}, as the payload of one of Flink's requests. */
@FunctionalInterface
interface Request<T> {
    /** Does it by itself, on the calling thread. */
    @Nullable
    T alone() throws Exception;
}
