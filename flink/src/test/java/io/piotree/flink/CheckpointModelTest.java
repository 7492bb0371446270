package io.piotree.flink;

import static org.assertj.core.api.Assertions.assertThat;

import io.piotree.flink.checkpoint.Sizes;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.RunnableFuture;
import org.apache.flink.api.common.state.CheckpointListener;
import org.apache.flink.runtime.checkpoint.CheckpointType;
import org.apache.flink.runtime.checkpoint.SnapshotType;
import org.apache.flink.runtime.state.CheckpointableKeyedStateBackend;
import org.apache.flink.runtime.state.IncrementalKeyedStateHandle;
import org.apache.flink.runtime.state.KeyedStateHandle;
import org.apache.flink.runtime.state.SharedStateRegistry;
import org.apache.flink.runtime.state.SharedStateRegistryImpl;
import org.apache.flink.runtime.state.SnapshotResult;
import org.apache.flink.runtime.state.StateUtil;
import org.apache.flink.util.function.ThrowingConsumer;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Random histories against a job manager at its worst: checkpoints overlap, end out of order and fail, and news of them
 * comes late or never. Flink's own registry deletes the files. Whatever completes must restore, at any parallelism.
 */
class CheckpointModelTest {
    private static final PioStateBackend BACKEND = Slot.backend(new Sizes(6000, 3, 1500));

    private record Taken(
            long id,
            Subtasks.Model model,
            List<RunnableFuture<SnapshotResult<KeyedStateHandle>>> running,
            List<KeyedStateHandle> handles) {}

    private final SharedStateRegistry registry = new SharedStateRegistryImpl();
    private final List<Taken> pending = new ArrayList<>();
    private final List<ThrowingConsumer<CheckpointListener, Exception>> news = new ArrayList<>();

    private SplittableRandom random;
    private Slot slot;
    private Subtasks job;
    private Taken latest = new Taken(0, new Subtasks.Model(), List.of(), List.of());
    private long lastId;
    private int incremental;

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4, 5, 6})
    void whateverCompletesRestores(int seed, @TempDir Path directory) throws Exception {
        random = new SplittableRandom(seed);
        slot = new Slot(directory, 16 << 20);
        job = new Subtasks(slot, BACKEND, 1, List.of(), latest.model());
        for (int i = 0; i < 1500; i++) {
            job.write(random);
        }
        for (int round = 0; round < 150; round++) {
            for (int i = random.nextInt(random.nextInt(10) == 0 ? 300 : 20); i > 0; i--) {
                job.write(random);
            }
            begin();
            while (!pending.isEmpty() && random.nextInt(seed % 2 == 0 ? 3 : 10) > 0) {
                end(pending.remove(random.nextInt(pending.size())));
            }
            tell();
            if (random.nextInt(40) == 0) {
                failOver();
            }
        }
        failOver();
        assertThat(incremental).isGreaterThan(20);

        job.close();
        discard(latest);
        registry.unregisterUnusedState(Long.MAX_VALUE);
        assertThat(Slot.filesIn(slot.checkpoints)).isEmpty();
        slot.close();
    }

    private void begin() throws Exception {
        Taken taken = new Taken(++lastId, job.model.copy(), new ArrayList<>(), new ArrayList<>());
        SnapshotType type = random.nextInt(60) == 0 ? CheckpointType.FULL_CHECKPOINT : CheckpointType.CHECKPOINT;
        for (CheckpointableKeyedStateBackend<Integer> backend : job.backends) {
            taken.running().add(slot.begin(backend, taken.id(), type));
        }
        pending.add(taken);
    }

    private void end(Taken taken) throws Exception {
        int fate = random.nextInt(12);
        if (fate > 0) {
            for (RunnableFuture<SnapshotResult<KeyedStateHandle>> running : taken.running()) {
                KeyedStateHandle handle = Slot.finish(running);
                taken.handles().add(handle);
                if (fate > 1) {
                    handle.registerSharedStates(registry, taken.id());
                }
            }
        }
        if (fate <= 2) {
            abort(taken);
            return;
        }
        for (Taken older :
                pending.stream().filter(each -> each.id() < taken.id()).toList()) {
            pending.remove(older);
            abort(older);
        }
        discard(latest);
        latest = taken;
        registry.unregisterUnusedState(taken.id());
        news.add(backend -> backend.notifyCheckpointComplete(taken.id()));
        incremental += taken.handles().get(0).getCheckpointedSize()
                        < taken.handles().get(0).getStateSize() / 2
                ? 1
                : 0;
        for (KeyedStateHandle handle : taken.handles()) {
            for (var file : ((IncrementalKeyedStateHandle) handle).getSharedStateHandles()) {
                file.getHandle().openInputStream().close();
            }
        }
        if (random.nextInt(8) == 0) {
            restore(1 + random.nextInt(3)).close();
        }
    }

    private void abort(Taken taken) throws Exception {
        taken.running().forEach(running -> running.cancel(true));
        discard(taken);
        news.add(backend -> backend.notifyCheckpointAborted(taken.id()));
    }

    private void tell() throws Exception {
        while (!news.isEmpty() && random.nextInt(8) > 0) {
            ThrowingConsumer<CheckpointListener, Exception> item = news.remove(random.nextInt(news.size()));
            for (CheckpointableKeyedStateBackend<Integer> backend : job.backends) {
                if (random.nextInt(10) > 0) {
                    item.accept((CheckpointListener) backend);
                }
            }
        }
    }

    private void failOver() throws Exception {
        job.assertMatchesModel();
        for (Taken taken : pending) {
            abort(taken);
        }
        pending.clear();
        job.close();
        job = restore(random.nextBoolean() ? job.backends.size() : 1 + random.nextInt(3));
    }

    private Subtasks restore(int parallelism) throws Exception {
        Subtasks restored = new Subtasks(slot, BACKEND, parallelism, latest.handles(), latest.model());
        restored.assertMatchesModel();
        return restored;
    }

    private static void discard(Taken taken) throws Exception {
        StateUtil.bestEffortDiscardAllStateObjects(taken.handles());
    }
}
