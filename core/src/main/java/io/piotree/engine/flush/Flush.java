package io.piotree.engine.flush;

import io.piotree.engine.memory.RecordCache;
import io.piotree.engine.version.Edit;
import io.piotree.engine.version.Position;
import io.piotree.engine.version.TreeState;
import io.piotree.engine.version.Version;
import io.piotree.entry.Bounds;
import io.piotree.entry.Entry;
import io.piotree.entry.EntryCursor;
import io.piotree.entry.EntryList;
import io.piotree.entry.Keys;
import io.piotree.recovery.FlushRange;
import io.piotree.recovery.FlushStart;
import io.piotree.recovery.Operation.Kind;
import io.piotree.storage.Counter;
import io.piotree.storage.OutOfRoomException;
import io.piotree.storage.OutsideValue;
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
    /** What it takes, and how far. */
    enum Aim {
        /** To make room in the OPQ or the log. */
        ROOM,
        /** To have the entries take effect on the leaves, and so past the buffers. */
        LEAVES,
        /** The same, but it stops at the first put. */
        DELETES
    }

    /** Where a flush ended, and how many entries and bytes of the OPQ it took. */
    record Result(Position next, int entries, long bytes) {}

    /** One tree's part: all that is queued in some ranges. */
    private record Part(int tree, List<FlushRange> ranges, Intake intake) {
        EntryList entries() {
            return intake.entries();
        }

        /** The ranges as far as these first entries reach. */
        List<FlushRange> rangesOf(int taken) {
            if (taken == entries().size()) {
                return ranges;
            }
            byte[] end = entries().key(taken);
            return ranges.stream()
                    .filter(range -> Keys.isBelow(range.low(), end))
                    .map(range -> Keys.isBelow(end, range.high()) ? new FlushRange(tree, range.low(), end) : range)
                    .toList();
        }
    }

    private final StoreParts store;
    private final long lsn;
    private final Aim aim;
    private final List<Part> parts = new ArrayList<>();
    private boolean onlyDeletes = true;
    private int entriesLeft;
    private long bytesLeft;

    /** Chooses up to {@code count} of the version's entries, from ranges that are in order and do not overlap. */
    Flush(StoreParts store, Version version, List<FlushRange> wanted, int count, Aim aim) throws IOException {
        this.aim = aim;
        this.store = store;
        this.lsn = version.lsn();
        this.entriesLeft = count;
        this.bytesLeft = store.settings().flushBytes() / 4;
        for (FlushRange range : wanted) {
            if (version.catalogue().has(range.tree()) && !choose(version, range)) {
                break;
            }
        }
    }

    /** Returns whether it took all that is queued in the range. */
    private boolean choose(Version version, FlushRange range) throws IOException {
        Part last = parts.isEmpty() ? null : parts.get(parts.size() - 1);
        TreeState tree = store.commits().current().tree(range.tree());
        Part part = last != null && last.tree() == range.tree()
                ? last
                : new Part(
                        range.tree(),
                        new ArrayList<>(),
                        new Intake(store, tree, tree.losses(), last == null ? (int) bytesLeft : 0));
        int before = part.entries().size();
        EntryCursor queue = version.queued(range.tree(), Bounds.of(range));
        Entry queued;
        while ((queued = queue.next()) != null
                && entriesLeft > 0
                && bytesLeft > 0
                && (aim != Aim.DELETES || queued.kind() == Kind.DELETE)) {
            bytesLeft += part.intake().bytes();
            part.intake().add(queued);
            bytesLeft -= part.intake().bytes();
            entriesLeft--;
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
        if (!onlyDeletes) {
            store.keepRoomForCheckpoint(parts.size());
        }
        try (NodeWriter writer = store.nodeWriter(onlyDeletes)) {
            LeafAppends appends = new LeafAppends(store.flushNodes(), writer);
            List<BatchUpdate> updates = plan(writer, appends);
            List<FlushRange> ranges = new ArrayList<>();
            Map<Integer, BatchUpdate> byTree = new TreeMap<>();
            int entries = 0;
            long bytes = 0;
            for (int i = 0; i < updates.size(); i++) {
                int taken = updates.get(i).taken();
                ranges.addAll(parts.get(i).rangesOf(taken));
                entries += taken;
                bytes += parts.get(i).intake().bytesOfFirst(taken);
                byTree.put(parts.get(i).tree(), updates.get(i));
            }
            List<FlushStart> start = List.of(new FlushStart(lsn, ranges));
            Edit edit = write(store, start, byTree, appends, writer);
            store.endFlush(start, edit, writer.keep(), valuesIn(updates), records -> updateRecords(records, updates));
            store.counters().add(Counter.FLUSHES, 1);
            return new Result(Position.after(ranges.get(ranges.size() - 1)), entries, bytes);
        }
    }

    /** Runs bupdates that have been planned, up to where only the flush's end is still to be logged. */
    static Edit write(
            StoreParts store,
            List<FlushStart> start,
            Map<Integer, BatchUpdate> byTree,
            LeafAppends appends,
            NodeWriter writer)
            throws IOException {
        for (BatchUpdate update : byTree.values()) {
            update.updateLeaves();
        }
        store.startFlush(start, appends.undoImages());
        appends.write();
        Map<Integer, Optional<Root>> roots = new TreeMap<>();
        try {
            for (Map.Entry<Integer, BatchUpdate> each : byTree.entrySet()) {
                roots.put(each.getKey(), Optional.ofNullable(each.getValue().updateParents()));
            }
        } catch (OutOfRoomException | UnreadableNodeException e) {
            store.abortFlush(writer);
            store.counters().add(Counter.ABANDONED_FLUSHES, 1);
            throw e;
        }
        store.syncData(writer);
        return Edit.ofRoots(roots);
    }

    /** The parts are taken in order, up to the first that does not fit in memory whole. */
    private List<BatchUpdate> plan(NodeWriter writer, LeafAppends appends) throws IOException {
        List<BatchUpdate> updates = new ArrayList<>();
        long memoryLeft = store.settings().updateBytes();
        BatchUpdate.Depth depth = aim == Aim.ROOM ? BatchUpdate.Depth.CHEAPEST : BatchUpdate.Depth.LEAVES;
        for (Part part : parts) {
            Root root = store.commits().current().tree(part.tree()).root();
            EntryList entries = writer.withValuesOutside(part.intake().take(root, writer));
            BatchUpdate update = new BatchUpdate(
                    store.flushNodes(), writer, appends, root, entries, depth, store.scanPrefixOf(part.tree()));
            update.plan(memoryLeft, store.settings().updateBytes());
            updates.add(update);
            for (int left = update.taken(); left < entries.size(); left++) {
                if (entries.kind(left) == Kind.PUT_OUTSIDE && part.entries().kind(left) != Kind.PUT_OUTSIDE) {
                    writer.freeValue(entries.value(left));
                }
            }
            memoryLeft -= update.memory();
            if (update.taken() < part.entries().size() || memoryLeft <= 0) {
                break;
            }
        }
        return updates;
    }

    private void updateRecords(RecordCache records, List<BatchUpdate> updates) {
        for (int i = 0; i < updates.size(); i++) {
            records.update(
                    parts.get(i).tree(),
                    updates.get(i).entries(),
                    updates.get(i).taken());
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
