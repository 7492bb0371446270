package io.piotree.engine.write;

import io.piotree.engine.commit.Commits;
import io.piotree.engine.commit.IoCall;
import io.piotree.engine.commit.KeyRanges;
import io.piotree.engine.flush.FlushScheduler;
import io.piotree.engine.flush.LargeFlush;
import io.piotree.engine.flush.Mender;
import io.piotree.engine.flush.StoreParts;
import io.piotree.engine.staging.OwnWrites;
import io.piotree.engine.staging.PrivateTree;
import io.piotree.recovery.FlushRange;
import io.piotree.recovery.LogicalRedo;
import io.piotree.recovery.Operation;
import io.piotree.tree.update.NodeWriter;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;

/**
 * Commits what is too large for the log, by a {@link LargeFlush}. Writes between a tree's first and last key of the
 * commit wait for it, which puts each write before it or after it. Other writes go on while the OPQ has room.
 */
public final class LargeCommits {
    private final StoreParts store;
    private final FlushScheduler flusher;
    private final Mender mender;

    public LargeCommits(StoreParts store, FlushScheduler flusher, Mender mender) {
        this.store = store;
        this.flusher = flusher;
        this.mender = mender;
    }

    OwnWrites newWrites() {
        return new OwnWrites(store, flusher, mender);
    }

    public void write(LogicalRedo batch) throws IOException {
        try (OwnWrites writes = newWrites()) {
            for (FlushRange range : batch.ranges()) {
                writes.deleteRange(range);
            }
            for (Operation operation : batch.operations()) {
                writes.add(operation);
            }
            write(writes, List.of(), () -> true);
        }
    }

    /**
     * Returns false, with nothing applied, if the check does. That runs once every write to the ranges that were read
     * is visible, and no more can come.
     */
    boolean write(OwnWrites writes, List<FlushRange> read, IoCall<Boolean> check) throws IOException {
        List<FlushRange> spans = writes.spillAll();
        boolean applied = fenced(spans, read, () -> {
            writes.checkIntact();
            if (!check.run()) {
                return false;
            }
            emptyTheQueue(spans);
            LargeFlush.run(store, flusher, spans, writes);
            return true;
        });
        if (applied) {
            writes.counts().addTo(store.counters());
        }
        return applied;
    }

    /** A tree with no leaves takes the loaded ones as they are, with the writer's space. */
    void load(int tree, PrivateTree loaded, NodeWriter writer, int generation) throws IOException {
        List<FlushRange> spans = List.of(loaded.keys().in(tree));
        fenced(spans, List.of(), () -> {
            store.health().checkGeneration(generation);
            emptyTheQueue(spans);
            if (store.commits().current().tree(tree).root() == null) {
                LargeFlush.adopt(store, spans.get(0), loaded, loaded.root(), writer);
            } else {
                LargeFlush.run(store, flusher, spans, loaded);
            }
            return true;
        });
    }

    /** Runs work under the flush lock, once all of a tree's writes are in its leaves and no more can come. */
    void withNothingQueued(int tree, Commits.Action<IOException> work) throws IOException {
        List<FlushRange> all = List.of(FlushRange.all(tree));
        fenced(all, List.of(), () -> {
            emptyTheQueue(all);
            work.run();
            return true;
        });
    }

    private boolean fenced(List<FlushRange> written, List<FlushRange> read, IoCall<Boolean> work) throws IOException {
        Commits commits = store.commits();
        KeyRanges keys =
                KeyRanges.of(Stream.concat(written.stream(), read.stream()).toList());
        return flusher.forLong(() -> {
            written.forEach(span -> commits.current().catalogue().checkNotDropped(span.tree()));
            commits.fence(keys);
            try {
                commits.settle();
                return work.run();
            } finally {
                commits.fence(null);
            }
        });
    }

    /** What stayed in the OPQ would hide the new entries. */
    private void emptyTheQueue(List<FlushRange> spans) throws IOException {
        for (FlushRange span : spans) {
            flusher.orFail(() -> flusher.work().flushAll(span));
        }
    }
}
