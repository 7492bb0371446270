package io.piotree.engine;

import io.piotree.opq.OperationQueue;
import io.piotree.tree.Root;
import io.piotree.tree.ScanLengths;
import org.jspecify.annotations.Nullable;

/**
 * One named tree in one version: its leaves, if it has any, and the operations that are still to reach them.
 *
 * @param scanLengths the same in all versions
 */
record TreeState(int id, String name, @Nullable Root root, OperationQueue queue, ScanLengths scanLengths) {
    /** With nothing queued. */
    TreeState(int id, String name, @Nullable Root root) {
        this(id, name, root, OperationQueue.EMPTY, new ScanLengths());
    }

    TreeState withQueue(OperationQueue changed) {
        return new TreeState(id, name, root, changed, scanLengths);
    }

    TreeState withRoot(@Nullable Root changed) {
        return new TreeState(id, name, changed, queue, scanLengths);
    }
}
