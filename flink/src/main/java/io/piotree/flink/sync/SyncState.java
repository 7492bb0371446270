package io.piotree.flink.sync;

import io.piotree.Snapshot;
import io.piotree.flink.state.KeyGroups;
import io.piotree.flink.state.States;
import io.piotree.flink.store.Table;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.queryablestate.client.state.serialization.KvStateSerializer;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;
import org.apache.flink.runtime.state.SerializedCompositeKeyBuilder;
import org.apache.flink.runtime.state.internal.InternalKvState;
import org.jspecify.annotations.Nullable;

/** What the synchronous states have in common: their place in a table, by the current key and namespace. */
abstract class SyncState<K, N, V> implements InternalKvState<K, N, V> {
    private final SyncBackend<K> backend;
    private final States.Registered<N, V> state;

    private @Nullable N namespace;

    SyncState(SyncBackend<K> backend, States.Registered<N, V> state) {
        this.backend = backend;
        this.state = state;
    }

    final byte[] key() {
        return keyIn(namespace);
    }

    final byte[] keyIn(@Nullable N other) {
        return backend.keyIn(other, state.namespaces());
    }

    final List<byte[]> keysIn(@Nullable Collection<N> others) {
        return others == null
                ? List.of()
                : others.stream().filter(Objects::nonNull).map(this::keyIn).toList();
    }

    @Override
    public final TypeSerializer<K> getKeySerializer() {
        return backend.getKeySerializer();
    }

    @Override
    public final TypeSerializer<N> getNamespaceSerializer() {
        return state.namespaces();
    }

    @Override
    public final TypeSerializer<V> getValueSerializer() {
        return state.values();
    }

    @Override
    public final void setCurrentNamespace(N current) {
        namespace = current;
    }

    @Override
    public void clear() {
        state.table().delete(key());
    }

    /** For queryable state, on any thread. */
    @Override
    public final byte @Nullable [] getSerializedValue(
            byte[] keyAndNamespace, TypeSerializer<K> keys, TypeSerializer<N> namespaces, TypeSerializer<V> values)
            throws IOException {
        Tuple2<K, N> sought = KvStateSerializer.deserializeKeyAndNamespace(keyAndNamespace, keys, namespaces);
        KeyGroups groups = backend.subtask().groups();
        SerializedCompositeKeyBuilder<K> builder = groups.keyBuilder(keys);
        builder.setKeyAndKeyGroup(sought.f0, KeyGroupRangeAssignment.assignToKeyGroup(sought.f0, groups.total()));
        return query(builder.buildCompositeKeyNamespace(sought.f1, namespaces), values);
    }

    byte @Nullable [] query(byte[] key, TypeSerializer<V> values) throws IOException {
        Table table = state.table();
        try (Snapshot snapshot = backend.subtask().store().snapshot()) {
            byte[] value = table.get(table.in(snapshot), key);
            return value == null ? null : table.layout().toCanonical(value);
        }
    }

    /** Flink takes this to mean that the backend removes what has expired by itself. */
    @Override
    public final StateIncrementalVisitor<K, N, V> getStateIncrementalVisitor(int entries) {
        throw new UnsupportedOperationException("piotree sweeps its own tables");
    }
}
