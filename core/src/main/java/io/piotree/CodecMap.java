package io.piotree;

import io.piotree.Slice.Row;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.Map;
import java.util.NavigableSet;
import java.util.NoSuchElementException;
import java.util.Set;
import java.util.concurrent.ConcurrentNavigableMap;
import org.jspecify.annotations.Nullable;

/**
 * A tree as a map of objects. It holds nothing itself: each call reads or writes the tree, with the store's durability,
 * and can throw what the tree does. Keys sort as their encodings do, and the map's comparator agrees.
 *
 * <ul>
 *   <li>Keys and values are never null. A key that the codec refuses, or that is over the limit, cannot be written and
 *       is absent when looked up. A key or value of the wrong class gets {@link ClassCastException}.
 *   <li>Each call on one key is atomic. So is {@code clear}, on any view: it is {@link PioTree#deleteRange}. Other calls
 *       on many keys are not. The function given to {@code compute} or {@code merge} may be applied more than once.
 *   <li>Two values match if they are equal or have the same encoding, so arrays match by their contents.
 *   <li>{@code put} and {@code remove} read the old value in order to return it. {@code putAll} does not read.
 *   <li>{@code size} reads every key in its range.
 *   <li>Iterators are weakly consistent: they give each key at most once, in order, and give every key that is present
 *       throughout. They read ahead by up to 4,096 entries or about 1 MiB, and hold nothing of the store's between
 *       calls, so they need no closing.
 *   <li>{@code setValue} writes to the tree on the entries of {@code entrySet}, and is not supported on others.
 * </ul>
 */
final class CodecMap<K, V> extends AbstractCodecMap<K, V> implements ConcurrentNavigableMap<K, V> {
    CodecMap(PioTree tree, Codec<K> keyCodec, Codec<V> valueCodec) {
        this(tree, keyCodec, valueCodec, KeyRange.all());
    }

    CodecMap(PioTree tree, Codec<K> keyCodec, Codec<V> valueCodec, KeyRange range) {
        this(new Slice(tree, Interval.of(range), false), keyCodec, valueCodec);
    }

    private CodecMap(Slice slice, Codec<K> keyCodec, Codec<V> valueCodec) {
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
        for (Row row; (row = slice.first(true)) != null; ) {
            Entry<K, V> entry = decode(row);
            if (slice.tree().compareAndSet(row.key, row.value, null)) {
                return entry;
            }
        }
        return null;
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
        return Map.entry(keyCodec.decode(row.key), valueCodec.decode(row.value));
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
        return row == null ? null : keyCodec.decode(row.key);
    }
}
