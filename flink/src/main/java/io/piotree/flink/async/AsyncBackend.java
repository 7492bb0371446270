package io.piotree.flink.async;

import static java.util.Objects.requireNonNull;

import io.piotree.flink.checkpoint.Subtask;
import io.piotree.flink.state.Fold;
import io.piotree.flink.state.States;
import io.piotree.flink.state.Values;
import io.piotree.flink.store.TimeToLive;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.RunnableFuture;
import org.apache.flink.api.common.ExecutionConfig;
import org.apache.flink.api.common.state.StateTtlConfig;
import org.apache.flink.api.common.state.v2.AggregatingStateDescriptor;
import org.apache.flink.api.common.state.v2.MapStateDescriptor;
import org.apache.flink.api.common.state.v2.ReducingStateDescriptor;
import org.apache.flink.api.common.state.v2.State;
import org.apache.flink.api.common.state.v2.StateDescriptor;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.base.ListSerializer;
import org.apache.flink.api.common.typeutils.base.LongSerializer;
import org.apache.flink.api.common.typeutils.base.MapSerializer;
import org.apache.flink.runtime.asyncprocessing.StateExecutionController;
import org.apache.flink.runtime.asyncprocessing.StateExecutor;
import org.apache.flink.runtime.asyncprocessing.StateRequestHandler;
import org.apache.flink.runtime.checkpoint.CheckpointOptions;
import org.apache.flink.runtime.checkpoint.SnapshotType;
import org.apache.flink.runtime.state.AsyncKeyedStateBackend;
import org.apache.flink.runtime.state.CheckpointStreamFactory;
import org.apache.flink.runtime.state.KeyGroupRange;
import org.apache.flink.runtime.state.KeyGroupedInternalPriorityQueue;
import org.apache.flink.runtime.state.Keyed;
import org.apache.flink.runtime.state.KeyedStateHandle;
import org.apache.flink.runtime.state.PriorityComparable;
import org.apache.flink.runtime.state.SerializedCompositeKeyBuilder;
import org.apache.flink.runtime.state.SnapshotResult;
import org.apache.flink.runtime.state.StateBackend;
import org.apache.flink.runtime.state.heap.HeapPriorityQueueElement;
import org.apache.flink.runtime.state.ttl.TtlStateFactory;
import org.apache.flink.runtime.state.ttl.TtlTimeProvider;
import org.apache.flink.runtime.state.v2.internal.InternalKeyedState;
import org.apache.flink.util.StateMigrationException;
import org.jspecify.annotations.Nullable;

/** The keyed state of an operator that uses the asynchronous API. */
public final class AsyncBackend<K> implements AsyncKeyedStateBackend<K> {
    /** Savepoints have this name in them, so it will not change. */
    private static final String WINDOW_CONTENTS = "window-contents";

    private final Subtask<K> subtask;
    private final ExecutionConfig config;
    private final TtlTimeProvider clock;
    private final RecordCursors cursors = new RecordCursors();
    private final BatchExecutor executor;
    private final SerializedCompositeKeyBuilder<K> keys;
    private final Map<String, InternalKeyedState<K, ?, ?>> byName = new HashMap<>();

    private @Nullable StateExecutionController<K> controller;

    public AsyncBackend(Subtask<K> subtask, StateBackend.KeyedStateBackendParameters<K> parameters) {
        this.subtask = subtask;
        this.config = parameters.getEnv().getExecutionConfig();
        this.clock = parameters.getTtlTimeProvider();
        this.executor = new BatchExecutor(
                subtask.store(),
                cursors,
                parameters.getEnv().getUserCodeClassLoader().asClassLoader());
        this.keys = subtask.groups().keyBuilder(subtask.keySerializer());
    }

    @Override
    @SuppressWarnings("unchecked") // It is made for this backend's keys.
    public void setup(StateRequestHandler handler) {
        controller = (StateExecutionController<K>) handler;
    }

    @Override
    public StateExecutor createStateExecutor() {
        return executor;
    }

    @Override
    @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"}) // The descriptor's type says which it is.
    public <N, S extends State, V> S getOrCreateKeyedState(
            N defaultNamespace, TypeSerializer<N> namespaces, StateDescriptor<V> descriptor) throws Exception {
        InternalKeyedState<K, ?, ?> state = byName.get(descriptor.getStateId());
        if (state == null) {
            descriptor.initializeSerializerUnlessSet(config);
            state = stateOf(defaultNamespace, namespaces, descriptor);
            byName.put(descriptor.getStateId(), state);
        }
        return (S) state;
    }

