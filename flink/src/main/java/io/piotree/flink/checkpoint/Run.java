package io.piotree.flink.checkpoint;

import io.piotree.flink.store.Write;
import java.io.Closeable;
import java.io.IOException;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Writes in ascending order of key. Those of one key, where a run has several, come oldest first. */
interface Run extends Closeable {
    /** Null at the end, and from then on. */
    @Nullable
    Write next() throws IOException;

    @Override
    default void close() throws IOException {}

    /** Only the writes of some keys, which the test sees in order. */
    default Run keeping(Predicate<byte[]> keys) {
        Run all = this;
        return new Run() {
            @Override
            public @Nullable Write next() throws IOException {
                Write write;
                do {
                    write = all.next();
                } while (write != null && !keys.test(write.key()));
                return write;
            }

            @Override
            public void close() throws IOException {
                all.close();
            }
        };
    }
}
