package io.piotree.flink.checkpoint;

import io.piotree.flink.state.KeyGroups;
import io.piotree.flink.state.States;
import io.piotree.flink.store.Layout;
import io.piotree.flink.store.Loader;
import io.piotree.flink.store.Table;
import io.piotree.flink.store.Write;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.TypeSerializerSchemaCompatibility;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;
import org.apache.flink.core.fs.CloseableRegistry;
import org.apache.flink.runtime.state.IncrementalRemoteKeyedStateHandle;
import org.apache.flink.runtime.state.KeyGroupsSavepointStateHandle;
import org.apache.flink.runtime.state.KeyedStateHandle;
import org.apache.flink.runtime.state.StateBackend;
import org.apache.flink.runtime.state.StateSerializerProvider;
import org.apache.flink.runtime.state.metainfo.StateMetaInfoSnapshot;
import org.apache.flink.runtime.state.restore.FullSnapshotRestoreOperation;
import org.apache.flink.runtime.state.restore.KeyGroup;
import org.apache.flink.runtime.state.restore.KeyGroupEntry;
import org.apache.flink.runtime.state.restore.SavepointRestoreResult;
import org.apache.flink.runtime.state.restore.ThrowingIterator;
import org.apache.flink.util.StateMigrationException;
import org.jspecify.annotations.Nullable;

/** Fills a subtask's tables with its key groups, from the checkpoints or savepoints of any number of subtasks. */
final class Restore<K> implements AutoCloseable {
    private final StateBackend.KeyedStateBackendParameters<K> parameters;
    private final States states;
    private final KeyGroups groups;
    private final Checkpoint.Origin origin;
    private final StateSerializerProvider<K> keys;
    private final CloseableRegistry cancellation;
    private final ClassLoader userCode;
    private final Map<Table, Loader> loaders = new HashMap<>();

    private @Nullable Chain continued;

    Restore(
            StateBackend.KeyedStateBackendParameters<K> parameters,
            States states,
            KeyGroups groups,
            Checkpoint.Origin origin) {
        this.parameters = parameters;
        this.states = states;
        this.groups = groups;
        this.origin = origin;
        this.keys = StateSerializerProvider.fromNewRegisteredSerializer(parameters.getKeySerializer());
        this.cancellation = parameters.getCancelStreamRegistry();
        this.userCode = parameters.getEnv().getUserCodeClassLoader().asClassLoader();
    }

    void run() throws IOException, StateMigrationException {
        // So that each table's keys ascend.
        List<KeyedStateHandle> handles = parameters.getStateHandles().stream()
                .filter(Objects::nonNull)
                .sorted(Comparator.comparingInt(
                        handle -> handle.getKeyGroupRange().getStartKeyGroup()))
                .toList();
        if (handles.stream().allMatch(KeyGroupsSavepointStateHandle.class::isInstance)) {
            loadSavepoints(handles);
        } else {
            for (KeyedStateHandle handle : handles) {
                if (!(handle instanceof IncrementalRemoteKeyedStateHandle checkpoint)) {
                    throw Manifest.ofAnotherBackend();
                }
                Chain chain = loadCheckpoint(checkpoint);
                // A native savepoint's files are its own, and a rescale's have other subtasks' keys.
                boolean isOurs = handles.size() == 1
                        && handle.getKeyGroupRange().equals(groups.range())
                        && checkpoint.getPrivateState().isEmpty();
                continued = isOurs ? chain : null;
            }
        }
        loaders.values().forEach(Loader::commit);
    }

    /** It may have been reconfigured to read the keys. */
    TypeSerializer<K> keySerializer() {
        return keys.currentSchemaSerializer();
    }

    /** The chain that the next checkpoint can build on, if any. */
    @Nullable
    Chain continued() {
        return continued;
    }

    private void loadSavepoints(List<KeyedStateHandle> handles) throws IOException, StateMigrationException {
        try (ThrowingIterator<SavepointRestoreResult> parts =
                new FullSnapshotRestoreOperation<>(groups.range(), userCode, handles, keys).restore()) {
            while (parts.hasNext()) {
                SavepointRestoreResult part = parts.next();
                try (ThrowingIterator<KeyGroup> each = part.getRestoredKeyGroups()) {
                    List<Table> tables = tablesOf(part.getStateMetaInfoSnapshots());
                    while (each.hasNext()) {
                        load(each.next(), tables);
                    }
                }
            }
        }
    }

