package io.piotree.engine.read;

import io.piotree.engine.config.Background;
import io.piotree.engine.flush.FlushScheduler;
import io.piotree.engine.flush.StoreParts;
import io.piotree.engine.memory.CursorMemory;
import io.piotree.engine.version.Epoch;
import io.piotree.engine.version.GapWalk;
import io.piotree.engine.version.TreeState;
import io.piotree.engine.version.Version;
import io.piotree.entry.Bounds;
import io.piotree.entry.Entry;
import io.piotree.entry.EntryCursor;
import io.piotree.entry.MergeCursor;
import io.piotree.storage.Counter;
import io.piotree.storage.DataReader;
import io.piotree.tree.node.NodeReader;
import io.piotree.tree.node.Root;
import io.piotree.tree.node.ValueReader;
import io.piotree.tree.search.BufferCosts;
import io.piotree.tree.search.FirstSegment;
import io.piotree.tree.search.FirstSegments;
import io.piotree.tree.search.Helpers;
import io.piotree.tree.search.ParallelRangeSearch;
import io.piotree.tree.search.ScanContext;
import io.piotree.tree.search.ScanHistory;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Every way to read a store: at its latest version, or through a snapshot. Safe across threads. */
public final class ReadPath {
    /** Lays a transaction's writes over a walk of the committed entries. */
    public interface Overlay {
        EntryCursor over(GapWalk.Opener committed, Bounds bounds) throws IOException;
    }

    private final StoreParts store;
    private final FlushScheduler flusher;
    private final Pins readers;
    private final NodeReader nodes;
    private final Lookup lookup;
    private final Helpers helpers;
    private final AsyncLookups async;

    public ReadPath(StoreParts store, FlushScheduler flusher, Pins readers) {
        this.store = store;
        this.flusher = flusher;
        this.readers = readers;
        DataReader reader = DataReader.forCallers(store.data());
        Background background = store.settings().background();
        this.nodes = new NodeReader(reader, store.caches().nodes());
        this.helpers = store.settings().helpers();
        this.lookup = new Lookup(nodes, new ValueReader(reader, nodes.cache()), store, flusher);
        this.async = new AsyncLookups(background, store.settings().pioMax(), this::getAllAt);
    }

    public PinnedView snapshot() throws IOException {
        return open(store.commits().pin(), "snapshot");
    }

    public byte @Nullable [] get(@Nullable PinnedView snapshot, int tree, byte[] key) throws IOException {
        return get(snapshot, tree, key, null);
    }

    /** The same, beneath a transaction's entry for the key. */
    public byte @Nullable [] get(@Nullable PinnedView snapshot, int tree, byte[] key, @Nullable Entry own)
            throws IOException {
        Version version = pin(snapshot);
        try {
            return lookup.get(version, tree, key, own);
        } finally {
            unpin(version);
        }
    }

    public List<byte @Nullable []> getAll(@Nullable PinnedView snapshot, int tree, byte[][] keys) throws IOException {
        Version version = pin(snapshot);
        try {
            return lookup.getAll(version, tree, keys);
        } finally {
            unpin(version);
        }
    }

    /** Takes keys that it may keep. The lookup has a pin of its own, so it outlives the snapshot. */
    public void getAllAsync(@Nullable PinnedView snapshot, int tree, byte[][] keys, AsyncLookups.Answer answer)
            throws IOException {
        store.health().checkOpen();
        if (snapshot == null) {
            store.commits().current().catalogue().checkNotDropped(tree);
        }
        async.submit(snapshot == null ? null : pin(snapshot), tree, keys, answer);
    }

    public Estimate estimate(@Nullable PinnedView snapshot, int tree, Bounds range) throws IOException {
        Version version = pin(snapshot);
        try {
            return new Estimate(lookup, version, tree, range);
        } finally {
            unpin(version);
        }
    }

    /** The scan has a pin of its own, so it outlives the snapshot. */
    public Scan scan(@Nullable PinnedView snapshot, int tree, Bounds bounds) throws IOException {
        return scan(snapshot, tree, bounds, null);
    }

    /** A scan whose length says nothing of the next, and so neither follows nor teaches the tree's read-ahead. */
    public Scan probe(@Nullable PinnedView snapshot, int tree, Bounds bounds) throws IOException {
        return probe(snapshot, tree, bounds, null);
    }

    /** The first entries of each range, at one moment. The ranges' first segments are read in batches. */
    public List<List<Map.Entry<byte[], byte[]>>> scanAll(
            @Nullable PinnedView snapshot, int tree, List<Bounds> ranges, int limit) throws IOException {
        store.counters().add(Counter.SCANS, ranges.size());
        try (PinnedView view = open(pin(snapshot), "scan")) {
            TreeState state = view.version().tree(tree);
            Root root = state.root();
            List<List<Map.Entry<byte[], byte[]>>> found = new ArrayList<>(ranges.size());
            ranges.forEach(range -> found.add(new ArrayList<>()));
            try {
                // A scan passes over what is deleted or lost unread, which the batch would not.
                if (root != null && state.ranges().isEmpty() && state.losses().isEmpty()) {
                    FirstSegments.find(
                            nodes,
                            root,
                            ranges,
                            (i, first) -> found.set(i, take(view, tree, ranges.get(i), first, limit)));
                } else {
                    for (int i = 0; i < ranges.size(); i++) {
                        found.set(i, take(view, tree, ranges.get(i), null, limit));
                    }
                }
            } catch (IOException e) {
                view.checkRead();
                throw e;
            }
            return found;
        }
    }

