package io.piotree.flink.state;

import io.piotree.flink.store.Table;
import io.piotree.flink.store.Write;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A value for each key: value, reducing and aggregating state. One thread uses it. */
public record Cells<T>(Table table, Values<T> values) {
    public @Nullable T get(byte[] key) throws IOException {
        return decode(table.get(key));
    }

    public @Nullable T decode(byte @Nullable [] stored) throws IOException {
        return stored == null || values.hides(stored, 0) ? null : values.read(stored, 0);
    }

    public byte @Nullable [] encode(@Nullable T value) throws IOException {
        return value == null ? null : values.write(Write.NOTHING, value);
    }

    /** Null removes it. */
    public void set(byte[] key, @Nullable T value) throws IOException {
        table.set(key, encode(value));
    }

    /** Moves the sources' values into the target's. */
    public void merge(byte[] target, List<byte[]> sources, Fold<?, T, ?> fold) throws Exception {
        T merged = null;
        for (byte[] source : sources) {
            T value = get(source);
            if (value != null) {
                table.delete(source);
                merged = merged == null ? value : fold.merge(merged, value);
            }
        }
        if (merged != null) {
            T value = get(target);
            set(target, value == null ? merged : fold.merge(merged, value));
        }
    }
}
