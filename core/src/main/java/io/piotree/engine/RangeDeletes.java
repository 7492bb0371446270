package io.piotree.engine;

import io.piotree.entry.Bounds;
import io.piotree.io.DamagedFileException;
import io.piotree.recovery.FlushRange;
import io.piotree.recovery.FlushStart;
import io.piotree.recovery.Operation;
import io.piotree.storage.Counter;
import io.piotree.storage.OutOfRoomException;
import io.piotree.tree.NodeWriter;
import io.piotree.tree.RangeCut;
import io.piotree.tree.Root;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/**
 * Deletes a range of keys, or a whole tree. A few keys are deleted by an ordinary write. More are cut out of the tree,
 * and that is logged as a flush of their range: so the OPQ forgets what it held there, and redo skips it.
 */
final class RangeDeletes {
    /** About where a write of the deletes, and their flush, come to cost what a cut does. */
    private static final int FEW_KEYS = 128;

    private final Store store;
    private final Flusher flusher;

    RangeDeletes(Store store, Flusher flusher) {
        this.store = store;
        this.flusher = flusher;
    }

    void delete(int tree, Bounds range, Supplier<Attempt> attempts) throws IOException {
        store.health().checkWritable();
        byte[] high = range.high();
        Bounds bounds = new Bounds(shortened(range.low()), high == null ? null : shortened(high), false);
        if (!deleteFew(tree, bounds, attempts)) {
            flusher.exclusively(() -> cut(tree, bounds, false));
        }
        store.counters().add(Counter.RANGE_DELETES, 1);
    }

    boolean drop(String name) throws IOException {
        flusher.lock();
        try {
            store.health().checkWritable();
            int tree = store.commits().current().catalogue().find(name);
            if (tree != Catalogue.NO_TREE) {
                cut(tree, Bounds.ALL, true);
            }
            return tree != Catalogue.NO_TREE;
        } finally {
            flusher.unlock();
        }
    }

    private boolean deleteFew(int tree, Bounds bounds, Supplier<Attempt> attempts) throws IOException {
        try (Attempt attempt = attempts.get();
                Scan scan = attempt.probe(tree, bounds)) {
            List<Operation> deletes = new ArrayList<>();
            long bytes = 0;
            while (scan.next()) {
                byte[] key = scan.key();
                deletes.add(Operation.delete(tree, key));
                bytes += Settings.batchBytes(key.length, 0);
                if (deletes.size() > FEW_KEYS
                        || bytes > store.settings().queueBytes() / 8
                        || bytes > store.settings().batchLimit()) {
                    return false;
                }
            }
            return attempt.commit(deletes);
        } catch (DamagedFileException | OutOfRoomException e) {
            // A cut reads only the ends of the range, and needs no room in the redo log.
            return false;
        }
    }

    private void cut(int tree, Bounds bounds, boolean drop) throws IOException {
        Root root = store.commits().current().tree(tree).root();
        store.retired().reclaim();
        try (NodeWriter writer = store.nodeWriter(true)) {
            RangeCut cut = new RangeCut(store.flushNodes(), writer, bounds);
            Optional<Root> left = Optional.ofNullable(root == null ? null : cut.from(root));
            writer.finish();
            Edit edit = new Edit(Map.of(tree, left), drop ? Set.of(tree) : Set.of(), 0, cut.detached());
            FlushRange range = new FlushRange(tree, bounds.low(), bounds.high());
            flusher.orFail(() -> {
                store.data().sync();
                // A write that came between the choice of the LSN and the new roots could be seen beside keys that
                // were deleted before it.
                store.commits().replacing(range, () -> commit(range, edit, writer));
            });
        }
        store.counters().add(Counter.RANGE_CUTS, 1);
        flusher.afterCut();
    }

    private void commit(FlushRange range, Edit edit, NodeWriter writer) throws IOException {
        FlushStart start = new FlushStart(store.commits().current().lsn(), List.of(range));
        store.startFlush(start, List.of());
        store.endFlush(start, edit, writer.keep(), Set.of(), RecordCache::clear);
    }

    /** A bound goes into the log. Beyond the longest key, only the fact that it is longer matters. */
    private static byte[] shortened(byte[] bound) {
        return Arrays.copyOf(bound, Math.min(bound.length, Operation.MAX_KEY + 1));
    }
}