    private List<Map.Entry<byte[], byte[]>> take(
            PinnedView view, int tree, Bounds range, @Nullable FirstSegment first, int limit) throws IOException {
        try (Scan scan = scan(view, tree, range, null, TreeState::scanHistory, first)) {
            return scan.take(limit);
        }
    }

    public Scan scan(@Nullable PinnedView snapshot, int tree, Bounds bounds, @Nullable Overlay overlay)
            throws IOException {
        store.counters().add(Counter.SCANS, 1);
        return scan(snapshot, tree, bounds, overlay, TreeState::scanHistory, null);
    }

    public Scan probe(@Nullable PinnedView snapshot, int tree, Bounds bounds, @Nullable Overlay overlay)
            throws IOException {
        return scan(snapshot, tree, bounds, overlay, state -> new ScanHistory(), null);
    }

    /** Takes over a pin. */
    public PinnedView open(Version pinned, String what) {
        readers.handles().releaseDropped();
        return new PinnedView(readers, store.health(), pinned, what);
    }

    private Scan scan(
            @Nullable PinnedView snapshot,
            int tree,
            Bounds bounds,
            @Nullable Overlay overlay,
            Function<TreeState, ScanHistory> history,
            @Nullable FirstSegment first)
            throws IOException {
        store.memory().afterRead();
        Version pinned = pin(snapshot);
        PinnedView reader = open(pinned, "cursor");
        try {
            TreeState state = overlay == null ? pinned.tree(tree) : lookup.asOwnWritesSee(pinned.tree(tree));
            CursorMemory memory = store.memory().forCursor();

            ScanContext context = new ScanContext(nodes, helpers, memory, first);
            Scan.Opener opener = (version, walk) -> sources(context, version, state, walk, overlay, history);
            return new Scan(reader, memory, lookup.resolverOf(state), bounds, opener, deadRanges(tree, pinned.epoch()));
        } catch (IOException | RuntimeException e) {
            reader.close();
            throw e;
        }
    }

    private EntryCursor sources(
            ScanContext context,
            Version version,
            TreeState tree,
            Bounds walk,
            @Nullable Overlay overlay,
            Function<TreeState, ScanHistory> history)
            throws IOException {
        if (overlay != null) {
            // To run ahead of a transaction would add to what it has read.
            return overlay.over(bounds -> committed(context, version, tree, bounds, history.apply(tree)), walk);
        }
        EntryCursor entries = committed(context, version, tree, walk, history.apply(tree));
        Root root = tree.root();
        return root != null && root.mayReachOutsideValues()
                ? new ValuesAhead(entries, lookup.values(), context.memory())
                : entries;
    }

    private EntryCursor committed(
            ScanContext context, Version version, TreeState tree, Bounds walk, ScanHistory history) throws IOException {
        Root root = tree.root();
        BufferCosts costs = flusher.bufferCosts(tree.id());
        GapWalk.Opener prange =
                bounds -> root == null ? () -> null : ParallelRangeSearch.open(context, root, bounds, history, costs);
        EntryCursor stored = GapWalk.open(
                tree.ranges(), tree.losses(), walk, prange, store.data().path());
        EntryCursor queued = tree.queue().cursorIfAny(walk, version.lsn());
        return queued == null ? stored : MergeCursor.of(List.of(queued, stored), walk.descending());
    }

    private Scan.DeadRanges deadRanges(int tree, Epoch epoch) {
        return (keys, deletes) -> {
            store.counters().add(Counter.DELETES_SKIPPED, deletes);
            // After a flush they may be gone already.
            if (Scan.isWorthAFlush(deletes) && store.commits().current().epoch() == epoch) {
                flusher.reportDeadRange(keys.in(tree));
            }
        };
    }

    private List<byte @Nullable []> getAllAt(@Nullable Version pinned, int tree, byte[][] keys) throws IOException {
        if (pinned == null) {
            return getAll(null, tree, keys);
        }
        store.health().checkOpen();
        try {
            return lookup.getAll(pinned, tree, keys);
        } finally {
            pinned.epoch().checkKept();
        }
    }

    private Version pin(@Nullable PinnedView snapshot) throws IOException {
        if (snapshot == null) {
            return store.commits().pin();
        }
        Version version = snapshot.version();
        version.pin();
        try {
            // The new pin holds only if the snapshot's still did.
            return snapshot.version();
        } catch (RuntimeException e) {
            version.unpin();
            throw e;
        }
    }

    private void unpin(Version version) throws IOException {
        version.unpin();
        store.memory().afterRead();
        version.epoch().checkKept();
    }
}