    private void load(KeyGroup group, List<Table> tables) throws IOException, StateMigrationException {
        try (ThrowingIterator<KeyGroupEntry> entries = group.getKeyGroupEntries()) {
            while (entries.hasNext()) {
                if (cancellation.isClosed()) {
                    throw new IOException("The restore was cancelled.");
                }
                KeyGroupEntry entry = entries.next();
                Table table = tables.get(entry.getKvStateId());
                // A heap's savepoint has the lists that were emptied.
                if (table.layout() != Layout.LIST || entry.getValue().length > 0) {
                    loaderOf(table).addWhole(entry.getKey(), table.layout().fromCanonical(entry.getValue()));
                }
            }
        }
    }

    private Chain loadCheckpoint(IncrementalRemoteKeyedStateHandle checkpoint)
            throws IOException, StateMigrationException {
        Manifest<K> manifest = Manifest.read(checkpoint, userCode, cancellation);
        checkKeys(manifest.serializers().getKeySerializerSnapshot());
        List<Table> tables = tablesOf(manifest.serializers().getStateMetaInfoSnapshots());
        Chain chain = manifest.chain();
        try (Scratch scratch = new Scratch(origin.scratch(), origin.sizes(), cancellation);
                Run writes = new Folded(
                        Merge.of(List.of(slicesOf(chain, tables.size()), scratch.fetch(chain, chain.deltas()))))) {
            for (Write write; (write = writes.next()) != null; ) {
                byte[] key = Write.inTable(write.key());
                if (write.kind() != Write.Kind.DELETE && groups.has(key)) {
                    loaderOf(tables.get(Write.tableOf(write.key()))).add(key, write.value());
                }
            }
        }
        return chain;
    }

    /** Those that have any of our key groups, one after another. */
    private Run slicesOf(Chain chain, int tables) {
        Deque<Run> left = new ArrayDeque<>();
        for (int i = 0; i < chain.slices().size(); i++) {
            Chain.Slice slice = chain.slices().get(i);
            if (overlaps(slice.from(), chain.endOf(i), tables)) {
                left.addLast(new RunFile.Reader(
                        slice.piece().toString(), () -> slice.piece().open(cancellation)));
            }
        }
        return new Run() {
            @Override
            public @Nullable Write next() throws IOException {
                Write write = null;
                while (!left.isEmpty() && (write = left.getFirst().next()) == null) {
                    left.removeFirst();
                }
                return write;
            }

            @Override
            public void close() throws IOException {
                if (!left.isEmpty()) {
                    left.getFirst().close();
                }
            }
        };
    }

    private boolean overlaps(byte[] from, byte @Nullable [] end, int tables) {
        byte[] low = groups.prefixOf(groups.range().getStartKeyGroup());
        byte[] high = groups.prefixOf(groups.range().getEndKeyGroup() + 1);
        return IntStream.range(0, tables)
                .anyMatch(table -> Arrays.compareUnsigned(from, Write.keyOf(table, high)) < 0
                        && (end == null || Arrays.compareUnsigned(Write.keyOf(table, low), end) < 0));
    }

    private void checkKeys(TypeSerializerSnapshot<K> stored) throws StateMigrationException {
        if (keys.getPreviousSerializerSnapshot() == null) {
            TypeSerializerSchemaCompatibility<K> compatibility =
                    keys.setPreviousSerializerSnapshotForRestoredState(stored);
            if (compatibility.isIncompatible() || compatibility.isCompatibleAfterMigration()) {
                throw new StateMigrationException("The new key serializer (" + parameters.getKeySerializer()
                        + ") must be compatible with the one that the state was stored with.");
            }
        }
    }

    private List<Table> tablesOf(List<StateMetaInfoSnapshot> descriptions) {
        return descriptions.stream().map(states::restored).toList();
    }

    private Loader loaderOf(Table table) {
        return loaders.computeIfAbsent(table, Table::loader);
    }

    @Override
    public void close() {
        loaders.values().forEach(Loader::close);
    }
}
