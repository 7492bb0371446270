package io.piotree.engine.flush;

import io.piotree.engine.memory.RecordCache;
import io.piotree.engine.version.Edit;
import io.piotree.engine.version.Position;
import io.piotree.engine.version.Version;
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
import io.piotree.tree.node.Loss;
import io.piotree.tree.node.Root;
import io.piotree.tree.node.UnreadableNodeException;
import io.piotree.tree.update.BatchUpdate;
import io.piotree.tree.update.LeafAppends;
import io.piotree.tree.update.NodeWriter;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/**
 * One flush: it takes OPQ entries in key order, runs bupdate on each tree that they belong to, and logs the steps in
 * the order that recovery relies on. It runs under the flush lock.
 */
final class Flush {
    /** Where a flush ended, and how many bytes of the OPQ it took. */
    record Result(Position next, long bytes) {}

    /** One tree's part: all that is queued in some ranges. */
    private record Part(int tree, List<FlushRange> ranges, EntryList entries) {
        /** The ranges as far as these first entries reach. */
        List<FlushRange> rangesOf(int taken) {
            if (taken == entries.size()) {
                return ranges;
            }
            byte[] end = entries.key(taken);
            return ranges.stream()
                    .filter(range -> Keys.isBelow(range.low(), end))
                    .map(range -> Keys.isBelow(end, range.high()) ? new FlushRange(tree, range.low(), end) : range)
                    .toList();
        }
    }

    private final StoreParts store;
    private final long lsn;
    private final List<Part> parts = new ArrayList<>();
    private boolean onlyDeletes = true;
    private int entriesLeft;
    private int bytesLeft;

    /** Chooses up to {@code count} of the version's entries, from ranges that are in order and do not overlap. */
    Flush(StoreParts store, Version version, List<FlushRange> wanted, int count, boolean stopAtPut) throws IOException {
        this.store = store;
        this.lsn = version.lsn();
        this.entriesLeft = count;
        this.bytesLeft = store.settings().flushBytes() / 4;
        for (FlushRange range : wanted) {
            if (version.catalogue().has(range.tree()) && !choose(version, range, stopAtPut)) {
                break;
            }
        }
    }

    /** Returns whether it took all that is queued in the range. */
    private boolean choose(Version version, FlushRange range, boolean stopAtPut) throws IOException {
        Part last = parts.isEmpty() ? null : parts.get(parts.size() - 1);
        Part part = last != null && last.tree() == range.tree()
                ? last
                : new Part(range.tree(), new ArrayList<>(), new EntryList());
        List<Loss> losses = store.commits().current().tree(range.tree()).losses();
        int before = part.entries().size();
        EntryCursor queue = version.queued(range.tree(), Bounds.of(range));
        Entry queued;
        while ((queued = queue.next()) != null
                && entriesLeft > 0
                && bytesLeft > 0
                && (!stopAtPut || queued.kind() == Kind.DELETE)) {
            if (isLastingDelete(queued, losses)) {
                part.entries().addLastingDelete(queued.key());
            } else {
                part.entries().add(queued);
            }
            entriesLeft--;
            bytesLeft -= queued.keyLength() + queued.valueLength() + OperationQueue.OVERHEAD;
            onlyDeletes &= queued.kind() == Kind.DELETE;
        }
        if (part.entries().size() > before) {
            part.ranges().add(queued == null ? range : new FlushRange(range.tree(), range.low(), queued.key()));
            if (before == 0) {
                parts.add(part);
            }
        }
        return queued == null;
    }

    /** Whether it is a delete of a key that may be lost, whose absence would prove nothing. */
    static boolean isLastingDelete(Entry entry, List<Loss> losses) {
        return entry.kind() == Kind.DELETE && !losses.isEmpty() && Loss.of(losses, entry.key()) != null;
    }

    int entries() {
        return parts.stream().mapToInt(part -> part.entries().size()).sum();
    }

    /**
     * Runs the flush, which must have an entry.
     *
     * @throws OutOfRoomException with the store as it was
     * @throws UnreadableNodeException likewise
     */
    Result run() throws IOException {
        try (NodeWriter writer = store.nodeWriter(onlyDeletes)) {
            LeafAppends appends = new LeafAppends(store.flushNodes(), writer);
            List<BatchUpdate> updates = plan(writer, appends);
            List<FlushRange> ranges = new ArrayList<>();
            long bytes = 0;
            for (int i = 0; i < updates.size(); i++) {
                int taken = updates.get(i).taken();
                ranges.addAll(parts.get(i).rangesOf(taken));
                bytes += parts.get(i).entries().offset(taken) + (long) OperationQueue.OVERHEAD * taken;
                updates.get(i).updateLeaves();
            }

            List<FlushStart> start = List.of(new FlushStart(lsn, ranges));
            store.startFlush(start, appends.undoImages());
            appends.write();
            Edit edit = Edit.ofRoots(updateParents(updates, writer));
            store.syncData(writer);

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
            Root root = store.commits().current().tree(part.tree()).root();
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
        } catch (OutOfRoomException | UnreadableNodeException e) {
            store.abortFlush(writer);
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
