package io.piotree.flink.state;

import static java.util.Objects.requireNonNull;

import io.piotree.Cursor;
import io.piotree.KeyRange;
import io.piotree.flink.store.Layout;
import io.piotree.flink.store.Table;
import io.piotree.flink.store.Walk;
import io.piotree.flink.store.Write;
import java.io.IOException;
import java.util.Arrays;
import org.apache.flink.api.common.state.StateDescriptor;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.TypeSerializerSchemaCompatibility;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;
import org.apache.flink.api.common.typeutils.base.MapSerializer;
import org.apache.flink.api.common.typeutils.base.MapSerializerSnapshot;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.runtime.state.RegisteredKeyValueStateBackendMetaInfo;
import org.apache.flink.runtime.state.RegisteredPriorityQueueStateBackendMetaInfo;
import org.apache.flink.runtime.state.RegisteredStateMetaInfoBase;
import org.apache.flink.runtime.state.ttl.TtlAwareSerializer;
import org.apache.flink.runtime.state.ttl.TtlTimeProvider;
import org.apache.flink.util.StateMigrationException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Checks a restored state against the serializers that a job now has, and rewrites it if their format differs. */
final class Migration {
    private static final Logger LOG = LoggerFactory.getLogger(Migration.class);

    private Migration() {}

    @SuppressWarnings("unchecked") // Its serializers' snapshots are what check that.
    static <N, S> RegisteredKeyValueStateBackendMetaInfo<N, S> upgrade(
            Table table,
            RegisteredStateMetaInfoBase restored,
            StateDescriptor.Type type,
            TypeSerializer<N> namespaces,
            TypeSerializer<S> values,
            TtlTimeProvider clock)
            throws StateMigrationException, IOException {
        String name = restored.getName();
        if (!(restored instanceof RegisteredKeyValueStateBackendMetaInfo<?, ?> keyed) || keyed.getStateType() != type) {
            throw new StateMigrationException("State " + name + " was not of type " + type + " when it was stored.");
        }
        RegisteredKeyValueStateBackendMetaInfo<N, S> info = (RegisteredKeyValueStateBackendMetaInfo<N, S>) keyed;
        TypeSerializerSchemaCompatibility<N> ofNamespaces = info.updateNamespaceSerializer(namespaces);
        if (ofNamespaces.isIncompatible() || ofNamespaces.isCompatibleAfterMigration()) {
            throw refusal(name, "namespace", namespaces);
        }
        TypeSerializerSchemaCompatibility<S> ofValues = info.updateStateSerializer(values);
        if (ofValues.isIncompatible()) {
            throw refusal(name, "state", values);
        } else if (ofValues.isCompatibleAfterMigration()) {
            if (table.layout() == Layout.MAP) {
                checkMapKeys(name, (MapSerializer<?, ?>) values, (MapSerializerSnapshot<?, ?>)
                        requireNonNull(info.getPreviousStateSerializerSnapshot()));
            }
            LOG.info("Migrating state {}, whose serializer has changed.", name);
            rewrite(
                    table,
                    ttlAware(table, info.getPreviousStateSerializer()),
                    ttlAware(table, info.getStateSerializer()),
                    clock);
        }
        return info;
    }

    /** A timer is all key, so one that is rewritten moves. */
    @SuppressWarnings("unchecked")
    static <T> RegisteredPriorityQueueStateBackendMetaInfo<T> upgradeTimers(
            Table table, RegisteredStateMetaInfoBase restored, TypeSerializer<T> timers, KeyGroups groups)
            throws StateMigrationException, IOException {
        if (!(restored instanceof RegisteredPriorityQueueStateBackendMetaInfo<?> queue)) {
            throw new StateMigrationException("State " + restored.getName() + " was not of timers when it was stored.");
        }
        RegisteredPriorityQueueStateBackendMetaInfo<T> info = (RegisteredPriorityQueueStateBackendMetaInfo<T>) queue;
        TypeSerializerSchemaCompatibility<T> compatibility = info.updateElementSerializer(timers);
        if (compatibility.isIncompatible()) {
            throw refusal(info.getName(), "priority queue", timers);
        } else if (compatibility.isCompatibleAfterMigration()) {
            Values<T> before = Values.of(requireNonNull(info.getPreviousElementSerializer()));
            Values<T> after = Values.of(info.getElementSerializer());
            // All the deletes come first, since one timer's new key may be another's old one.
            try (Cursor old = table.latest().scan(KeyRange.all());
                    Cursor again = table.latest().scan(KeyRange.all())) {
                while (old.next()) {
                    table.delete(old.key());
                }
                while (again.next()) {
                    byte[] key = again.key();
                    table.put(
                            after.write(
                                    Arrays.copyOf(key, groups.prefixBytes()), before.read(key, groups.prefixBytes())),
                            Write.NOTHING);
                }
            }
        }
        return info;
    }

    @SuppressWarnings("unchecked")
    private static <K> void checkMapKeys(String name, MapSerializer<K, ?> now, MapSerializerSnapshot<?, ?> before)
            throws StateMigrationException {
        TypeSerializer<K> keys = now.getKeySerializer();
        if (!keys.snapshotConfiguration()
                .resolveSchemaCompatibility((TypeSerializerSnapshot<K>) before.getKeySerializerSnapshot())
                .isCompatibleAsIs()) {
            throw refusal(name, "map key", keys);
        }
    }

    private static void rewrite(
            Table table,
            TtlAwareSerializer<Object, ?> before,
            TtlAwareSerializer<Object, ?> after,
            TtlTimeProvider clock)
            throws IOException {
        DataInputDeserializer in = new DataInputDeserializer();
        DataOutputSerializer out = new DataOutputSerializer(128);
        try (Walk walk = table.walk(table.latest(), KeyRange.all())) {
            while (walk.next()) {
                byte[] value = walk.value();
                if (table.layout() == Layout.MAP && value[0] != 0) {
                    // Under a time to live, such a null is an entry that had expired.
                    if (before.isTtlEnabled() && !after.isTtlEnabled()) {
                        table.delete(walk.key());
                    }
                    continue;
                }
                in.setBuffer(value);
                out.clear();
                do {
                    if (table.layout() != Layout.VALUE) {
                        out.writeByte(in.readByte());
                    }
                    after.migrateValueFromPriorSerializer(before, () -> before.deserialize(in), out, clock);
                } while (table.layout() == Layout.LIST && in.available() > 0);
                table.put(walk.key(), out.getCopyOfBuffer());
            }
        }
    }

    @SuppressWarnings("unchecked")
    private static TtlAwareSerializer<Object, ?> ttlAware(Table table, TypeSerializer<?> whole) {
        return (TtlAwareSerializer<Object, ?>)
                TtlAwareSerializer.wrapTtlAwareSerializer(States.ofOneValue(table.layout(), whole));
    }

    static StateMigrationException refusal(String name, String what, TypeSerializer<?> serializer) {
        return new StateMigrationException("The new " + what + " serializer (" + serializer + ") of " + name
                + " must be compatible with the one that it was stored with.");
    }
}
