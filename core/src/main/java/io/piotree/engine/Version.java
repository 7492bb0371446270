package io.piotree.engine;

import io.piotree.entry.Bounds;
import io.piotree.entry.EntryCursor;
import io.piotree.opq.OperationQueue;
import io.piotree.opq.QueueEditor;
import io.piotree.recovery.FlushRange;
import io.piotree.recovery.FlushStart;
import io.piotree.recovery.Operation;
import java.util.List;

/** The whole store at one moment: the roots, and the OPQ as it stood. Immutable. */
final class Version {
    private final Catalogue catalogue;
    private final long lsn;
    private final long queueBytes;
    private final long retiredBytes;
    private final Epoch epoch;

    private Version(Catalogue catalogue, long lsn, long queueBytes, long retiredBytes, Epoch epoch) {
        this.catalogue = catalogue;
        this.lsn = lsn;
        this.queueBytes = queueBytes;
        this.retiredBytes = retiredBytes;
        this.epoch = epoch;
    }

    static Version opened(Catalogue catalogue, long lsn) {
        return new Version(catalogue, lsn, 0, 0, new Epoch());
    }

    /** After one more record of the log, which ends at {@code end}. */
    Version after(List<Operation> operations, long recordLsn, long end, QueueEditor editor) {
        Catalogue changed = catalogue;
        long bytes = queueBytes;
        for (Operation operation : operations) {
            TreeState tree = changed.tree(operation.tree());
            OperationQueue queue = tree.queue().add(operation, recordLsn, editor);
            if (queue != tree.queue()) {
                bytes += queue.bytes() - tree.queue().bytes();
                changed = changed.with(tree.withQueue(queue));
            }
        }
        return new Version(changed, end, bytes, editor.retiredBytes(), epoch);
    }

    /** After a flush, which starts a new epoch. */
    Version after(FlushStart flush, Edit edit, QueueEditor editor) {
        Catalogue changed = catalogue;
        long bytes = queueBytes;
        for (FlushRange range : flush.ranges()) {
            TreeState tree = changed.tree(range.tree());
            OperationQueue queue = tree.queue().remove(range, flush.lsn(), editor);
            bytes += queue.bytes() - tree.queue().bytes();
            changed = changed.with(tree.withQueue(queue));
        }
        return new Version(changed.after(edit), lsn, bytes, editor.retiredBytes(), new Epoch());
    }

    Version withNewTree(String name) {
        return new Version(catalogue.withNewTree(name), lsn, queueBytes, retiredBytes, epoch);
    }

    Catalogue catalogue() {
        return catalogue;
    }

    List<TreeState> trees() {
        return catalogue.treesFrom(0);
    }

    TreeState tree(int id) {
        return catalogue.tree(id);
    }

    /** The tree's queued operations within the bounds. */
    EntryCursor queued(int tree, Bounds bounds) {
        return tree(tree).queue().cursor(bounds, lsn);
    }

    /** The version holds every write logged before this LSN, and no other. */
    long lsn() {
        return lsn;
    }

    /** The log from here on is all that recovery would need. */
    long oldestLsn() {
        long oldest = lsn;
        for (TreeState tree : trees()) {
            oldest = Math.min(oldest, tree.queue().oldestLsn());
        }
        return oldest;
    }

    long queueBytes() {
        return queueBytes;
    }

    /** All the memory that the OPQ had let go of by this version. */
    long retiredBytes() {
        return retiredBytes;
    }

    Epoch epoch() {
        return epoch;
    }
}
