package io.piotree;

import io.piotree.engine.Engine;
import io.piotree.engine.read.AsyncLookups;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Completes the future of an asynchronous get with what the get itself would have returned or thrown. */
record FutureAnswer<T extends @Nullable Object>(
        Engine engine, Function<List<byte @Nullable []>, T> result, CompletableFuture<T> future)
        implements AsyncLookups.Answer {
    @Override
    public void found(List<byte @Nullable []> values) {
        future.complete(result.apply(values));
    }

    @Override
    public void failed(Throwable cause) {
        try {
            future.completeExceptionally(cause instanceof IOException e ? Failures.of(engine, e) : cause);
        } catch (IllegalStateException closed) {
            future.completeExceptionally(closed);
        }
    }
}
