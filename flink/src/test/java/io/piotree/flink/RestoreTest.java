package io.piotree.flink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.piotree.flink.checkpoint.Sizes;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.state.StateTtlConfig;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeutils.base.LongSerializer;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.runtime.checkpoint.CheckpointOptions;
import org.apache.flink.runtime.checkpoint.CheckpointType;
import org.apache.flink.runtime.checkpoint.SavepointType;
import org.apache.flink.runtime.state.BackendBuildingException;
import org.apache.flink.runtime.state.CheckpointStreamFactory;
import org.apache.flink.runtime.state.CheckpointableKeyedStateBackend;
import org.apache.flink.runtime.state.CheckpointedStateScope;
import org.apache.flink.runtime.state.IncrementalKeyedStateHandle;
import org.apache.flink.runtime.state.IncrementalRemoteKeyedStateHandle;
import org.apache.flink.runtime.state.KeyedStateBackend;
import org.apache.flink.runtime.state.KeyedStateHandle;
import org.apache.flink.runtime.state.SharedStateRegistry;
import org.apache.flink.runtime.state.SharedStateRegistryImpl;
import org.apache.flink.runtime.state.StateBackend;
import org.apache.flink.runtime.state.StateSnapshotTransformer;
import org.apache.flink.runtime.state.TestableKeyedStateBackend;
import org.apache.flink.runtime.state.VoidNamespace;
import org.apache.flink.runtime.state.VoidNamespaceSerializer;
import org.apache.flink.runtime.state.hashmap.HashMapStateBackend;
import org.apache.flink.runtime.state.internal.InternalValueState;
import org.apache.flink.runtime.state.memory.ByteStreamStateHandle;
import org.apache.flink.runtime.state.ttl.TtlStateFactory;
import org.apache.flink.runtime.state.ttl.TtlValue;
import org.apache.flink.state.rocksdb.EmbeddedRocksDBStateBackend;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.mockito.Mockito;

/** What a job can be restored from, and what it is told of the rest. */
class RestoreTest {
    private static final PioStateBackend OURS = Slot.backend(new Sizes(20_000, 4, 1 << 20));
    private static final ValueStateDescriptor<byte[]> BYTES = new ValueStateDescriptor<>("bytes", byte[].class);

    private final SplittableRandom random = new SplittableRandom(1);

    private Slot slot;

    @BeforeEach
    void open(@TempDir Path directory) throws IOException {
        slot = new Slot(directory, 32 << 20);
    }

    @AfterEach
    void close() throws IOException {
        slot.close();
    }

    @Test
    void canonicalSavepointsGoToAndFromTheOtherBackends() throws Exception {
        List<StateBackend> route = List.of(
                new EmbeddedRocksDBStateBackend(),
                OURS,
                new HashMapStateBackend(),
                OURS,
                new EmbeddedRocksDBStateBackend());
        List<KeyedStateHandle> savepoint = List.of();
        Subtasks.Model model = new Subtasks.Model();
        for (int i = 0; i < route.size(); i++) {
            slot.task.getExecutionConfig().setUseSnapshotCompression(i < 2);
            try (Subtasks job = new Subtasks(slot, route.get(i), 1 + i % 3, savepoint, model)) {
                job.assertMatchesModel();
                write(job, 3000);
                model = job.model;
                savepoint = new ArrayList<>();
                for (CheckpointableKeyedStateBackend<Integer> backend : job.backends) {
                    savepoint.add(slot.savepoint(backend, i));
                }
            }
        }
    }

    @Test
    void aNativeSavepointSharesNoFileWithACheckpoint() throws Exception {
        SharedStateRegistry registry = new SharedStateRegistryImpl();
        KeyedStateHandle savepoint;
        Subtasks.Model model;
        try (Subtasks job = new Subtasks(slot, OURS, 1, List.of(), new Subtasks.Model())) {
            write(job, 1000);
            slot.checkpoint(job.backends.get(0), 1, registry);
            write(job, 100);
            savepoint = Slot.finish(
                    slot.begin(job.backends.get(0), 2, SavepointType.savepoint(SavepointFormatType.NATIVE)));
            model = job.model;
        }
        registry.unregisterUnusedState(3);
        KeyedStateHandle checkpoint;
        try (Subtasks job = new Subtasks(slot, OURS, 1, List.of(savepoint), model)) {
            checkpoint = slot.checkpoint(job.backends.get(0), 3, registry);
        }
        savepoint.discardState();
        try (Subtasks job = new Subtasks(slot, OURS, 2, List.of(checkpoint), model)) {
            job.assertMatchesModel();
        }
    }

