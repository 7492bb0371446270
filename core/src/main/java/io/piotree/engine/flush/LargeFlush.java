package io.piotree.engine.flush;

import io.piotree.engine.commit.Verdict;
import io.piotree.engine.feed.Batch;
import io.piotree.engine.memory.RecordCache;
import io.piotree.engine.version.Edit;
import io.piotree.engine.version.TreeState;
import io.piotree.entry.Bounds;
import io.piotree.entry.Entry;
import io.piotree.entry.EntryCursor;
import io.piotree.entry.EntryList;
import io.piotree.recovery.FlushRange;
import io.piotree.recovery.FlushStart;
import io.piotree.storage.Counter;
import io.piotree.tree.node.Loss;
import io.piotree.tree.node.Root;
import io.piotree.tree.update.BatchUpdate;
import io.piotree.tree.update.LeafAppends;
import io.piotree.tree.update.NodeWriter;
import io.piotree.tree.update.RangeCut;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.locks.Lock;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Brings any number of sorted entries to the leaves as one change. It is a series of bupdates on roots that nobody else
 * sees, and then one flush end. One that appends beside live bytes is logged as a flush that was given up. It runs
 * under the flush lock, with nothing queued among its keys.
 */
public final class LargeFlush {
    /** A cut looks at each of its ranges for each node. */
    private static final int RANGES_A_CUT = 64;

    /** What it does to each tree: it deletes some ranges, and then writes its entries. */
    public interface Source {
        /** In order. */
        List<Bounds> deleted(int tree);

        /** Opens a walk, and may be asked again. */
        EntryCursor entries(int tree) throws IOException;
    }

    private final StoreParts store;
    private final FlushScheduler flusher;
    private final NodeWriter writer;
    private final TreeState tree;
    private final List<Root> detached = new ArrayList<>();
    private List<Loss> losses;
    private @Nullable Root root;

    private LargeFlush(StoreParts store, FlushScheduler flusher, NodeWriter writer, TreeState tree) {
        this.store = store;
        this.flusher = flusher;
        this.writer = writer;
        this.tree = tree;
        this.losses = tree.losses();
        this.root = tree.root();
    }

    /**
     * Returns once the entries are visible and durable.
     *
     * @param spans for each tree, a range that holds all that it changes
     */
    public static void run(StoreParts store, FlushScheduler flusher, List<FlushRange> spans, Source source)
            throws IOException {
        Batch batch = spool(store, spans, source);
        flusher.winningSpace(() -> Excisions.despiteDamage(store, spans, () -> {
            store.retired().reclaim();
            store.keepRoomForCheckpoint(spans.size());
            try (NodeWriter writer = store.nodeWriter(false)) {
                Map<Integer, Optional<Root>> roots = new TreeMap<>();
                Map<Integer, List<Loss>> losses = new TreeMap<>();
                List<Root> detached = new ArrayList<>();
                for (FlushRange span : spans) {
                    LargeFlush one = new LargeFlush(
                            store, flusher, writer, store.commits().current().tree(span.tree()));
                    one.cut(source.deleted(span.tree()));
                    one.merge(source.entries(span.tree()));
                    roots.put(span.tree(), Optional.ofNullable(one.root));
                    detached.addAll(one.detached);
                    if (!one.tree.losses().isEmpty()) {
                        losses.put(span.tree(), one.losses);
                    }
                }
                publish(store, spans, batch, new Edit(roots, Set.of(), 0, detached, losses), writer);
                return true;
            }
        }));
    }

    /** The same for one tree with no leaves, which takes the writer's as they are. The source has their entries. */
    public static void adopt(StoreParts store, FlushRange span, Source source, Root root, NodeWriter writer)
            throws IOException {
        publish(store, List.of(span), spool(store, List.of(span), source), Edit.ofRoot(span.tree(), root), writer);
    }

    private static Batch spool(StoreParts store, List<FlushRange> spans, Source source) throws IOException {
        try (SourceEvents events = new SourceEvents(store, spans, source)) {
            return store.feed().spool(events.ranges(), events);
        }
    }

    private static void publish(StoreParts store, List<FlushRange> spans, Batch batch, Edit edit, NodeWriter writer)
            throws IOException {
        store.health().orFail(() -> store.syncData(writer));
        // Before writers are held off. The cache admits nothing more until new roots are shown, which the feed's may be
        // first.
        Consumer<RecordCache> forget =
                records -> spans.forEach(span -> records.forget(span.tree(), Bounds.of(span)::contains));
        forget.accept(store.caches().records());
        boolean hasFeed = store.commits().current().catalogue().feed().isOn();
        store.feed().commit(batch, spans, Verdict.UNKNOWN, edit, writer, hasFeed ? forget : records -> {});
        store.counters().add(Counter.LARGE_FLUSHES, 1);
    }

    private void cut(List<Bounds> ranges) throws IOException {
        for (int from = 0; from < ranges.size() && root != null; from += RANGES_A_CUT) {
            RangeCut cut = new RangeCut(
                    store.flushNodes(), writer, ranges.subList(from, Math.min(ranges.size(), from + RANGES_A_CUT)));
            root = cut.from(root);
            detached.addAll(cut.detached());
            writer.finish();
        }
        for (Bounds range : ranges) {
            losses = Loss.without(losses, range);
        }
    }

    private void merge(EntryCursor source) throws IOException {
        try {
            for (Entry next = source.next(); next != null; ) {
                Intake intake = new Intake(store, tree, losses, 0);
                for (; next != null && intake.bytes() < store.settings().flushBytes() / 4; next = source.next()) {
                    if (next.isDelete() || next.isOperands()) {
                        intake.add(next);
                    } else {
                        writer.copy(next, intake.entries());
                    }
                }
                while (intake.hasMore()) {
                    for (EntryList left = intake.take(root, writer); left.size() > 0; ) {
                        left = update(left);
                    }
                }
            }
        } finally {
            source.close();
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
        flusher.work().swapWhileDue();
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
