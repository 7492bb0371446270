package io.piotree.engine.flush;

import io.piotree.engine.commit.Verdict;
import io.piotree.engine.feed.Batch;
import io.piotree.engine.feed.Event;
import io.piotree.engine.memory.RecordCache;
import io.piotree.engine.version.Catalogue;
import io.piotree.engine.version.Edit;
import io.piotree.engine.version.TreeState;
import io.piotree.engine.version.Version;
import io.piotree.entry.Bounds;
import io.piotree.opq.QueuedRanges.Deleted;
import io.piotree.recovery.FlushRange;
import io.piotree.recovery.FlushStart;
import io.piotree.storage.Counter;
import io.piotree.storage.OutOfRoomException;
import io.piotree.tree.node.Loss;
import io.piotree.tree.node.Root;
import io.piotree.tree.update.FreeSubtrees;
import io.piotree.tree.update.NodeWriter;
import io.piotree.tree.update.RangeCut;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Cuts deleted ranges out of the leaves. Each is logged as a flush of its range up to its own LSN, so redo skips it and
 * what it deleted, but no later write. All of this runs under the flush lock.
 */
final class RangeCuts {
    private final StoreParts store;
    private final Pushdowns pushdowns;

    /** The cache of records holds nothing of the queued ranges that were logged before this LSN. */
    private long forgottenBefore;

    RangeCuts(StoreParts store, Pushdowns pushdowns) {
        this.pushdowns = pushdowns;
        this.store = store;
    }

    /** Cuts out all of the version's ranges, as must be done before any of its entries is flushed. */
    void cutAll(Version version) throws IOException {
        cut(version, Integer.MAX_VALUE);
    }

    /** Cuts out as many as one flush takes. */
    void step() throws IOException {
        pushdowns.makingWay(() -> {
            Version version = store.commits().current();
            store.feed().beforeFreeingValuesOf(version);
            cut(version, 1);
            return true;
        });
    }

    /** LSNs may have gone back. */
    void afterMending() {
        forgottenBefore = 0;
    }

    /** Deletes a range, or drops its tree, past the redo log and durably. */
    void cutNow(FlushRange range, boolean drop) throws IOException {
        store.retired().reclaim();
        pushdowns.makingWay(() -> Excisions.despiteDamage(store, List.of(range), () -> {
            try (NodeWriter writer = store.nodeWriter(true)) {
                Edit edit = rewrite(range.tree(), List.of(Bounds.of(range)), drop, writer);
                String name = store.commits().current().tree(range.tree()).name();
                Event event = drop ? Event.ofDrop(name) : Event.ofRange(name, Bounds.of(range));
                // No id is used again, so a dropped tree's records are merely useless.
                commitNow(event, List.of(range), edit, writer, drop ? null : range);
                return true;
            }
        }));
    }

    /**
     * Drops a tree that has nothing queued, and gives its entries and its rules to the tree of another name, in place
     * of that one's. So no tree's name ever changes, and the handles of the other go on working.
     */
    void move(int id, String name) throws IOException {
        store.keepRoomForCheckpoint(1);
        Catalogue catalogue = store.commits().current().catalogue();
        TreeState from = catalogue.tree(id);
        Edit made = catalogue.has(catalogue.find(name)) ? Edit.NONE : catalogue.making(name);
        int to = catalogue.after(made).find(name);
        try (NodeWriter writer = store.nodeWriter(true)) {
            List<Root> detached = new ArrayList<>();
            Stream.ofNullable(catalogue.rootOf(to))
                    .forEach(old -> FreeSubtrees.detach(old.ref(), old.level(), writer, detached));
            Edit moved = new Edit(
                    Map.of(to, Optional.ofNullable(from.root())), Set.of(id), 0, detached, Map.of(to, from.losses()));
            List<FlushRange> ranges = List.of(FlushRange.all(id), FlushRange.all(to));
            commitNow(
                    Event.ofRename(from.name(), name),
                    ranges,
                    made.and(moved).and(Edit.ofRules(to, from.rules())),
                    writer,
                    FlushRange.all(to));
        }
    }

    private void commitNow(
            Event event, List<FlushRange> ranges, Edit edit, NodeWriter writer, @Nullable FlushRange stale)
            throws IOException {
        store.feed().commit(Batch.of(0, List.of(event)), ranges, Verdict.CHANGED, edit, writer, records -> {
            if (stale != null) {
                records.forget(stale.tree(), Bounds.of(stale)::contains);
            }
        });
        store.counters().add(Counter.RANGE_CUTS, 1);
    }

    /** One that finds no room is passed over, since the others may win some. */
    private void cut(Version version, int steps) throws IOException {
        if (version.queuedRanges() == 0) {
            return;
        }
        OutOfRoomException full = null;
        int done = 0;
        // Each range has up to two leaves rewritten.
        int most = (int) Math.max(
                1,
                store.settings().flushBytes() / (2L * store.settings().shape().leafSize()));
        for (TreeState tree : version.catalogue().queuedFrom(0)) {
            List<Deleted> ranges = tree.ranges().all();
            for (int from = 0; from < ranges.size() && done < steps; ) {
                List<Deleted> some = ranges.subList(from, Math.min(ranges.size(), from + most));
                try {
                    cut(version, tree.id(), some);
                    done++;
                } catch (OutOfRoomException e) {
                    if (some.size() > 1) {
                        most = some.size() / 2;
                        continue;
                    }
                    full = e;
                }
                from += some.size();
            }
        }
        if (full != null) {
            throw full;
        }
    }

    private void cut(Version version, int tree, List<Deleted> ranges) throws IOException {
        store.retired().reclaim();
        List<Bounds> keys = ranges.stream().map(Deleted::keys).toList();
        List<FlushStart> starts = ranges.stream()
                .map(deleted ->
                        new FlushStart(deleted.lsn() + 1, List.of(deleted.keys().in(tree))))
                .toList();
        boolean cached = ranges.stream().anyMatch(deleted -> deleted.lsn() >= forgottenBefore);
        Excisions.despiteDamage(store, starts.get(0).ranges(), () -> {
            try (NodeWriter writer = store.nodeWriter(true)) {
                Edit edit = rewrite(tree, keys, false, writer);
                store.commit(starts, edit, writer, cached ? records -> forgetAll(version, records) : records -> {});
                store.counters().add(Counter.RANGE_CUTS, 1);
                return true;
            }
        });
    }

    /** One walk of the cache serves the later steps too: from the next epoch on, no lookup gets past these ranges. */
    private void forgetAll(Version version, RecordCache records) {
        for (TreeState tree : version.catalogue().queuedFrom(0)) {
            if (!tree.ranges().isEmpty()) {
                records.forget(tree.id(), tree.ranges()::hides);
            }
        }
        forgottenBefore = version.lsn();
    }

    /** Returns once the new nodes are durable. */
    private Edit rewrite(int id, List<Bounds> ranges, boolean drop, NodeWriter writer) throws IOException {
        TreeState tree = store.commits().current().tree(id);
        Root root = tree.root();
        RangeCut cut = new RangeCut(store.flushNodes(), writer, ranges);
        Optional<Root> left = Optional.ofNullable(root == null ? null : cut.from(root));
        writer.finish();
        store.data().sync();
        List<Loss> losses = tree.losses();
        for (Bounds range : ranges) {
            losses = Loss.without(losses, range);
        }
        return new Edit(
                Map.of(id, left),
                drop ? Set.of(id) : Set.of(),
                0,
                cut.detached(),
                tree.losses().isEmpty() ? Map.of() : Map.of(id, losses));
    }
}
