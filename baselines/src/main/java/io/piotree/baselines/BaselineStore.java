package io.piotree.baselines;

import static java.util.Objects.requireNonNull;

import io.piotree.IoBackend;
import io.piotree.baselines.index.CheckedIndex;
import io.piotree.baselines.index.Forest;
import io.piotree.baselines.index.Index;
import io.piotree.baselines.page.PageFile;
import io.piotree.io.Backend;
import io.piotree.io.local.LocalDisk;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;

/** What the four baselines have in common: one file, and trees by name. */
final class BaselineStore implements IndexStore {
    private final PageFile file;
    private final Forest forest;
    private final int maxEntryBytes;
    // Guarded by this object's monitor.
    private final Map<String, Index> indexes = new HashMap<>();
    private volatile boolean closed;

    BaselineStore(Path directory, IndexOptions options, Function<PageFile, Forest> structure) {
        Backend forced = options.backend() == IoBackend.AUTO
                ? null
                : Backend.valueOf(options.backend().name());
        try {
            file = new PageFile(LocalDisk.writable(directory, forced), options.nodeSize());
        } catch (IOException e) {
            throw new UncheckedIOException(e.getMessage(), e);
        }
        forest = structure.apply(file);
        maxEntryBytes = options.maxEntryBytes();
    }

    @Override
    public synchronized Index index(String name) {
        checkOpen();
        return indexes.computeIfAbsent(
                requireNonNull(name, "name"),
                unused -> new CheckedIndex(forest.plant(), maxEntryBytes, this::checkOpen));
    }

    @Override
    public void flush() {
        checkOpen();
        forest.flush();
        file.sync();
    }

    @Override
    public IoCounts io() {
        return counts(file);
    }

    @Override
    public long memoryBytes() {
        return forest.memoryBytes();
    }

    static IoCounts counts(PageFile file) {
        return new IoCounts(file.reads(), 0, file.writes(), file.bytesRead(), file.bytesWritten(), 0);
    }

    @Override
    public IoBackend backend() {
        return IoBackend.valueOf(file.backend().backend().name());
    }

    @Override
    public String backendReason() {
        return file.backend().reason();
    }

    @Override
    public synchronized void close() {
        if (!closed) {
            closed = true;
            file.close();
        }
    }

    private void checkOpen() {
        if (closed) {
            throw new IllegalStateException("the store is closed");
        }
    }
}
