package io.piotree.flink.checkpoint;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Consumer;
import org.apache.flink.core.fs.RefCountedFile;
import org.apache.flink.runtime.checkpoint.filemerging.FileMergingSnapshotManager;
import org.apache.flink.runtime.state.AsyncSnapshotCallable;
import org.apache.flink.runtime.state.CheckpointStreamFactory;
import org.apache.flink.runtime.state.CheckpointedStateScope;
import org.apache.flink.runtime.state.IncrementalKeyedStateHandle.HandleAndLocalPath;
import org.apache.flink.runtime.state.IncrementalRemoteKeyedStateHandle;
import org.apache.flink.runtime.state.KeyedBackendSerializationProxy;
import org.apache.flink.runtime.state.KeyedStateHandle;
import org.apache.flink.runtime.state.PlaceholderStreamStateHandle;
import org.apache.flink.runtime.state.SnapshotResult;
import org.apache.flink.runtime.state.StreamStateHandle;
import org.jspecify.annotations.Nullable;

/** The asynchronous part of one checkpoint or native savepoint. */
final class Checkpoint extends AsyncSnapshotCallable<SnapshotResult<KeyedStateHandle>> {
    /** What an incremental one builds on: an earlier one's chain, and the journal since, which it must release. */
    record Basis(Chain chain, List<RefCountedFile> journal) {}

    /** What is the same for all of a subtask's. */
    record Origin(UUID backend, Path scratch, Sizes sizes) {}

    private final Origin origin;
    private final long id;
    private final Barrier<?> barrier;
    private final CheckpointStreamFactory factory;
    private final @Nullable Basis basis;

    /** Hears of the chain, if later checkpoints may share its files. */
    private final @Nullable Consumer<Chain> sharer;

    Checkpoint(
            Origin origin,
            long id,
            Barrier<?> barrier,
            CheckpointStreamFactory factory,
            @Nullable Basis basis,
            @Nullable Consumer<Chain> sharer) {
        this.origin = origin;
        this.id = id;
        this.barrier = barrier;
        this.factory = factory;
        this.basis = basis;
        this.sharer = sharer;
    }

    @Override
    protected SnapshotResult<KeyedStateHandle> callInternal() throws IOException {
        Uploads uploads = new Uploads(
                factory,
                sharer == null ? CheckpointedStateScope.EXCLUSIVE : CheckpointedStateScope.SHARED,
                snapshotCloseableRegistry);
        try (Scratch scratch = new Scratch(origin.scratch(), origin.sizes(), snapshotCloseableRegistry)) {
            ChainWriter writer = new ChainWriter(barrier.tables(), uploads, scratch, origin.sizes());
            Chain chain = basis == null ? writer.first() : writer.after(basis.chain(), basis.journal());
            StreamStateHandle manifest = uploads.manifest(new Manifest<>(
                    new KeyedBackendSerializationProxy<>(barrier.keys(), barrier.descriptions(), false), chain));
            List<HandleAndLocalPath> files = filesOf(chain);
            if (sharer != null) {
                sharer.accept(chain);
            }
            return SnapshotResult.of(new IncrementalRemoteKeyedStateHandle(
                    origin.backend(),
                    barrier.groups().range(),
                    id,
                    sharer == null ? new ArrayList<>() : files,
                    sharer == null ? files : new ArrayList<>(),
                    manifest,
                    uploads.bytes()));
        } catch (IOException | RuntimeException | Error e) {
            uploads.discard();
            throw e;
        }
    }

    /**
     * With all of its basis's, needed or not: until this one is known to be complete, the next builds on the same.
     * Those are named by placeholders, which the job manager resolves, and which a failed checkpoint cannot delete.
     */
    private List<HandleAndLocalPath> filesOf(Chain chain) {
        Map<String, StreamStateHandle> byName = new LinkedHashMap<>();
        chain.pieces().forEach(piece -> byName.put(piece.name(), piece.handle()));
        if (basis != null) {
            basis.chain().pieces().forEach(piece -> byName.put(piece.name(), placeholderFor(piece.handle())));
            factory.reusePreviousStateHandle(basis.chain()
                    .pieces()
                    .map(piece -> placeholderFor(piece.handle()))
                    .toList());
        }
        List<HandleAndLocalPath> files = new ArrayList<>();
        byName.forEach((name, handle) -> files.add(HandleAndLocalPath.of(handle, name)));
        return files;
    }

    static StreamStateHandle placeholderFor(StreamStateHandle handle) {
        return new PlaceholderStreamStateHandle(
                handle.getStreamStateHandleID(),
                handle.getStateSize(),
                FileMergingSnapshotManager.isFileMergingHandle(handle));
    }

    @Override
    protected void cleanupProvidedResources() {
        barrier.snapshot().close();
        if (basis != null) {
            basis.journal().forEach(RefCountedFile::release);
        }
    }
}
