package io.piotree.flink;

import static org.assertj.core.api.Assertions.assertThat;

import io.piotree.flink.checkpoint.Sizes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.RunnableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.state.CheckpointListener;
import org.apache.flink.api.common.state.State;
import org.apache.flink.api.common.state.StateDescriptor;
import org.apache.flink.api.common.typeutils.base.IntSerializer;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.fs.CloseableRegistry;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.metrics.groups.UnregisteredMetricsGroup;
import org.apache.flink.runtime.checkpoint.CheckpointOptions;
import org.apache.flink.runtime.checkpoint.CheckpointType;
import org.apache.flink.runtime.checkpoint.SnapshotType;
import org.apache.flink.runtime.checkpoint.StateAssignmentOperation;
import org.apache.flink.runtime.operators.testutils.MockEnvironment;
import org.apache.flink.runtime.state.CheckpointStorageAccess;
import org.apache.flink.runtime.state.CheckpointStorageLocationReference;
import org.apache.flink.runtime.state.CheckpointStreamFactory;
import org.apache.flink.runtime.state.CheckpointableKeyedStateBackend;
import org.apache.flink.runtime.state.KeyGroupRange;
import org.apache.flink.runtime.state.KeyedStateBackend;
import org.apache.flink.runtime.state.KeyedStateBackendParametersImpl;
import org.apache.flink.runtime.state.KeyedStateHandle;
import org.apache.flink.runtime.state.SharedStateRegistry;
import org.apache.flink.runtime.state.SnapshotResult;
import org.apache.flink.runtime.state.Snapshotable;
import org.apache.flink.runtime.state.StateBackend;
import org.apache.flink.runtime.state.VoidNamespace;
import org.apache.flink.runtime.state.VoidNamespaceSerializer;
import org.apache.flink.runtime.state.storage.FileSystemCheckpointStorage;
import org.apache.flink.runtime.util.TestingTaskManagerRuntimeInfo;
import org.apache.flink.streaming.api.operators.StreamOperatorStateHandler;
import org.apache.flink.util.IOUtils;

/** A slot and a checkpoint directory, in which tests make keyed backends as a task would. */
final class Slot implements AutoCloseable {
    static final int KEY_GROUPS = 16;
    static final KeyGroupRange ALL = KeyGroupRange.of(0, KEY_GROUPS - 1);

    final AtomicLong now = new AtomicLong(1_000_000);
    final Path local;
    final Path checkpoints;
    final MockEnvironment task;

    private final Map<String, Gauge<?>> gauges = new HashMap<>();
    private final CheckpointStorageAccess storage;

    Slot(Path directory, long managedBytes) throws IOException {
        local = Files.createDirectories(directory.resolve("local"));
        checkpoints = directory.resolve("checkpoints");
        task = MockEnvironment.builder()
                .setManagedMemorySize(managedBytes)
                .setTaskManagerRuntimeInfo(new TestingTaskManagerRuntimeInfo(new Configuration(), local.toFile()))
                .build();
        storage = new FileSystemCheckpointStorage(checkpoints.toUri(), 0).createCheckpointStorage(new JobID());
        storage.initializeBaseLocationsForCheckpoint();
    }

    /** It reads from the disk whatever the managed memory does not hold. */
    static PioStateBackend backend(Sizes sizes) {
        return new PioStateBackend(new Configuration().set(PioOptions.SPARE_MEMORY, false), sizes);
    }

    CheckpointableKeyedStateBackend<Integer> open(
            StateBackend backend, KeyGroupRange range, List<KeyedStateHandle> restored) throws Exception {
        return backend.createKeyedStateBackend(parameters(range, restored));
    }

    CheckpointableKeyedStateBackend<Integer> open(KeyedStateHandle... restored) throws Exception {
        return open(backend(Sizes.USUAL), ALL, List.of(restored));
    }

    StateBackend.KeyedStateBackendParameters<Integer> parameters(KeyGroupRange range, List<KeyedStateHandle> restored) {
        List<KeyedStateHandle> ours = new ArrayList<>();
        StateAssignmentOperation.extractIntersectingState(restored, range, ours);
        MetricGroup metrics = new UnregisteredMetricsGroup() {
            @Override
            public MetricGroup addGroup(String name) {
                return this;
            }

            @Override
            public <T, G extends Gauge<T>> G gauge(String name, G gauge) {
                gauges.put(name, gauge);
                return gauge;
            }
        };
        return new KeyedStateBackendParametersImpl<>(
                task,
                task.getJobID(),
                "operator",
                IntSerializer.INSTANCE,
                KEY_GROUPS,
                range,
                task.getTaskKvStateRegistry(),
                now::get,
                metrics,
                (name, value) -> {},
                ours,
                new CloseableRegistry(),
                1.0);
    }

    /** Of the backend that was made last. */
    Gauge<?> gauge(String name) {
        return gauges.get(name);
    }

    long metric(String name) {
        return ((Number) gauge(name).getValue()).longValue();
    }

    CheckpointStreamFactory location(long id) throws IOException {
        return storage.initializeLocationForCheckpoint(id);
    }

    RunnableFuture<SnapshotResult<KeyedStateHandle>> begin(
            Snapshotable<SnapshotResult<KeyedStateHandle>> backend, long id, SnapshotType type) throws Exception {
        return backend.snapshot(
                id,
                id,
                location(id),
                CheckpointOptions.alignedNoTimeout(type, CheckpointStorageLocationReference.getDefault()));
    }

    /** Takes one, which completes. */
    KeyedStateHandle checkpoint(
            Snapshotable<SnapshotResult<KeyedStateHandle>> backend, long id, SharedStateRegistry registry)
            throws Exception {
        KeyedStateHandle handle = finish(begin(backend, id, CheckpointType.CHECKPOINT));
        handle.registerSharedStates(registry, id);
        registry.unregisterUnusedState(id);
        ((CheckpointListener) backend).notifyCheckpointComplete(id);
        return handle;
    }

    KeyedStateHandle savepoint(CheckpointableKeyedStateBackend<?> backend, long id) throws Exception {
        return finish(StreamOperatorStateHandler.prepareCanonicalSavepoint(backend, new CloseableRegistry())
                .snapshot(id, id, location(id), CheckpointOptions.forCheckpointWithDefaultLocation()));
    }

    static KeyedStateHandle finish(RunnableFuture<SnapshotResult<KeyedStateHandle>> snapshot) throws Exception {
        snapshot.run();
        return snapshot.get().getJobManagerOwnedSnapshot();
    }

    static <S extends State> S state(KeyedStateBackend<Integer> backend, int key, StateDescriptor<S, ?> descriptor)
            throws Exception {
        backend.setCurrentKey(key);
        return backend.getPartitionedState(VoidNamespace.INSTANCE, VoidNamespaceSerializer.INSTANCE, descriptor);
    }

    static List<Path> filesIn(Path directory) throws IOException {
        try (Stream<Path> all = Files.walk(directory)) {
            return all.filter(Files::isRegularFile).toList();
        }
    }

    /** All its backends must have been disposed of. */
    @Override
    public void close() throws IOException {
        assertThat(task.getMemoryManager().verifyEmpty())
                .as("the managed memory is all back")
                .isTrue();
        assertThat(filesIn(local)).noneMatch(file -> file.toString().contains("piotree-"));
        IOUtils.closeQuietly(task);
    }
}
