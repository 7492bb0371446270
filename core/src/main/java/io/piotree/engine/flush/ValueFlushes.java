package io.piotree.engine.flush;

import io.piotree.engine.commit.Commits;
import io.piotree.engine.version.Position;
import io.piotree.engine.version.Version;
import io.piotree.entry.Bounds;
import io.piotree.entry.Entry;
import io.piotree.entry.EntryList;
import io.piotree.entry.Keys;
import io.piotree.entry.Tag;
import io.piotree.recovery.FlushRange;
import io.piotree.recovery.Operation;
import io.piotree.recovery.Operation.Kind;
import io.piotree.storage.OutsideValue;
import io.piotree.tree.node.NodeReader;
import io.piotree.tree.node.Root;
import io.piotree.tree.search.MultiPathSearch;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Flushes for the sake of outside values. They take next to nothing of the OPQ or the log, so the sweep might not come
 * to them until they had filled the disk. These flushes visit only the leaves of their keys.
 */
final class ValueFlushes {
    /** Less dead space than this is not worth a flush's syncs. */
    private static final long LEAST_DEAD_BYTES = 4 << 20;

    private final StoreParts store;
    private final Commits commits;
    private final Sweep sweep;
    private final NodeReader nodes;

    ValueFlushes(StoreParts store, Sweep sweep) {
        this.store = store;
        this.commits = store.commits();
        this.sweep = sweep;
        this.nodes = store.flushNodes();
    }

    /** Notes the values in the leaves that these operations, which have entered the OPQ, make dead. Takes no lock. */
    void afterWrite(List<Operation> operations, long lsn) {
        for (Operation operation : operations) {
            if (rootWithValues(commits.current(), operation.tree()) != null
                    && !Tag.isOperands(operation)
                    && !commits.deadValues().has(Position.of(operation))) {
                note(operation, lsn);
            }
        }
    }

    private void note(Operation operation, long lsn) {
        Version version = commits.versions().pin();
        try {
            Root root = rootWithValues(version, operation.tree());
            Entry found = new Entry();
            if (root != null && MultiPathSearch.findOutside(nodes, root, operation.key(), found)) {
                Position key = new Position(operation.tree(), operation.key().clone());
                commits.deadValues().add(key, OutsideValue.decode(found.value(), store.data()), lsn);
            }
        } catch (IOException e) {
            // The write has succeeded, and the sweep will come to it.
        } finally {
            version.unpin();
        }
    }

    private static @Nullable Root rootWithValues(Version version, int tree) {
        Root root = version.catalogue().rootOf(tree);
        return root != null && root.mayReachOutsideValues() ? root : null;
    }

    /** Any thread may ask. */
    boolean isDue() {
        return hasMuchDeadSpace()
                || commits.queuedValueBytes() > store.settings().queueBytes();
    }

    private boolean hasMuchDeadSpace() {
        long dead = commits.deadValues().bytes();
        return dead > 0
                && dead
                        >= Math.min(
                                store.settings().queueBytes(),
                                Math.max(LEAST_DEAD_BYTES, store.space().heldBytes() / 16));
    }

    /** Does one flush. Call with the flush lock. */
    void step() throws IOException {
        List<FlushRange> leaves =
                leavesOf(hasMuchDeadSpace() ? commits.deadValues().keys() : commits.queuedValueKeys());
        if (sweep.flushWithin(leaves, Flush.Aim.ROOM) == null) {
            // A flush took these writes before they were noted.
            leaves.forEach(leaf -> commits.deadValues().remove(leaf, Long.MAX_VALUE));
        }
    }

    /** A flush that reaches a leaf may as well bring it all that it can. */
    private List<FlushRange> leavesOf(List<Position> keys) {
        List<FlushRange> leaves = new ArrayList<>();
        for (int from = 0, to; from < keys.size(); from = to) {
            int tree = keys.get(from).tree();
            EntryList ofTree = new EntryList();
            for (to = from; to < keys.size() && keys.get(to).tree() == tree; to++) {
                ofTree.add(Kind.DELETE, keys.get(to).key(), Keys.LEAST);
            }
            leavesOf(tree, ofTree).forEach(leaf -> leaves.add(leaf.in(tree)));
        }
        return leaves;
    }

    private List<Bounds> leavesOf(int tree, EntryList keys) {
        Root root = store.rootOf(tree);
        try {
            return root == null ? List.of(Bounds.ALL) : MultiPathSearch.leavesOf(nodes, root, keys);
        } catch (IOException e) {
            // The flush meets the same, and deals with it.
            return List.of(new Bounds(keys.key(0), Keys.after(keys.key(keys.size() - 1)), false));
        }
    }
}
