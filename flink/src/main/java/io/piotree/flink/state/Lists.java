package io.piotree.flink.state;

import static java.util.Objects.requireNonNull;

import io.piotree.flink.store.ListTable;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A list for each key. One thread uses it. */
public record Lists<T>(ListTable table, Values<T> values) {
    /** Null if it has no elements. */
    public @Nullable List<T> get(byte[] key) throws IOException {
        return decode(table.get(key));
    }

    public @Nullable List<T> decode(byte @Nullable [] whole) throws IOException {
        List<T> elements = whole == null ? List.of() : values.readElements(whole);
        return elements.isEmpty() ? null : elements;
    }

    public byte[] encode(List<T> elements) throws IOException {
        return values.writeElements(requireNonNull(elements, "List of values to add cannot be null."));
    }

    public void append(byte[] key, byte[] elements) {
        if (elements.length > 0) {
            table.append(key, elements);
        }
    }

    public void replace(byte[] key, byte[] elements) {
        table.set(key, elements.length > 0 ? elements : null);
    }

    /** Moves the sources' elements to the end of the target. */
    public void merge(byte[] target, List<byte[]> sources) {
        for (byte[] source : sources) {
            byte[] elements = table.get(source);
            if (elements != null) {
                table.delete(source);
                table.append(target, elements);
            }
        }
    }
}
