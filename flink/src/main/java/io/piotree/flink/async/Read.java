package io.piotree.flink.async;

import io.piotree.TreeView;
import io.piotree.flink.state.Page;
import io.piotree.flink.store.Table;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** A request that can wait for a {@link Batch}, whose thread then makes its answer. */
abstract sealed class Read<T> implements Request<T> {
    /** Makes an answer of a whole value, or of null. */
    interface OfValue<T> {
        @Nullable
        T of(byte @Nullable [] value) throws IOException;
    }

    /** Makes one of a map's first page, and the table as it was then. */
    interface OfPage<T> {
        T of(Page first, TreeView table) throws IOException;
    }

    static final class Get<T> extends Read<T> {
        final Table table;
        final byte[] key;
        final OfValue<T> answer;

        Get(Table table, byte[] key, OfValue<T> answer) {
            this.table = table;
            this.key = key;
            this.answer = answer;
        }

        @Override
        public @Nullable T alone() throws IOException {
            return answer.of(table.get(key));
        }
    }

    static final class Scan<T> extends Read<T> {
        final Table table;
        final byte[] prefix;
        final int limit;
        final OfPage<T> answer;

        Scan(Table table, byte[] prefix, int limit, OfPage<T> answer) {
            this.table = table;
            this.prefix = prefix;
            this.limit = limit;
            this.answer = answer;
        }

        @Override
        public T alone() throws IOException {
            return answer.of(Page.first(table, prefix, limit), table.latest());
        }
    }

    private record Early(@Nullable Object answer) {}

    private volatile @Nullable Early early;
    private volatile boolean isAnswered;

    /** Fixes its answer, before a write that it must not see. It is still the batch that gives it. */
    final void settle() throws Exception {
        if (!isAnswered) {
            early = new Early(alone());
        }
    }

    /** The answer to give, once the batch has made this one. Unless it has been settled, no such write has come yet. */
    final @Nullable Object orSettled(@Nullable Object ofBatch) {
        Early settled = early;
        isAnswered = true;
        return settled == null ? ofBatch : settled.answer();
    }
}
