package io.piotree.engine.version;

import io.piotree.entry.Time;
import io.piotree.opq.OperationQueue;
import io.piotree.opq.QueuedRanges;
import io.piotree.tree.node.Loss;
import io.piotree.tree.node.Resolver;
import io.piotree.tree.node.Root;
import io.piotree.tree.node.ValueReader;
import io.piotree.tree.search.ScanHistory;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One named tree in one version: its leaves, if it has any, and the writes that are still to reach them.
 *
 * @param losses what damage has taken from its leaves
 * @param scanHistory the same in all versions
 */
public record TreeState(
        int id,
        String name,
        @Nullable Root root,
        List<Loss> losses,
        TreeRules rules,
        OperationQueue queue,
        QueuedRanges ranges,
        ScanHistory scanHistory) {
    /** With nothing queued. */
    TreeState(int id, String name, @Nullable Root root) {
        this(id, name, root, List.of(), TreeRules.NONE, OperationQueue.EMPTY, QueuedRanges.EMPTY, new ScanHistory());
    }

    boolean hasQueued() {
        return !queue.isEmpty() || !ranges.isEmpty();
    }

    TreeState withQueue(OperationQueue operations, QueuedRanges deleted) {
        return new TreeState(id, name, root, losses, rules, operations, deleted, scanHistory);
    }

    TreeState withRoot(@Nullable Root changed) {
        return new TreeState(id, name, changed, losses, rules, queue, ranges, scanHistory);
    }

    TreeState withLosses(List<Loss> changed) {
        return new TreeState(id, name, root, changed, rules, queue, ranges, scanHistory);
    }

    public TreeState withRules(TreeRules changed) {
        return new TreeState(id, name, root, losses, changed, queue, ranges, scanHistory);
    }

    /** Whether any entry in its leaves or buffers expires. */
    public boolean hasExpiring() {
        return root != null && root.ref().lifetime() != null;
    }

    public Resolver resolver(ValueReader values, Time time) {
        return new Resolver(values, rules.fold(), time);
    }
}
