package io.piotree.engine.flush;

import io.piotree.engine.commit.Verdict;
import io.piotree.engine.memory.RecordCache;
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
import io.piotree.tree.update.NodeWriter;
import io.piotree.tree.update.RangeCut;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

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
            cut(store.commits().current(), 1);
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
                // A write that came between the choice of the LSN and the new roots could be seen beside keys that
                // were deleted before it.
                store.commits().replacing(List.of(range), Verdict.CHANGED, () -> {
                    FlushStart start = new FlushStart(store.commits().current().lsn(), List.of(range));
                    // No id is used again, so a dropped tree's records are merely useless.
                    commit(
                            List.of(start),
                            edit,
                            writer,
                            drop ? records -> {} : records -> records.forget(range.tree(), Bounds.of(range)::contains));
                });
                return true;
            }
        }));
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
                commit(starts, edit, writer, cached ? records -> forgetAll(version, records) : records -> {});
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

    private void commit(List<FlushStart> starts, Edit edit, NodeWriter writer, Consumer<RecordCache> changes)
            throws IOException {
        store.commit(starts, edit, writer, changes);
        store.counters().add(Counter.RANGE_CUTS, 1);
    }
}
