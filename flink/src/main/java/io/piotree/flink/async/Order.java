package io.piotree.flink.async;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.apache.flink.api.common.state.v2.StateFuture;
import org.apache.flink.core.asyncprocessing.InternalAsyncFuture;
import org.apache.flink.core.state.StateFutureUtils;
import org.jspecify.annotations.Nullable;

/**
 * One record's unfinished calls on one state. Flink orders only the records of a key; this gives each call the effect
 * of all that the record made before it, whether or not it was chained to them. It belongs to the task's thread.
 */
final class Order {
    private final List<StateFuture<?>> readsSinceWrite = new ArrayList<>(2);

    private @Nullable StateFuture<?> lastWrite;

    /** Starts a read once the writes before it are done. */
    <T> StateFuture<T> read(Supplier<StateFuture<T>> start) {
        StateFuture<T> read =
                lastWrite == null || isDone(lastWrite) ? start.get() : lastWrite.thenCompose(done -> start.get());
        readsSinceWrite.add(read);
        return read;
    }

    /** Starts a write once all the calls before it are done. */
    StateFuture<Void> write(Supplier<StateFuture<Void>> start) {
        List<StateFuture<?>> earlier = readsSinceWrite;
        if (lastWrite != null) {
            earlier.add(lastWrite);
        }
        earlier.removeIf(Order::isDone);
        StateFuture<?> all = earlier.isEmpty() ? null : StateFutureUtils.combineAll(List.copyOf(earlier));
        earlier.clear();
        StateFuture<Void> write = all == null ? start.get() : all.thenCompose(done -> start.get());
        lastWrite = write;
        return write;
    }

    private static boolean isDone(StateFuture<?> future) {
        return ((InternalAsyncFuture<?>) future).isDone();
    }
}
