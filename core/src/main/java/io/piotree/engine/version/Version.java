package io.piotree.engine.version;

import static io.piotree.opq.OperationQueue.KEYS_A_PREFETCH;

import io.piotree.entry.Bounds;
import io.piotree.entry.EntryCursor;
import io.piotree.opq.OperationQueue;
import io.piotree.opq.QueueEditor;
import io.piotree.opq.QueuedRanges;
import io.piotree.recovery.FlushRange;
import io.piotree.recovery.FlushStart;
import io.piotree.recovery.LogicalRedo;
import io.piotree.recovery.Operation;
import java.lang.invoke.VarHandle;
import java.util.ArrayList;
import java.util.List;

/**
 * The whole store at one moment: the roots, and the OPQ as it stood.
 *
 * <p>Its <i>epoch</i> is the versions between two flushes, which share their roots; a pin of that keeps their extents.
 * Its <i>era</i> is a shorter stretch, whose pin keeps their pages of the OPQ.
 *
 * @param lsn the version holds every write logged before this, and no other
 * @param queuedRanges how many range deletes have yet to be cut out of the leaves
 */
public record Version(Catalogue catalogue, long lsn, long queueBytes, int queuedRanges, Epoch epoch, Epoch era) {
    public static Version opened(Catalogue catalogue, long lsn) {
        return new Version(catalogue, lsn, 0, 0, new Epoch(), new Epoch());
    }

    /** After one more record of the log, which ends at {@code end}. Its operations may start later than it does. */
    public Version after(LogicalRedo record, long recordLsn, long operationsLsn, long end, QueueEditor editor) {
        Next next = new Next(editor);
        for (FlushRange range : record.ranges()) {
            TreeState tree = next.trees.tree(range.tree());
            next.set(
                    tree,
                    tree.queue().remove(range, recordLsn, editor),
                    tree.ranges().add(Bounds.of(range), recordLsn));
        }
        List<Operation> operations = record.operations();
        for (int i = 0; i < operations.size(); i++) {
            Operation operation = operations.get(i);
            TreeState tree = next.trees.tree(operation.tree());
            if (i % KEYS_A_PREFETCH == 0 && i + KEYS_A_PREFETCH <= operations.size()) {
                tree.queue().prefetch(keysOf(operations.subList(i, i + KEYS_A_PREFETCH), tree.id()));
            }
            editor.foldWith(tree.rules().fold());
            next.set(tree, tree.queue().add(operation, operationsLsn, editor), tree.ranges());
        }
        return new Version(next.trees, end, next.bytes + editor.grownBy(), next.ranges, epoch, era);
    }

    private static List<byte[]> keysOf(List<Operation> operations, int tree) {
        List<byte[]> keys = new ArrayList<>(operations.size());
        for (Operation operation : operations) {
            if (operation.tree() == tree) {
                keys.add(operation.key());
            }
        }
        return keys;
    }

    /** After a flush, which starts a new epoch. */
    public Version after(List<FlushStart> flush, Edit edit, QueueEditor editor) {
        Next next = new Next(editor);
        for (FlushStart start : flush) {
            for (FlushRange range : start.ranges()) {
                TreeState tree = next.trees.tree(range.tree());
                next.set(
                        tree,
                        tree.queue().remove(range, start.lsn(), editor),
                        tree.ranges().remove(Bounds.of(range), start.lsn()));
            }
        }
        return new Version(next.trees.after(edit), lsn, next.bytes + editor.grownBy(), next.ranges, new Epoch(), era);
    }

    /** With other roots and nothing queued, to take this one's place. */
    public Version reopened(Catalogue recovered, long start) {
        return new Version(recovered, start, 0, 0, new Epoch(), era);
    }

    /** With other roots and the same queues, for a follower that has read a checkpoint. */
    public Version mirroring(Catalogue checkpointed, long from) {
        return new Version(checkpointed.withQueuesOf(catalogue), from, queueBytes, queuedRanges, new Epoch(), era);
    }

    /** For a follower, whose next version is made while the last one's era may end. */
    public Version inEraOf(Version published) {
        return new Version(catalogue, lsn, queueBytes, queuedRanges, epoch, published.era);
    }

    Version inNewEra() {
        return new Version(catalogue, lsn, queueBytes, queuedRanges, epoch, new Epoch());
    }

    /** The trees of the next version, with the totals of their queues. */
    private final class Next {
        Catalogue trees = catalogue;
        long bytes = queueBytes;
        int ranges = queuedRanges;

        Next(QueueEditor editor) {
            editor.begin(lsn);
        }

        @SuppressWarnings("ReferenceEquality") // An edit that changes nothing gives the same object back.
        void set(TreeState tree, OperationQueue operations, QueuedRanges deleted) {
            if (operations != tree.queue() || deleted != tree.ranges()) {
                TreeState changed = tree.withQueue(operations, deleted);
                bytes += deleted.bytes() - tree.ranges().bytes();
                ranges += deleted.all().size() - tree.ranges().all().size();
                trees = trees.with(changed);
            }
        }
    }

    /** In the change feed. */
    public long position() {
        return lsn + catalogue.feed().offset();
    }

    public List<TreeState> trees() {
        return catalogue.trees();
    }

    public TreeState tree(int id) {
        return catalogue.tree(id);
    }

    /** The tree's queued operations within the bounds. */
    public EntryCursor queued(int tree, Bounds bounds) {
        return tree(tree).queue().cursor(bounds, lsn);
    }

    /** The log from here on is all that recovery would need. */
    public long oldestLsn() {
        long oldest = lsn;
        for (TreeState tree : catalogue.queuedFrom(0)) {
            oldest = Math.min(
                    oldest, Math.min(tree.queue().oldestLsn(), tree.ranges().oldestLsn()));
        }
        return oldest;
    }

    /**
     * Keeps all that it refers to. That holds only if it is then not {@linkplain #isPast past}, or is pinned already.
     */
    public void pin() {
        epoch.pin();
        pinQueue();
    }

    public void unpin() {
        era.unpin();
        epoch.unpin();
    }

    /** As {@link #pin}, for its OPQ alone. */
    public void pinQueue() {
        era.pin();
        // An adder orders nothing. The caller's next read must not pass the pins, or both sides could miss each other.
        VarHandle.fullFence();
    }

    public void unpinQueue() {
        era.unpin();
    }

    /** Whether something that it refers to is kept only for those who have pinned it. */
    public boolean isPast() {
        return era.isClosed() || epoch.isClosed();
    }
}
