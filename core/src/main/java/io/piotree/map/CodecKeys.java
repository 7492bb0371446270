package io.piotree.map;

import io.piotree.map.Slice.Row;
import java.util.Comparator;
import java.util.Iterator;
import java.util.Map;
import java.util.NavigableSet;
import org.jspecify.annotations.Nullable;

/** The keys of a {@link CodecMap}. Walking them decodes no value, and reads none that lies outside its leaf. */
final class CodecKeys<K, V> extends CodecSet<K, V, K> implements NavigableSet<K> {
    CodecKeys(CodecMap<K, V> map) {
        super(map, false);
    }

    @Override
    K decode(Row row) {
        return map.keyCodec.decode(row.key());
    }

    @Override
    public boolean contains(Object key) {
        return map.containsKey(key);
    }

    @Override
    public boolean remove(Object key) {
        return map.discard(key);
    }

    @Override
    public Comparator<K> comparator() {
        return map.comparator();
    }

    @Override
    public K first() {
        return map.firstKey();
    }

    @Override
    public K last() {
        return map.lastKey();
    }

    @Override
    public @Nullable K lower(K key) {
        return map.lowerKey(key);
    }

    @Override
    public @Nullable K floor(K key) {
        return map.floorKey(key);
    }

    @Override
    public @Nullable K ceiling(K key) {
        return map.ceilingKey(key);
    }

    @Override
    public @Nullable K higher(K key) {
        return map.higherKey(key);
    }

    @Override
    public @Nullable K pollFirst() {
        Map.Entry<K, V> first = map.pollFirstEntry();
        return first == null ? null : first.getKey();
    }

    @Override
    public @Nullable K pollLast() {
        return descendingSet().pollFirst();
    }

    @Override
    public NavigableSet<K> descendingSet() {
        return map.descendingKeySet();
    }

    @Override
    public Iterator<K> descendingIterator() {
        return descendingSet().iterator();
    }

    @Override
    public NavigableSet<K> subSet(K from, boolean fromInclusive, K to, boolean toInclusive) {
        return map.subMap(from, fromInclusive, to, toInclusive).keySet();
    }

    @Override
    public NavigableSet<K> subSet(K from, K to) {
        return map.subMap(from, to).keySet();
    }

    @Override
    public NavigableSet<K> headSet(K to, boolean inclusive) {
        return map.headMap(to, inclusive).keySet();
    }

    @Override
    public NavigableSet<K> headSet(K to) {
        return map.headMap(to).keySet();
    }

    @Override
    public NavigableSet<K> tailSet(K from, boolean inclusive) {
        return map.tailMap(from, inclusive).keySet();
    }

    @Override
    public NavigableSet<K> tailSet(K from) {
        return map.tailMap(from).keySet();
    }
}
