package io.piotree.flink.checkpoint;

import static java.util.Objects.requireNonNull;

import io.piotree.flink.store.Write;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.flink.core.fs.CloseableRegistry;
import org.apache.flink.runtime.state.CheckpointStateOutputStream;
import org.apache.flink.runtime.state.CheckpointStreamFactory;
import org.apache.flink.runtime.state.CheckpointedStateScope;
import org.apache.flink.runtime.state.StateUtil;
import org.apache.flink.runtime.state.StreamStateHandle;
import org.apache.flink.util.function.ThrowingConsumer;
import org.jspecify.annotations.Nullable;

/** The files that one checkpoint writes. One thread uses it. */
final class Uploads {
    private final CheckpointStreamFactory factory;
    private final CheckpointedStateScope scope;
    private final CloseableRegistry cancellation;
    private final List<StreamStateHandle> written = new ArrayList<>();

    Uploads(CheckpointStreamFactory factory, CheckpointedStateScope scope, CloseableRegistry cancellation) {
        this.factory = factory;
        this.scope = scope;
        this.cancellation = cancellation;
    }

    /** Writes a piece of some first write, if any, and the rest of a run, up to a weight. */
    Piece piece(long number, @Nullable Write first, Run rest, long weight) throws IOException {
        AtomicLong reached = new AtomicLong();
        StreamStateHandle handle = file(scope, out -> {
            try (RunFile.Writer writer = new RunFile.Writer(out)) {
                for (Write write = first; write != null; write = writer.weight() < weight ? rest.next() : null) {
                    writer.add(write);
                }
                writer.finish();
                reached.set(writer.weight());
            }
        });
        return new Piece(UUID.randomUUID().toString(), number, reached.get(), handle);
    }

    /** A piece of a whole run, or null if that is empty. */
    @Nullable
    Piece piece(long number, Run run) throws IOException {
        Write first = run.next();
        return first == null ? null : piece(number, first, run, Long.MAX_VALUE);
    }

    StreamStateHandle manifest(Manifest<?> manifest) throws IOException {
        return file(CheckpointedStateScope.EXCLUSIVE, manifest::write);
    }

    long bytes() {
        return written.stream().mapToLong(StreamStateHandle::getStateSize).sum();
    }

    void discard() {
        written.forEach(StateUtil::discardStateObjectQuietly);
    }

    private StreamStateHandle file(CheckpointedStateScope of, ThrowingConsumer<OutputStream, IOException> contents)
            throws IOException {
        try (CheckpointStateOutputStream out = factory.createCheckpointStateOutputStream(of)) {
            cancellation.registerCloseable(out);
            contents.accept(out);
            if (!cancellation.unregisterCloseable(out)) {
                throw new IOException("The checkpoint was cancelled.");
            }
            StreamStateHandle handle = requireNonNull(out.closeAndGetHandle());
            written.add(handle);
            return handle;
        }
    }
}