    @Test
    void theOtherBackendsCheckpointsAreRefusedWithTheWayRound() throws Exception {
        for (StateBackend other : List.of(
                new EmbeddedRocksDBStateBackend(true),
                new EmbeddedRocksDBStateBackend(false),
                new HashMapStateBackend())) {
            KeyedStateHandle theirs = checkpointOf(other);
            assertThatThrownBy(() -> slot.open(theirs)).hasMessageContaining("take a canonical savepoint");
            KeyedStateHandle ours = checkpointOf(OURS);
            assertThatThrownBy(() -> slot.open(other, Slot.ALL, List.of(ours)))
                    .isInstanceOf(BackendBuildingException.class);
        }
    }

    @Test
    void aCheckpointOfFormat1RestoresAndALaterOneIsRefused() throws Exception {
        Map<String, byte[]> files = new HashMap<>();
        try (FileSystem zip = FileSystems.newFileSystem(GoldenCheckpoint.fileOf(1))) {
            for (Path file : Slot.filesIn(zip.getPath("/"))) {
                files.put(file.getFileName().toString(), Files.readAllBytes(file));
            }
        }
        byte[] manifest = files.remove(GoldenCheckpoint.MANIFEST);
        KeyedStateHandle checkpoint = new IncrementalRemoteKeyedStateHandle(
                UUID.randomUUID(),
                Slot.ALL,
                2,
                files.keySet().stream()
                        .map(name -> IncrementalKeyedStateHandle.HandleAndLocalPath.of(
                                new ByteStreamStateHandle(name, files.get(name)), name))
                        .toList(),
                List.of(),
                new ByteStreamStateHandle("manifest", manifest));
        CheckpointableKeyedStateBackend<Integer> backend = slot.open(checkpoint);
        GoldenCheckpoint.assertIsHeldBy(backend);
        backend.dispose();

        ByteBuffer.wrap(manifest).putInt(Long.BYTES, 2);
        assertThatThrownBy(() -> slot.open(checkpoint)).hasMessageContaining("of format 2");
    }

    @Test
    void damageToAnyFileFailsTheRestore() throws Exception {
        SharedStateRegistry registry = new SharedStateRegistryImpl();
        KeyedStateHandle checkpoint;
        try (Subtasks job = new Subtasks(slot, OURS, 1, List.of(), new Subtasks.Model())) {
            write(job, 300);
            slot.checkpoint(job.backends.get(0), 1, registry).discardState();
            write(job, 30);
            checkpoint = slot.checkpoint(job.backends.get(0), 2, registry);
        }
        List<Path> files = Slot.filesIn(slot.checkpoints);
        assertThat(files).hasSizeGreaterThan(3);
        for (Path file : files) {
            byte[] sound = Files.readAllBytes(file);
            byte[] flipped = sound.clone();
            flipped[sound.length / 2] ^= 4;
            for (byte[] damaged : List.of(flipped, Arrays.copyOf(sound, sound.length - 1))) {
                Files.write(file, damaged);
                assertThatThrownBy(() -> slot.open(checkpoint))
                        .isInstanceOf(BackendBuildingException.class)
                        .hasMessageContaining(file.getFileName().toString());
            }
            Files.write(file, sound);
        }
        slot.open(checkpoint).dispose();
    }

    @Test
    void aCheckpointThatCannotBeWrittenLeavesNoFileAndSpoilsNoOther() throws Exception {
        SharedStateRegistry registry = new SharedStateRegistryImpl();
        try (Subtasks job = new Subtasks(slot, OURS, 1, List.of(), new Subtasks.Model())) {
            write(job, 1000);
            slot.checkpoint(job.backends.get(0), 1, registry);
            List<Path> files = Slot.filesIn(slot.checkpoints);
            write(job, 100);
            CheckpointStreamFactory full = Mockito.spy(slot.location(2));
            Mockito.doThrow(new IOException("no room"))
                    .when(full)
                    .createCheckpointStateOutputStream(CheckpointedStateScope.EXCLUSIVE);
            assertThatThrownBy(() -> Slot.finish(job.backends
                            .get(0)
                            .snapshot(2, 2, full, CheckpointOptions.forCheckpointWithDefaultLocation())))
                    .hasMessageContaining("no room");
            assertThat(Slot.filesIn(slot.checkpoints)).containsExactlyInAnyOrderElementsOf(files);

            write(job, 100);
            try (Subtasks restored = new Subtasks(
                    slot, OURS, 1, List.of(slot.checkpoint(job.backends.get(0), 3, registry)), job.model)) {
                restored.assertMatchesModel();
            }
        }
    }

