package io.piotree.flink.state;

import io.piotree.flink.store.Table;
import java.io.IOException;
import java.util.AbstractMap;
import java.util.Iterator;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.apache.flink.util.function.ThrowingRunnable;
import org.jspecify.annotations.Nullable;

/** A map for each key, which is the prefix of its entries' keys. One thread uses it. */
public record Maps<K, V>(Table table, Values<K> keys, Values<V> values) {
    private static final byte[] NOT_NULL = {0};
    private static final byte[] NULL = {1};

    /** Makes what an iterator shows of a stored entry. */
    public interface View<R> {
        @Nullable
        R of(byte[] prefix, Map.Entry<byte[], byte[]> stored) throws IOException;
    }

    public byte[] keyOf(byte[] prefix, K key) throws IOException {
        return keys.write(prefix, key);
    }

    /** Null if the entry is to be removed, as a null that would never expire is. */
    public byte @Nullable [] encode(@Nullable V value) throws IOException {
        if (value == null) {
            return values.isTimed() ? null : NULL;
        }
        return values.write(NOT_NULL, value);
    }

    public boolean isShown(byte @Nullable [] stored) {
        return stored != null && (stored[0] == NULL[0] ? !values.isTimed() : !values.hides(stored, 1));
    }

    public @Nullable V decode(byte @Nullable [] stored) throws IOException {
        return stored != null && isShown(stored) ? read(stored) : null;
    }

    public @Nullable K key(byte[] prefix, Map.Entry<byte[], byte[]> stored) throws IOException {
        return keys.read(stored.getKey(), prefix.length);
    }

    public @Nullable V value(byte[] prefix, Map.Entry<byte[], byte[]> stored) throws IOException {
        return read(stored.getValue());
    }

    /** Entries whose {@code setValue} gives this their stored key and the value. */
    public View<Map.Entry<K, V>> entries(BiConsumer<byte[], V> writer) {
        return (prefix, stored) -> new WritingEntry<>(
                key(prefix, stored), value(prefix, stored), value -> writer.accept(stored.getKey(), value));
    }

    /** Entries whose {@code setValue} writes to the table. */
    public View<Map.Entry<K, V>> entries() {
        return entries((key, value) ->
                ThrowingRunnable.unchecked(() -> table.set(key, encode(value))).run());
    }

    public Page firstPage(byte[] prefix, int limit) {
        return Page.first(table, prefix, limit);
    }

    public boolean showsAny(Page page) {
        return page.entries().stream().anyMatch(entry -> isShown(entry.getValue()));
    }

    /** Takes a map's first page, of any length. */
    public boolean isEmpty(Page first) {
        for (Page page = first; page != null; page = page.next(table)) {
            if (showsAny(page)) {
                return false;
            }
        }
        return true;
    }

    /** Likewise. */
    public void clear(Page first) {
        for (Page page = first; page != null; page = page.next(table)) {
            page.entries().forEach(entry -> table.delete(entry.getKey()));
        }
    }

    /** It supports {@code remove}. */
    public <R> Iterator<R> iterator(byte[] prefix, View<R> view) {
        return new MapIterator<>(this, firstPage(prefix, Page.USUAL_LIMIT), view);
    }

    private @Nullable V read(byte[] stored) throws IOException {
        return stored[0] == NULL[0] ? null : values.read(stored, 1);
    }

    @SuppressWarnings("serial") // It is of no use without its table.
    private static final class WritingEntry<K, V> extends AbstractMap.SimpleEntry<K, V> {
        private final Consumer<V> writer;

        WritingEntry(@Nullable K key, @Nullable V value, Consumer<V> writer) {
            super(key, value);
            this.writer = writer;
        }

        @Override
        public V setValue(V value) {
            writer.accept(value);
            return super.setValue(value);
        }
    }
}
