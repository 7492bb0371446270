package io.piotree.flink.sync;

import static java.util.Objects.requireNonNullElse;

import io.piotree.flink.state.Maps;
import io.piotree.flink.state.Page;
import io.piotree.flink.state.States;
import io.piotree.flink.state.Values;
import io.piotree.flink.store.Table;
import java.io.IOException;
import java.util.Iterator;
import java.util.Map;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.base.MapSerializer;
import org.apache.flink.queryablestate.client.state.serialization.KvStateSerializer;
import org.apache.flink.runtime.state.internal.InternalMapState;
import org.jspecify.annotations.Nullable;

final class SyncMap<K, N, U, V> extends SyncState<K, N, Map<U, V>> implements InternalMapState<K, N, U, V> {
    private final Maps<U, V> maps;

    SyncMap(SyncBackend<K> backend, States.Registered<N, Map<U, V>> state) {
        super(backend, state);
        this.maps = mapsOf(state.table(), (MapSerializer<U, V>) state.values());
    }

    @Override
    public @Nullable V get(U key) throws IOException {
        return maps.decode(maps.table().get(maps.keyOf(key(), key)));
    }

    @Override
    public boolean contains(U key) throws IOException {
        return maps.isShown(maps.table().get(maps.keyOf(key(), key)));
    }

    @Override
    public void put(U key, @Nullable V value) throws IOException {
        maps.table().set(maps.keyOf(key(), key), maps.encode(value));
    }

    @Override
    public void putAll(@Nullable Map<U, V> entries) throws IOException {
        for (Map.Entry<U, V> entry : requireNonNullElse(entries, Map.<U, V>of()).entrySet()) {
            put(entry.getKey(), entry.getValue());
        }
    }

    @Override
    public void remove(U key) throws IOException {
        maps.table().delete(maps.keyOf(key(), key));
    }

    @Override
    public Iterable<Map.Entry<U, V>> entries() {
        return each(maps.entries());
    }

    @Override
    public Iterable<U> keys() {
        return each(maps::key);
    }

    @Override
    public Iterable<V> values() {
        return each(maps::value);
    }

    @Override
    public Iterator<Map.Entry<U, V>> iterator() {
        return entries().iterator();
    }

    @Override
    public boolean isEmpty() {
        return maps.isEmpty(maps.firstPage(key(), 1));
    }

    @Override
    public void clear() {
        maps.clear(maps.firstPage(key(), Page.USUAL_LIMIT));
    }

    @Override
    byte @Nullable [] query(byte[] key, TypeSerializer<Map<U, V>> values) throws IOException {
        MapSerializer<U, V> serializer = (MapSerializer<U, V>) values;
        Maps<U, V> own = mapsOf(maps.table(), serializer);
        Iterator<Map.Entry<U, V>> entries = own.iterator(key, own.entries());
        return entries.hasNext()
                ? KvStateSerializer.serializeMap(
                        () -> entries, serializer.getKeySerializer(), serializer.getValueSerializer())
                : null;
    }

    private <R> Iterable<R> each(Maps.View<R> view) {
        byte[] prefix = key();
        return () -> maps.iterator(prefix, view);
    }

    private static <U, V> Maps<U, V> mapsOf(Table table, MapSerializer<U, V> serializer) {
        return new Maps<>(table, Values.of(serializer.getKeySerializer()), Values.of(serializer.getValueSerializer()));
    }
}
