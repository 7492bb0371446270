package io.piotree.map;

import static java.util.Objects.requireNonNull;

import io.piotree.map.Slice.Row;
import java.util.AbstractCollection;
import java.util.Collection;
import java.util.Iterator;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.function.Predicate;

/**
 * The keys, values or entries of a {@link CodecMap}. Nothing here asks for the size, which takes a scan and may be
 * wrong by the time that it is used.
 */
abstract class CodecView<K, V, E> extends AbstractCollection<E> {
    final CodecMap<K, V> map;
    private final boolean needsValues;

    CodecView(CodecMap<K, V> map, boolean needsValues) {
        this.map = map;
        this.needsValues = needsValues;
    }

    abstract E decode(Row row);

    @Override
    public final Iterator<E> iterator() {
        return map.slice.iterator(needsValues, this::decode);
    }

    @Override
    public Spliterator<E> spliterator() {
        return Spliterators.spliteratorUnknownSize(
                iterator(), Spliterator.CONCURRENT | Spliterator.ORDERED | Spliterator.NONNULL);
    }

    @Override
    public final int size() {
        return map.size();
    }

    @Override
    public final boolean isEmpty() {
        return map.isEmpty();
    }

    @Override
    public final void clear() {
        map.clear();
    }

    @Override
    public final Object[] toArray() {
        return stream().toArray();
    }

    @Override
    public final <T> T[] toArray(T[] into) {
        return stream().toList().toArray(into);
    }

    /** A value that is written after the filter saw the old one stays. */
    @Override
    public final boolean removeIf(Predicate<? super E> filter) {
        if (!needsValues) {
            return super.removeIf(filter);
        }
        requireNonNull(filter, "filter");
        boolean removed = false;
        for (Row row : rows()) {
            removed |= filter.test(decode(row)) && removeIfUnchanged(row);
        }
        return removed;
    }

    @Override
    public boolean removeAll(Collection<?> others) {
        return removeIf(others::contains);
    }

    @Override
    public final boolean retainAll(Collection<?> others) {
        return removeIf(Predicate.not(others::contains));
    }

    final Iterable<Row> rows() {
        return () -> map.slice.iterator(true, row -> row);
    }

    final boolean removeIfUnchanged(Row row) {
        return map.slice.tree().compareAndSet(row.key(), row.value(), null);
    }
}
