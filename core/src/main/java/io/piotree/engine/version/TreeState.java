package io.piotree.engine.version;

import io.piotree.opq.OperationQueue;
import io.piotree.opq.QueuedRanges;
import io.piotree.tree.node.Loss;
import io.piotree.tree.node.Root;
import io.piotree.tree.search.ScanLengths;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One named tree in one version: its leaves, if it has any, and the writes that are still to reach them.
 *
 * @param losses what damage has taken from its leaves
 * @param scanLengths the same in all versions
 */
public record TreeState(
        int id,
        String name,
        @Nullable Root root,
        List<Loss> losses,
        OperationQueue queue,
        QueuedRanges ranges,
        ScanLengths scanLengths) {
    /** With nothing queued. */
    TreeState(int id, String name, @Nullable Root root) {
        this(id, name, root, List.of(), OperationQueue.EMPTY, QueuedRanges.EMPTY, new ScanLengths());
    }

    boolean hasQueued() {
        return !queue.isEmpty() || !ranges.isEmpty();
    }

    TreeState withQueue(OperationQueue operations, QueuedRanges deleted) {
        return new TreeState(id, name, root, losses, operations, deleted, scanLengths);
    }

    TreeState withRoot(@Nullable Root changed) {
        return new TreeState(id, name, changed, losses, queue, ranges, scanLengths);
    }

    TreeState withLosses(List<Loss> changed) {
        return new TreeState(id, name, root, changed, queue, ranges, scanLengths);
    }
}
