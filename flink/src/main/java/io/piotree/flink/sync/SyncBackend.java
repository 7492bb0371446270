package io.piotree.flink.sync;

import io.piotree.KeyRange;
import io.piotree.flink.checkpoint.Subtask;
import io.piotree.flink.state.States;
import io.piotree.flink.store.Table;
import io.piotree.flink.store.Walk;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.RunnableFuture;
import java.util.stream.Stream;
import org.apache.flink.api.common.state.AggregatingStateDescriptor;
import org.apache.flink.api.common.state.ReducingStateDescriptor;
import org.apache.flink.api.common.state.State;
import org.apache.flink.api.common.state.StateDescriptor;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.runtime.checkpoint.CheckpointOptions;
import org.apache.flink.runtime.state.AbstractKeyedStateBackend;
import org.apache.flink.runtime.state.CheckpointStreamFactory;
import org.apache.flink.runtime.state.InternalKeyContextImpl;
import org.apache.flink.runtime.state.KeyGroupedInternalPriorityQueue;
import org.apache.flink.runtime.state.Keyed;
import org.apache.flink.runtime.state.KeyedStateHandle;
import org.apache.flink.runtime.state.PriorityComparable;
import org.apache.flink.runtime.state.SavepointResources;
import org.apache.flink.runtime.state.SerializedCompositeKeyBuilder;
import org.apache.flink.runtime.state.SnapshotResult;
import org.apache.flink.runtime.state.StateBackend;
import org.apache.flink.runtime.state.StateSnapshotTransformer;
import org.apache.flink.runtime.state.heap.HeapPriorityQueueElement;
import org.apache.flink.runtime.state.metrics.LatencyTrackingStateConfig;
import org.apache.flink.runtime.state.metrics.SizeTrackingStateConfig;
import org.jspecify.annotations.Nullable;

/** The keyed state of an operator that uses the synchronous API. */
public final class SyncBackend<K> extends AbstractKeyedStateBackend<K> {
    private final Subtask<K> subtask;
    private final SerializedCompositeKeyBuilder<K> currentKey;

    public SyncBackend(
            Subtask<K> subtask,
            StateBackend.KeyedStateBackendParameters<K> parameters,
            LatencyTrackingStateConfig latency,
            SizeTrackingStateConfig sizes) {
        super(
                parameters.getKvStateRegistry(),
                subtask.keySerializer(),
                parameters.getEnv().getUserCodeClassLoader().asClassLoader(),
                parameters.getEnv().getExecutionConfig(),
                parameters.getTtlTimeProvider(),
                latency,
                sizes,
                subtask.running(),
                new InternalKeyContextImpl<>(parameters.getKeyGroupRange(), parameters.getNumberOfKeyGroups()));
        this.subtask = subtask;
        this.currentKey = subtask.groups().keyBuilder(keySerializer);
    }

    @Override
    public void setCurrentKey(K key) {
        super.setCurrentKey(key);
        currentKey.setKeyAndKeyGroup(key, getCurrentKeyGroupIndex());
    }

    @Override
    public void setCurrentKeyAndKeyGroup(K key, int group) {
        super.setCurrentKeyAndKeyGroup(key, group);
        currentKey.setKeyAndKeyGroup(key, group);
    }

    <N> byte[] keyIn(@Nullable N namespace, TypeSerializer<N> namespaces) {
        if (getCurrentKey() == null) {
            throw new IllegalStateException("No key is set. Keyed state can be used only for a record or a timer.");
        }
        return currentKey.buildCompositeKeyNamespace(namespace, namespaces);
    }

    Subtask<K> subtask() {
        return subtask;
    }

    /** The only transform that Flink has is that of a time to live, which {@link States} takes from the descriptor. */
    @Override
    @SuppressWarnings("TypeParameterUnusedInFormals")
    public <N, V, E, S extends State, I extends S> I createOrUpdateInternalState(
            TypeSerializer<N> namespaces,
            StateDescriptor<S, V> descriptor,
            StateSnapshotTransformer.StateSnapshotTransformFactory<E> transform)
            throws Exception {
        return createOrUpdateInternalState(namespaces, descriptor, transform, false);
    }

