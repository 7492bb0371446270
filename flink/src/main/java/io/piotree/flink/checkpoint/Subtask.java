package io.piotree.flink.checkpoint;

import io.piotree.flink.state.KeyGroups;
import io.piotree.flink.state.States;
import io.piotree.flink.store.LocalStore;
import io.piotree.flink.store.SlotMemory;
import io.piotree.flink.store.StoreMetrics;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.RunnableFuture;
import java.util.function.Consumer;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.core.fs.CloseableRegistry;
import org.apache.flink.runtime.checkpoint.CheckpointOptions;
import org.apache.flink.runtime.checkpoint.SnapshotType;
import org.apache.flink.runtime.state.BackendBuildingException;
import org.apache.flink.runtime.state.CheckpointStreamFactory;
import org.apache.flink.runtime.state.DoneFuture;
import org.apache.flink.runtime.state.KeyedStateHandle;
import org.apache.flink.runtime.state.SavepointResources;
import org.apache.flink.runtime.state.SnapshotExecutionType;
import org.apache.flink.runtime.state.SnapshotResult;
import org.apache.flink.runtime.state.StateBackend;
import org.apache.flink.runtime.state.StreamCompressionDecorator;
import org.apache.flink.util.IOUtils;
import org.apache.flink.util.StateMigrationException;

/** One subtask's keyed state, from its restore to its disposal, for either API. It belongs to the task's thread. */
public final class Subtask<K> {
    public static final String BACKEND_NAME = "piotree";

    /** What a job has set, with the directory that is this subtask's. */
    public record Settings(Path directory, boolean spareMemory, boolean incremental, Sizes sizes) {}

    private final LocalStore store;
    private final KeyGroups groups;
    private final States states;
    private final Checkpoint.Origin origin;
    private final Lineage lineage;
    private final boolean incremental;
    private final TypeSerializer<K> keys;

    /** Closing it cancels the checkpoints that are under way. */
    private final CloseableRegistry running = new CloseableRegistry();

    private Subtask(StateBackend.KeyedStateBackendParameters<K> parameters, Settings settings, LocalStore store)
            throws IOException, StateMigrationException {
        this.store = store;
        this.groups = new KeyGroups(parameters.getKeyGroupRange(), parameters.getNumberOfKeyGroups());
        this.states = new States(store, groups, parameters.getTtlTimeProvider());
        this.origin = new Checkpoint.Origin(UUID.randomUUID(), store.scratch(), settings.sizes());
        this.lineage = new Lineage(store.journal());
        this.incremental = settings.incremental();
        try (Restore<K> restore = new Restore<>(parameters, states, groups, origin)) {
            restore.run();
            keys = restore.keySerializer();
            Chain continued = restore.continued();
            if (continued != null && incremental) {
                lineage.startFrom(continued);
            }
        }
        StoreMetrics.register(store, parameters.getMetricGroup());
    }

    /** Makes its store, and restores into it. */
    public static <K> Subtask<K> open(StateBackend.KeyedStateBackendParameters<K> parameters, Settings settings)
            throws BackendBuildingException {
        LocalStore store = null;
        Subtask<K> subtask = null;
        try {
            store = new LocalStore(
                    settings.directory(),
                    SlotMemory.lease(
                            parameters.getEnv().getMemoryManager(),
                            parameters.getManagedMemoryFraction(),
                            settings.spareMemory()));
            subtask = new Subtask<>(parameters, settings, store);
            return subtask;
        } catch (Exception e) {
            throw new BackendBuildingException(
                    "piotree cannot set up the state of " + parameters.getOperatorIdentifier() + ": " + e.getMessage(),
                    e);
        } finally {
            if (subtask == null && store != null) {
                store.close();
            }
        }
    }

    public LocalStore store() {
        return store;
    }

    public KeyGroups groups() {
        return groups;
    }

    public States states() {
        return states;
    }

    public TypeSerializer<K> keySerializer() {
        return keys;
    }

    public CloseableRegistry running() {
        return running;
    }

    /**
     * The synchronous part of a checkpoint or a native savepoint, which takes a snapshot and ends a file of the
     * journal.
     */
    public RunnableFuture<SnapshotResult<KeyedStateHandle>> checkpoint(
            long id, CheckpointStreamFactory factory, CheckpointOptions options) throws IOException {
        if (states.tables().isEmpty()) {
            return DoneFuture.of(SnapshotResult.empty());
        }
        SnapshotType.SharingFilesStrategy sharing = options.getCheckpointType().getSharingFilesStrategy();
        Barrier<K> barrier = barrier();
        Consumer<Chain> sharer =
                incremental && sharing != SnapshotType.SharingFilesStrategy.NO_SHARING ? lineage.begin(id) : null;
        Checkpoint.Basis basis = sharer == null
                ? null
                : lineage.basis(piece -> sharing == SnapshotType.SharingFilesStrategy.FORWARD_BACKWARD
                        && factory.couldReuseStateHandle(Checkpoint.placeholderFor(piece.handle())));
        return new Checkpoint(origin, id, barrier, factory, basis, sharer).toAsyncSnapshotFutureTask(running);
    }

    public SavepointResources<K> savepoint(StreamCompressionDecorator compression) {
        return new SavepointResources<>(new Savepoint<>(barrier(), compression), SnapshotExecutionType.ASYNCHRONOUS);
    }

    public void completed(long checkpointId) {
        lineage.completed(checkpointId);
    }

    public void aborted(long checkpointId) {
        lineage.aborted(checkpointId);
    }

    public void dispose() {
        IOUtils.closeQuietly(running);
        store.close();
    }

    private Barrier<K> barrier() {
        List<States.Described> described = states.describe();
        return new Barrier<>(store.snapshot(), described, keys.duplicate(), groups);
    }
}