    @Override
    @SuppressWarnings({"rawtypes", "TypeParameterUnusedInFormals"})
    public <N, S extends InternalKeyedState, V> S createStateInternal(
            N defaultNamespace, TypeSerializer<N> namespaces, StateDescriptor<V> descriptor) throws Exception {
        return getOrCreateKeyedState(defaultNamespace, namespaces, descriptor);
    }

    /**
     * Flink's wrappers for a time to live are left out, and {@link Values} does their work. In 2.3 they overwrite a
     * reducing state where they should add to it, and call a map empty just when it is not.
     */
    @SuppressWarnings("unchecked")
    private <N, V> InternalKeyedState<K, N, ?> stateOf(
            N defaultNamespace, TypeSerializer<N> namespaces, StateDescriptor<V> descriptor)
            throws StateMigrationException, IOException {
        StateTtlConfig ttl = descriptor.getTtlConfig();
        if (ttl.getUpdateType() == StateTtlConfig.UpdateType.OnReadAndWrite) {
            throw new UnsupportedOperationException("State " + descriptor.getStateId()
                    + " has a time to live that reads renew, which Flink's asynchronous API does not support.");
        }
        States.Registered<N, ?> state = subtask.states()
                .register(
                        descriptor.getStateId(),
                        org.apache.flink.api.common.state.StateDescriptor.Type.valueOf(
                                descriptor.getType().name()),
                        namespaces,
                        ofWhole(descriptor),
                        ttl,
                        false);
        AsyncState.Place<K, N> place = new AsyncState.Place<>(
                requireNonNull(controller, "the backend has not been set up"),
                keys,
                cursors,
                state.table(),
                state.namespaces(),
                defaultNamespace,
                descriptor.getStateId().equals(WINDOW_CONTENTS));
        // Other threads duplicate it, so none uses it.
        Values<V> values = Values.<V>of(
                        States.ofOneValue(state.table().layout(), state.values()),
                        ttl.isEnabled() ? TimeToLive.of(ttl, clock) : null)
                .duplicate();
        return switch (descriptor.getType()) {
            case VALUE -> new AsyncCell.Value<>(place, values);
            case LIST -> new AsyncList<>(place, values);
            case MAP ->
                new AsyncMap<>(
                        place,
                        Values.of(((MapSerializer<?, ?>) state.values()).getKeySerializer())
                                .duplicate(),
                        values);
            case REDUCING -> new AsyncFolding.Reducing<>(place, values, (ReducingStateDescriptor<V>) descriptor);
            case AGGREGATING ->
                new AsyncFolding<>(
                        place,
                        values,
                        Fold.of(((AggregatingStateDescriptor<?, V, ?>) descriptor).getAggregateFunction()));
        };
    }

    /** The serializer that the synchronous API would have for such a state. */
    private static TypeSerializer<?> ofWhole(StateDescriptor<?> descriptor) {
        TypeSerializer<?> one = descriptor.getTtlConfig().isEnabled()
                ? new TtlStateFactory.TtlSerializer<>(LongSerializer.INSTANCE, descriptor.getSerializer())
                : descriptor.getSerializer();
        if (descriptor instanceof MapStateDescriptor<?, ?> map) {
            return new MapSerializer<>(map.getUserKeySerializer(), one);
        }
        return descriptor.getType() == StateDescriptor.Type.LIST ? new ListSerializer<>(one) : one;
    }

    @Override
    public <T extends HeapPriorityQueueElement & PriorityComparable<? super T> & Keyed<?>>
            KeyGroupedInternalPriorityQueue<T> create(String name, TypeSerializer<T> timers) {
        return subtask.states().timers(name, timers, false);
    }

    @Override
    public KeyGroupRange getKeyGroupRange() {
        return subtask.groups().range();
    }

    /** Flink has waited for the records in flight. */
    @Override
    public RunnableFuture<SnapshotResult<KeyedStateHandle>> snapshot(
            long id, long timestamp, CheckpointStreamFactory factory, CheckpointOptions options) throws IOException {
        cursors.closeUnused();
        return subtask.checkpoint(id, factory, options);
    }

    @Override
    public void notifyCheckpointComplete(long id) {
        subtask.completed(id);
    }

    @Override
    public void notifyCheckpointAborted(long id) {
        subtask.aborted(id);
    }

    @Override
    public void notifyCheckpointSubsumed(long id) {}

    @Override
    public boolean requiresLegacySynchronousTimerSnapshots(SnapshotType type) {
        return false;
    }

    @Override
    public boolean isSafeToReuseKVState() {
        return true;
    }

    @Override
    public String getBackendTypeIdentifier() {
        return Subtask.BACKEND_NAME;
    }

    /** On any thread, as the task is cancelled. */
    @Override
    public void close() throws IOException {
        subtask.running().close();
    }

    @Override
    public void dispose() {
        executor.shutdown();
        subtask.dispose();
    }
}