    @Override
    @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"}) // The descriptor's type says which it is.
    public <N, V, E, S extends State, I extends S> I createOrUpdateInternalState(
            TypeSerializer<N> namespaces,
            StateDescriptor<S, V> descriptor,
            StateSnapshotTransformer.StateSnapshotTransformFactory<E> transform,
            boolean isProvisional)
            throws Exception {
        States.Registered<N, V> state = subtask.states()
                .register(
                        descriptor.getName(),
                        descriptor.getType(),
                        namespaces,
                        descriptor.getSerializer(),
                        descriptor.getTtlConfig(),
                        isProvisional);
        return (I)
                switch (descriptor.getType()) {
                    case VALUE -> new SyncValue<>(this, state, descriptor.getDefaultValue());
                    case LIST -> new SyncList<>(this, (States.Registered<N, List<Object>>) state);
                    case MAP -> new SyncMap<>(this, (States.Registered<N, Map<Object, Object>>) state);
                    case REDUCING ->
                        new SyncFolding.Reducing<>(
                                this, state, ((ReducingStateDescriptor<V>) descriptor).getReduceFunction());
                    case AGGREGATING ->
                        new SyncFolding.Aggregating<>(
                                this, state, ((AggregatingStateDescriptor<?, V, ?>) descriptor).getAggregateFunction());
                    default ->
                        throw new UnsupportedOperationException("piotree has no state of type " + descriptor.getType());
                };
    }

    @Override
    public <T extends HeapPriorityQueueElement & PriorityComparable<? super T> & Keyed<?>>
            KeyGroupedInternalPriorityQueue<T> create(String name, TypeSerializer<T> timers) {
        return create(name, timers, false);
    }

    @Override
    public <T extends HeapPriorityQueueElement & PriorityComparable<? super T> & Keyed<?>>
            KeyGroupedInternalPriorityQueue<T> create(String name, TypeSerializer<T> timers, boolean isProvisional) {
        return subtask.states().timers(name, timers, isProvisional);
    }

    @Override
    public <N> Stream<K> getKeys(String state, N namespace) {
        return getKeys(List.of(state), namespace);
    }

    @Override
    public <N> Stream<K> getKeys(List<String> states, N namespace) {
        return new KeyListing<K, N>(subtask, states).keysIn(namespace);
    }

    @Override
    public <N> Stream<Tuple2<K, N>> getKeysAndNamespaces(String state) {
        return new KeyListing<K, N>(subtask, List.of(state)).keysAndNamespaces();
    }

    @Override
    public int numKeyValueStateEntries() {
        int count = 0;
        for (Table table : subtask.states().tables()) {
            try (Walk walk = table.walk(table.latest(), KeyRange.all())) {
                while (walk.next()) {
                    count++;
                }
            }
        }
        return count;
    }

    @Override
    public RunnableFuture<SnapshotResult<KeyedStateHandle>> snapshot(
            long id, long timestamp, CheckpointStreamFactory factory, CheckpointOptions options) throws IOException {
        return subtask.checkpoint(id, factory, options);
    }

    @Override
    public SavepointResources<K> savepoint() {
        return subtask.savepoint(keyGroupCompressionDecorator);
    }

    @Override
    public void notifyCheckpointComplete(long id) {
        subtask.completed(id);
    }

    @Override
    public void notifyCheckpointAborted(long id) {
        subtask.aborted(id);
    }

    /** All that it keeps is serialized. */
    @Override
    public boolean isSafeToReuseKVState() {
        return true;
    }

    @Override
    public String getBackendTypeIdentifier() {
        return Subtask.BACKEND_NAME;
    }

    @Override
    public void dispose() {
        super.dispose();
        subtask.dispose();
    }
}
