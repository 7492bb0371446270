package io.piotree.map;

import io.piotree.engine.write.Turns.Turn;
import io.piotree.entry.Bounds;
import io.piotree.entry.Entry;
import io.piotree.entry.Keys;
import io.piotree.map.Slice.Row;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.Map;
import java.util.NavigableSet;
import java.util.NoSuchElementException;
import java.util.Set;
import java.util.concurrent.ConcurrentNavigableMap;
import org.jspecify.annotations.Nullable;

/** What {@code PioTree.asMap} returns, and its sub-maps. The contract is there. */
public final class CodecMap<K, V> extends AbstractCodecMap<K, V> implements ConcurrentNavigableMap<K, V> {
    public CodecMap(ByteMap tree, Encoding<K> keyCodec, Encoding<V> valueCodec, Bounds range) {
        this(new Slice(tree, Interval.of(range), false), keyCodec, valueCodec);
    }

    private CodecMap(Slice slice, Encoding<K> keyCodec, Encoding<V> valueCodec) {
        super(slice, keyCodec, valueCodec);
    }

    @Override
    public Comparator<K> comparator() {
        Comparator<K> ascending = Comparator.comparing(keyCodec::encode, Arrays::compareUnsigned);
        return slice.descending() ? ascending.reversed() : ascending;
    }

    @Override
    public int size() {
        return slice.count();
    }

    @Override
    public boolean isEmpty() {
        return slice.first(false) == null;
    }

    @Override
    public void clear() {
        slice.clear();
    }

    @Override
    public boolean containsValue(Object value) {
        return values().contains(value);
    }

    @Override
    public @Nullable Entry<K, V> firstEntry() {
        return entryAtStart(slice);
    }

    @Override
    public @Nullable Entry<K, V> lastEntry() {
        return entryAtStart(slice.reversed());
    }

    @Override
    public @Nullable Entry<K, V> ceilingEntry(K key) {
        return entryAtStart(slice.after(encodeKey(key), true));
    }

    @Override
    public @Nullable Entry<K, V> higherEntry(K key) {
        return entryAtStart(slice.after(encodeKey(key), false));
    }

    @Override
    public @Nullable Entry<K, V> floorEntry(K key) {
        return descendingMap().ceilingEntry(key);
    }

    @Override
    public @Nullable Entry<K, V> lowerEntry(K key) {
        return descendingMap().higherEntry(key);
    }

    @Override
    public K firstKey() {
        K key = keyAtStart(slice);
        if (key == null) {
            throw new NoSuchElementException("the map is empty");
        }
        return key;
    }

    @Override
    public K lastKey() {
        return descendingMap().firstKey();
    }

    @Override
    public @Nullable K ceilingKey(K key) {
        return keyAtStart(slice.after(encodeKey(key), true));
    }

    @Override
    public @Nullable K higherKey(K key) {
        return keyAtStart(slice.after(encodeKey(key), false));
    }

    @Override
    public @Nullable K floorKey(K key) {
        return descendingMap().ceilingKey(key);
    }

    @Override
    public @Nullable K lowerKey(K key) {
        return descendingMap().higherKey(key);
    }

    @Override
    public @Nullable Entry<K, V> pollFirstEntry() {
        // Pollers fight over whichever key is first, so they queue at the least one.
        try (Turn turn = slice.tree().turnAt(Keys.LEAST)) {
            for (Row row; (row = slice.first(true)) != null; turn.take()) {
                Entry<K, V> entry = decode(row);
                if (slice.tree().compareAndSet(row.key(), row.value(), null)) {
                    return entry;
                }
            }
            return null;
        }
    }

    @Override
    public @Nullable Entry<K, V> pollLastEntry() {
        return descendingMap().pollFirstEntry();
    }

    @Override
    public CodecMap<K, V> descendingMap() {
        return over(slice.reversed());
    }

    @Override
    public CodecMap<K, V> subMap(K from, boolean fromInclusive, K to, boolean toInclusive) {
        return tailMap(from, fromInclusive).headMap(to, toInclusive);
    }

    @Override
    public CodecMap<K, V> subMap(K from, K to) {
        return subMap(from, true, to, false);
    }

    @Override
    public CodecMap<K, V> headMap(K to, boolean inclusive) {
        return over(slice.head(encodeKey(to), inclusive));
    }

    @Override
    public CodecMap<K, V> headMap(K to) {
        return headMap(to, false);
    }

    @Override
    public CodecMap<K, V> tailMap(K from, boolean inclusive) {
        return over(slice.tail(encodeKey(from), inclusive));
    }

    @Override
    public CodecMap<K, V> tailMap(K from) {
        return tailMap(from, true);
    }

    @Override
    public NavigableSet<K> keySet() {
        return new CodecKeys<>(this);
    }

    @Override
    public NavigableSet<K> navigableKeySet() {
        return keySet();
    }

    @Override
    public NavigableSet<K> descendingKeySet() {
        return descendingMap().keySet();
    }

    @Override
    public Collection<V> values() {
        return new CodecValues<>(this);
    }

    @Override
    public Set<Entry<K, V>> entrySet() {
        return new CodecEntries<>(this);
    }

    Entry<K, V> decode(Row row) {
        return Map.entry(keyCodec.decode(row.key()), valueCodec.decode(row.value()));
    }

    private CodecMap<K, V> over(Slice other) {
        return new CodecMap<>(other, keyCodec, valueCodec);
    }

    private @Nullable Entry<K, V> entryAtStart(Slice part) {
        Row row = part.first(true);
        return row == null ? null : decode(row);
    }

    private @Nullable K keyAtStart(Slice part) {
        Row row = part.first(false);
        return row == null ? null : keyCodec.decode(row.key());
    }
}
