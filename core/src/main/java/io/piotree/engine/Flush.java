package io.piotree.engine;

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
import io.piotree.storage.OutOfRoomException;
import io.piotree.storage.OutsideValue;
import io.piotree.tree.BatchUpdate;
import io.piotree.tree.LeafAppends;
import io.piotree.tree.NodeWriter;
import io.piotree.tree.Root;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * One flush: it takes OPQ entries in key order from a position on, runs bupdate on each tree that they belong to, and
 * logs the steps in the order that recovery relies on. It runs under the flush lock.
 */
final class Flush {
    /** Where a flush ended, and how many bytes of the OPQ it took. */
    record Result(Position next, long bytes) {}

    /** One tree's part. {@code following} is the first queued key that was left out, or null if there is none. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared or hashed.
    private record Part(int tree, byte[] low, EntryList entries, byte @Nullable [] following) {
        FlushRange range(int taken) {
            return new FlushRange(tree, low, taken < entries.size() ? entries.key(taken) : following);
        }
    }

    private final Store store;
    private final Version version;
    private final List<Part> parts = new ArrayList<>();
    private boolean onlyDeletes = true;

    /** Chooses up to {@code count} entries, going round to the start if there are none from {@code from} on. */
    Flush(Store store, Position from, int count, boolean stopAtPut) throws IOException {
        this.store = store;
        this.version = store.commits().current();
        choose(from, count, stopAtPut);
        if (parts.isEmpty()) {
            choose(Position.START, count, stopAtPut);
        }
    }

    private void choose(Position from, int count, boolean stopAtPut) throws IOException {
        int entriesLeft = count;
        int bytesLeft = store.settings().flushBytes() / 4;
        byte[] following = null;
        for (TreeState state : version.catalogue().treesFrom(from.tree())) {
            if (following != null) {
                break;
            }
            int tree = state.id();
            byte[] low = tree == from.tree() ? from.key() : Keys.LEAST;
            EntryList entries = new EntryList();
            EntryCursor queue = version.queued(tree, Bounds.from(low));
            for (Entry queued; following == null && (queued = queue.next()) != null; ) {
                boolean delete = queued.kind() == Kind.DELETE;
                if (entriesLeft == 0 || bytesLeft <= 0 || (stopAtPut && !delete)) {
                    following = queued.key();
                } else {
                    entries.add(queued);
                    entriesLeft--;
                    bytesLeft -= queued.keyLength() + queued.valueLength() + OperationQueue.OVERHEAD;
                    onlyDeletes &= delete;
                }
            }
            if (entries.size() > 0) {
                parts.add(new Part(tree, low, entries, following));
            }
        }
    }

    int entries() {
        return parts.stream().mapToInt(part -> part.entries().size()).sum();
    }

    /**
     * Runs the flush, which must have an entry.
     *
     * @throws OutOfRoomException with the store as it was
     */
    Result run() throws IOException {
        try (NodeWriter writer = store.nodeWriter(onlyDeletes)) {
            LeafAppends appends = new LeafAppends(store.flushNodes(), writer);
            List<BatchUpdate> updates = plan(writer, appends);
            List<FlushRange> ranges = new ArrayList<>();
            long bytes = 0;
            for (int i = 0; i < updates.size(); i++) {
                int taken = updates.get(i).taken();
                ranges.add(parts.get(i).range(taken));
                bytes += parts.get(i).entries().offset(taken) + (long) OperationQueue.OVERHEAD * taken;
                updates.get(i).updateLeaves();
            }

            FlushStart start = new FlushStart(version.lsn(), ranges);
            store.startFlush(start, appends.undoImages());
            appends.write();
            Edit edit = Edit.ofRoots(updateParents(updates, writer));
            syncData(writer);

            store.endFlush(start, edit, writer.keep(), valuesIn(updates), records -> updateRecords(records, updates));
            store.counters().add(Counter.FLUSHES, 1);
            return new Result(Position.after(ranges.get(ranges.size() - 1)), bytes);
        }
    }

    /** The parts are taken in order, up to the first that does not fit in memory whole. */
    private List<BatchUpdate> plan(NodeWriter writer, LeafAppends appends) throws IOException {
        List<BatchUpdate> updates = new ArrayList<>();
        long memoryLeft = store.settings().flushBytes() * 3L / 4;
        for (Part part : parts) {
            Root root = version.tree(part.tree()).root();
            BatchUpdate update = new BatchUpdate(store.flushNodes(), writer, appends, root, part.entries());
            update.plan(memoryLeft);
            updates.add(update);
            memoryLeft -= update.memory();
            if (update.taken() < part.entries().size() || memoryLeft <= 0) {
                break;
            }
        }
        return updates;
    }

    private Map<Integer, Optional<Root>> updateParents(List<BatchUpdate> updates, NodeWriter writer)
            throws IOException {
        Map<Integer, Optional<Root>> roots = new TreeMap<>();
        try {
            for (int i = 0; i < updates.size(); i++) {
                roots.put(
                        parts.get(i).tree(), Optional.ofNullable(updates.get(i).updateParents()));
            }
            return roots;
        } catch (OutOfRoomException e) {
            // The appends lie past the lengths that any version knows, so they need no undoing once they are whole.
            syncData(writer);
            store.journal().abortFlush();
            store.counters().add(Counter.ABANDONED_FLUSHES, 1);
            throw e;
        }
    }

    private void updateRecords(RecordCache records, List<BatchUpdate> updates) {
        for (int i = 0; i < updates.size(); i++) {
            records.update(
                    parts.get(i).tree(), parts.get(i).entries(), updates.get(i).taken());
        }
    }

    private void syncData(NodeWriter writer) throws IOException {
        writer.finish();
        store.data().sync();
        store.data().setAtRisk(List.of());
    }

    private Set<OutsideValue> valuesIn(List<BatchUpdate> updates) throws IOException {
        Set<OutsideValue> inLeaves = new HashSet<>();
        for (int i = 0; i < updates.size(); i++) {
            EntryList entries = parts.get(i).entries();
            for (int entry = 0; entry < updates.get(i).taken(); entry++) {
                if (entries.kind(entry) == Kind.PUT_OUTSIDE) {
                    inLeaves.add(OutsideValue.decode(entries.value(entry), store.data()));
                }
            }
        }
        return inLeaves;
    }
}