    @Test
    void manyStatesAreRestoredInLittleMemory(@TempDir Path directory) throws Exception {
        List<ValueStateDescriptor<byte[]>> states = IntStream.range(0, 60)
                .mapToObj(i -> new ValueStateDescriptor<>("state " + i, byte[].class))
                .toList();
        byte[] value = new byte[1000];
        random.nextBytes(value);
        try (Slot small = new Slot(directory, 2 << 20)) {
            CheckpointableKeyedStateBackend<Integer> backend = small.open();
            for (int i = 0; i < 400 * states.size(); i++) {
                Slot.state(backend, i % 400, states.get(i / 400)).update(value);
            }
            KeyedStateHandle savepoint = small.savepoint(backend, 1);
            backend.dispose();
            CheckpointableKeyedStateBackend<Integer> restored = small.open(savepoint);
            assertThat(((TestableKeyedStateBackend<?>) restored).numKeyValueStateEntries())
                    .isEqualTo(400 * states.size());
            restored.dispose();
        }
    }

    @Test
    void aListMayBeLongerThanAValueOfTheStore() throws Exception {
        ListStateDescriptor<byte[]> list = new ListStateDescriptor<>("list", byte[].class);
        byte[] element = new byte[3_000_000];
        Arrays.fill(element, (byte) '+');
        CheckpointableKeyedStateBackend<Integer> backend = slot.open();
        Slot.state(backend, 1, list).update(Collections.nCopies(88, element));
        Slot.state(backend, 1, list).addAll(List.of(element, element));
        Slot.state(backend, 2, list).update(List.of(element));
        Slot.state(backend, 2, list).update(List.of(new byte[1]));
        KeyedStateHandle savepoint = slot.savepoint(backend, 1);
        backend.dispose();
        CheckpointableKeyedStateBackend<Integer> restored = slot.open(savepoint);
        assertThat(Slot.state(restored, 1, list).get()).hasSize(90).allMatch(each -> Arrays.equals(each, element));
        assertThat(((TestableKeyedStateBackend<?>) restored).numKeyValueStateEntries())
                .isEqualTo(2);
        restored.dispose();
    }

    /** As Flink's changelog backend does: first with the serializer that it was stored with. */
    @Test
    void aStateThatIsRegisteredAgainWithoutItsTimeToLiveLosesNothing() throws Exception {
        ValueStateDescriptor<TtlValue<Long>> timed = new ValueStateDescriptor<>(
                "value", new TtlStateFactory.TtlSerializer<>(LongSerializer.INSTANCE, LongSerializer.INSTANCE));
        timed.enableTimeToLive(StateTtlConfig.newBuilder(Duration.ofSeconds(8)).build());
        CheckpointableKeyedStateBackend<Integer> backend = slot.open();
        InternalValueState<Integer, VoidNamespace, TtlValue<Long>> first = backend.createOrUpdateInternalState(
                VoidNamespaceSerializer.INSTANCE,
                timed,
                StateSnapshotTransformer.StateSnapshotTransformFactory.noTransform(),
                true);
        first.setCurrentNamespace(VoidNamespace.INSTANCE);
        for (int key = 0; key < 5000; key++) {
            backend.setCurrentKey(key);
            first.update(new TtlValue<>(1L, slot.now.get()));
        }
        slot.now.addAndGet(10_000);
        Slot.state(backend, 0, new ValueStateDescriptor<>("value", Long.class));
        assertThat(((TestableKeyedStateBackend<?>) backend).numKeyValueStateEntries())
                .isEqualTo(5000);
        backend.dispose();
    }

    @Test
    void tooLittleManagedMemoryNamesTheSetting(@TempDir Path directory) throws Exception {
        try (Slot small = new Slot(directory, 512 << 10)) {
            assertThatThrownBy(small::open).hasMessageContaining("taskmanager.memory.managed.size");
        }
    }

    @Test
    void theOperatorsOfASlotShareItsManagedMemory() throws Exception {
        List<CheckpointableKeyedStateBackend<Integer>> operators = new ArrayList<>();
        List<Gauge<?>> memory = new ArrayList<>();
        for (int i = 0; i < 4; i++) {
            operators.add(slot.open());
            memory.add(slot.gauge("memoryBytes"));
        }
        assertThat(slot.task.getMemoryManager().availableMemory()).isZero();
        byte[] value = new byte[1000];
        for (int key = 0; key < 80_000; key++) {
            random.nextBytes(value);
            Slot.state(operators.get(key % 4), key, BYTES).update(value);
        }
        assertThat(memory.stream()
                        .mapToLong(gauge -> ((Number) gauge.getValue()).longValue())
                        .sum())
                .isBetween(8L << 20, 32L << 20);
        operators.forEach(KeyedStateBackend::dispose);
        assertThat(slot.metric("puts")).as("a reporter may still ask").isEqualTo(20_000);
    }

    private KeyedStateHandle checkpointOf(StateBackend backend) throws Exception {
        try (Subtasks job = new Subtasks(slot, backend, 1, List.of(), new Subtasks.Model())) {
            write(job, 50);
            return Slot.finish(slot.begin(job.backends.get(0), 1, CheckpointType.CHECKPOINT));
        }
    }

    private void write(Subtasks job, int writes) throws Exception {
        for (int i = 0; i < writes; i++) {
            job.write(random);
        }
    }
}
