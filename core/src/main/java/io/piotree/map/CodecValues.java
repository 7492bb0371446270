package io.piotree.map;

import static java.util.Objects.requireNonNull;

import io.piotree.map.Slice.Row;
import java.util.function.Predicate;

/** The values of a {@link CodecMap}. */
final class CodecValues<K, V> extends CodecView<K, V, V> {
    CodecValues(CodecMap<K, V> map) {
        super(map, true);
    }

    @Override
    V decode(Row row) {
        return map.valueCodec.decode(row.value());
    }

    @Override
    public boolean contains(Object value) {
        return anyWith(value, row -> true);
    }

    @Override
    public boolean remove(Object value) {
        return anyWith(value, this::removeIfUnchanged);
    }

    private boolean anyWith(Object value, Predicate<Row> action) {
        Predicate<byte[]> matcher = map.matcher(requireNonNull(value, "value"));
        for (Row row : rows()) {
            if (matcher.test(row.value()) && action.test(row)) {
                return true;
            }
        }
        return false;
    }
}
