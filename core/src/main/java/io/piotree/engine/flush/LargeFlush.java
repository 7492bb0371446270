package io.piotree.engine.flush;

import io.piotree.engine.commit.Verdict;
import io.piotree.engine.version.Edit;
import io.piotree.engine.version.TreeState;
import io.piotree.entry.Bounds;
import io.piotree.entry.Entry;
import io.piotree.entry.EntryCursor;
import io.piotree.entry.EntryList;
import io.piotree.entry.Keys;
import io.piotree.opq.OperationQueue;
import io.piotree.recovery.FlushRange;
import io.piotree.recovery.FlushStart;
import io.piotree.recovery.Operation.Kind;
import io.piotree.storage.Counter;
import io.piotree.tree.node.Loss;
import io.piotree.tree.node.Root;
import io.piotree.tree.update.BatchUpdate;
import io.piotree.tree.update.LeafAppends;
import io.piotree.tree.update.NodeWriter;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.locks.Lock;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Brings any number of sorted entries to the leaves as one change. It is a series of bupdates on roots that nobody else
 * sees, and then one flush end. One that appends beside live bytes is logged as a flush that was given up. It runs
 * under the flush lock, with nothing queued among its keys.
 */
public final class LargeFlush {
    private final StoreParts store;
    private final FlushScheduler flusher;
    private final NodeWriter writer;
    private final List<Loss> losses;
    private @Nullable Root root;

    private LargeFlush(StoreParts store, FlushScheduler flusher, NodeWriter writer, TreeState tree) {
        this.store = store;
        this.flusher = flusher;
        this.writer = writer;
        this.losses = tree.losses();
        this.root = tree.root();
    }

    /**
     * Returns once the entries are visible and durable.
     *
     * @param spans for each tree, a range that holds all its entries
     * @param entries opens a walk over one tree's, and may be asked again
     */
    public static void run(
            StoreParts store, FlushScheduler flusher, List<FlushRange> spans, IntFunction<EntryCursor> entries)
            throws IOException {
        flusher.winningSpace(() -> Excisions.despiteDamage(store, spans, () -> {
            store.retired().reclaim();
            store.keepRoomForCheckpoint(spans.size());
            try (NodeWriter writer = store.nodeWriter(false)) {
                Map<Integer, Optional<Root>> roots = new TreeMap<>();
                for (FlushRange span : spans) {
                    TreeState tree = store.commits().current().tree(span.tree());
                    Root merged = new LargeFlush(store, flusher, writer, tree).merge(entries.apply(tree.id()));
                    roots.put(tree.id(), Optional.ofNullable(merged));
                }
                publish(store, spans, Edit.ofRoots(roots), writer);
                return true;
            }
        }));
    }

    /** Makes new roots take effect, which differ from the latest only within the spans. */
    public static void publish(StoreParts store, List<FlushRange> spans, Edit edit, NodeWriter writer)
            throws IOException {
        store.health().orFail(() -> store.syncData(writer));
        // Before writers are held off. The cache admits nothing more until the new roots are shown.
        spans.forEach(span -> store.caches().records().forget(span.tree(), Bounds.of(span)::contains));
        store.commits().replacing(spans, Verdict.UNKNOWN, () -> {
            // It takes nothing from the OPQ, but no crash may keep it and lose a write that came before it.
            FlushStart start = new FlushStart(store.commits().current().lsn(), List.of());
            store.commit(List.of(start), edit, writer, records -> {});
        });
        store.counters().add(Counter.LARGE_FLUSHES, 1);
    }

    private @Nullable Root merge(EntryCursor source) throws IOException {
        try {
            EntryList entries = new EntryList();
            for (Entry next = source.next(); next != null || entries.size() > 0; entries = update(entries)) {
                for (; next != null && hasRoom(entries); next = source.next()) {
                    add(next, entries);
                }
            }
            return root;
        } finally {
            source.close();
        }
    }

    private boolean hasRoom(EntryList entries) {
        return entries.offset(entries.size()) + OperationQueue.OVERHEAD * entries.size()
                < store.settings().flushBytes() / 4;
    }

    private void add(Entry entry, EntryList into) throws IOException {
        if (Flush.isLastingDelete(entry, losses)) {
            into.addLastingDelete(entry.key());
        } else if (entry.kind() == Kind.DELETE) {
            into.add(Kind.DELETE, entry.key(), Keys.LEAST);
        } else {
            writer.copy(entry, into);
        }
    }

    /** Runs one bupdate, and returns the entries that it had no memory for. */
    private EntryList update(EntryList entries) throws IOException {
        LeafAppends appends = new LeafAppends(store.flushNodes(), writer);
        BatchUpdate update =
                new BatchUpdate(store.flushNodes(), writer, appends, root, entries, BatchUpdate.Depth.LEAVES, 0);
        Lock turn = store.memory().flushTurn();
        turn.lock();
        try {
            store.health().orFail(() -> run(update, appends));
        } finally {
            turn.unlock();
        }
        flusher.swapWhileDue();
        return entries.from(update.taken());
    }

    private void run(BatchUpdate update, LeafAppends appends) throws IOException {
        update.plan(store.settings().updateBytes(), store.settings().updateBytes());
        update.updateLeaves();
        if (appends.undoImages().isEmpty()) {
            appends.write();
        } else {
            // An image may be of a leaf that an earlier step wrote, and recovery must find the file long enough.
            store.syncData(writer);
            store.startFlush(FlushStart.NOTHING, appends.undoImages());
            appends.write();
            store.abortFlush(writer);
        }
        root = update.updateParents();
        writer.finish();
    }
}
