package io.piotree.flink.state;

import io.piotree.flink.store.Expiry;
import io.piotree.flink.store.Layout;
import io.piotree.flink.store.LocalStore;
import io.piotree.flink.store.Table;
import io.piotree.flink.store.TimeToLive;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.state.StateDescriptor;
import org.apache.flink.api.common.state.StateTtlConfig;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.base.ListSerializer;
import org.apache.flink.api.common.typeutils.base.MapSerializer;
import org.apache.flink.runtime.state.KeyExtractorFunction;
import org.apache.flink.runtime.state.KeyGroupedInternalPriorityQueue;
import org.apache.flink.runtime.state.Keyed;
import org.apache.flink.runtime.state.PriorityComparable;
import org.apache.flink.runtime.state.PriorityComparator;
import org.apache.flink.runtime.state.RegisteredKeyValueStateBackendMetaInfo;
import org.apache.flink.runtime.state.RegisteredPriorityQueueStateBackendMetaInfo;
import org.apache.flink.runtime.state.RegisteredStateMetaInfoBase;
import org.apache.flink.runtime.state.heap.HeapPriorityQueueElement;
import org.apache.flink.runtime.state.metainfo.StateMetaInfoSnapshot;
import org.apache.flink.runtime.state.ttl.TtlTimeProvider;
import org.apache.flink.util.FlinkRuntimeException;
import org.apache.flink.util.StateMigrationException;
import org.jspecify.annotations.Nullable;

/**
 * A subtask's states: a table for each, and the serializers that its bytes are of. Those of the asynchronous API are
 * described as the synchronous one would, so a checkpoint of either restores into the other. It belongs to the task's
 * thread.
 */
public final class States {
    /** A state, as a checkpoint needs it. A savepoint leaves out what {@code expiry} finds. */
    public record Described(
            Table table,
            StateMetaInfoSnapshot description,
            @Nullable Expiry expiry) {}

    /** A state's table, and the serializers to use, which may have been reconfigured to read it. */
    public record Registered<N, S>(Table table, TypeSerializer<N> namespaces, TypeSerializer<S> values) {}

    private record Known(
            Table table,
            RegisteredStateMetaInfoBase info,
            @Nullable Expiry inSavepoints) {}

    private final LocalStore store;
    private final KeyGroups groups;
    private final TtlTimeProvider clock;

    /** In the order of their tables' numbers. */
    private final Map<String, Known> byName = new LinkedHashMap<>();

    public States(LocalStore store, KeyGroups groups, TtlTimeProvider clock) {
        this.store = store;
        this.groups = groups;
        this.clock = clock;
    }

    /** The table of a state that a checkpoint has. */
    public Table restored(StateMetaInfoSnapshot description) {
        return byName.computeIfAbsent(description.getName(), name -> {
                    RegisteredStateMetaInfoBase info =
                            RegisteredKeyValueStateBackendMetaInfo.fromMetaInfoSnapshot(description);
                    Layout layout = info instanceof RegisteredKeyValueStateBackendMetaInfo<?, ?> keyed
                            ? layoutOf(keyed.getStateType())
                            : Layout.QUEUE;
                    return new Known(store.newTable(layout), info, null);
                })
                .table();
    }

    /**
     * Makes a state, or takes up a restored one and migrates its values if it must.
     *
     * @param values as the synchronous API's descriptors have it: of whole lists and maps, and with the time of each
     *     value
     * @param isProvisional whether it may be registered again, as Flink's changelog backend does
     */
    public <N, S> Registered<N, S> register(
            String name,
            StateDescriptor.Type type,
            TypeSerializer<N> namespaces,
            TypeSerializer<S> values,
            StateTtlConfig ttl,
            boolean isProvisional)
            throws StateMigrationException, IOException {
        Known known = byName.get(name);
        if (known != null) {
            // Or a migration's writes would have it sweep values that it cannot read.
            known.table().sweep(null);
        }
        RegisteredKeyValueStateBackendMetaInfo<N, S> info = known == null
                ? new RegisteredKeyValueStateBackendMetaInfo<>(type, name, namespaces, values)
                : Migration.upgrade(known.table(), known.info(), type, namespaces, values, clock);
        Table table = known == null ? store.newTable(layoutOf(type)) : known.table();
        Expiry expiry = ttl.isEnabled()
                ? new Expiry(
                        table.layout(),
                        TimeToLive.of(ttl, clock),
                        ofOneValue(table.layout(), info.getStateSerializer()))
                : null;
        StateTtlConfig.CleanupStrategies cleanup = ttl.getCleanupStrategies();
        table.sweep(cleanup.inRocksdbCompactFilter() ? expiry : null);
        byName.put(
                name,
                new Known(
                        table,
                        isProvisional ? info.withSerializerUpgradesAllowed() : info,
                        cleanup.inFullSnapshot() ? expiry : null));
        return new Registered<>(table, info.getNamespaceSerializer(), info.getStateSerializer());
    }

    public <T extends HeapPriorityQueueElement & PriorityComparable<? super T> & Keyed<?>>
            KeyGroupedInternalPriorityQueue<T> timers(
                    String name, TypeSerializer<T> serializer, boolean isProvisional) {
        Known known = byName.get(name);
        RegisteredPriorityQueueStateBackendMetaInfo<T> info;
        try {
            info = known == null
                    ? new RegisteredPriorityQueueStateBackendMetaInfo<>(name, serializer)
                    : Migration.upgradeTimers(known.table(), known.info(), serializer, groups);
        } catch (StateMigrationException | IOException e) {
            throw new FlinkRuntimeException(e);
        }
        Table table = known == null ? store.newTable(Layout.QUEUE) : known.table();
        byName.put(name, new Known(table, isProvisional ? info.withSerializerUpgradesAllowed() : info, null));
        return Timers.queue(
                table,
                info.getElementSerializer(),
                groups,
                KeyExtractorFunction.forKeyedObjects(),
                PriorityComparator.forPriorityComparableObjects());
    }

    /** Null unless there is such a state, and it is not of timers. */
    @SuppressWarnings("unchecked") // Flink's callers say what its namespaces are.
    public <N> @Nullable Registered<N, ?> find(String name) {
        Known known = byName.get(name);
        return known != null && known.info() instanceof RegisteredKeyValueStateBackendMetaInfo<?, ?> info
                ? new Registered<>(
                        known.table(), (TypeSerializer<N>) info.getNamespaceSerializer(), info.getStateSerializer())
                : null;
    }

    public List<Table> tables() {
        return byName.values().stream().map(Known::table).toList();
    }

    /** By number, and for use on another thread. */
    public List<Described> describe() {
        return byName.values().stream()
                .map(known -> new Described(
                        known.table(),
                        known.info().snapshot(),
                        known.inSavepoints() == null
                                ? null
                                : known.inSavepoints().duplicate()))
                .toList();
    }

    /** The serializer of a list's elements or a map's values, given that of the whole. */
    public static TypeSerializer<?> ofOneValue(Layout layout, TypeSerializer<?> whole) {
        return switch (layout) {
            case LIST -> ((ListSerializer<?>) whole).getElementSerializer();
            case MAP -> ((MapSerializer<?, ?>) whole).getValueSerializer();
            case VALUE, QUEUE -> whole;
        };
    }

    private static Layout layoutOf(StateDescriptor.Type type) {
        return type == StateDescriptor.Type.LIST
                ? Layout.LIST
                : type == StateDescriptor.Type.MAP ? Layout.MAP : Layout.VALUE;
    }
}
