package io.piotree.flink.async;

import io.piotree.TreeView;
import io.piotree.flink.state.Page;
import io.piotree.flink.store.Table;
import java.io.IOException;
import java.util.concurrent.Callable;
import org.apache.flink.util.function.BiFunctionWithException;
import org.apache.flink.util.function.SupplierWithException;
import org.jspecify.annotations.Nullable;

/** What a state asks of the {@link BatchExecutor}, as the payload of one of Flink's requests. */
@SuppressWarnings("ArrayRecordComponent") // Never compared or hashed.
sealed interface Request {
    /** Work for the task's thread, as soon as the record has its turn at its key. */
    record Now(Callable<?> work) implements Request {}

    /** A read that is made in a batch, and whose answer is made, on a reading thread. */
    sealed interface Read<T> extends Request {}

    /** The answer is made of the whole value, or of null. */
    record Get<T>(Table table, byte[] key, Answer<byte[], T> answer) implements Read<T> {}

    /** For the first page of one map. Its answer also gets the table as it was then. */
    record Scan<T>(
            Table table, byte[] prefix, int limit, BiFunctionWithException<Page, TreeView, T, IOException> answer)
            implements Read<T> {}

    /** For a later page, from a cursor, which reads ahead by itself. */
    record More<T>(SupplierWithException<T, IOException> answer) implements Read<T> {}

    /** A function from which, and to which, null may go. */
    interface Answer<S, T> {
        @Nullable
        T of(@Nullable S stored) throws IOException;
    }
}
