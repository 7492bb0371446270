package io.piotree.engine.flush;

import static java.util.Objects.requireNonNull;

import io.piotree.engine.version.Catalogue;
import io.piotree.engine.version.Edit;
import io.piotree.engine.version.Position;
import io.piotree.engine.version.TreeState;
import io.piotree.entry.Bounds;
import io.piotree.entry.Entry;
import io.piotree.entry.EntryCursor;
import io.piotree.entry.Keys;
import io.piotree.recovery.FlushRange;
import io.piotree.storage.Counter;
import io.piotree.storage.OutOfRoomException;
import io.piotree.tree.node.Root;
import io.piotree.tree.search.BufferCosts;
import io.piotree.tree.search.ParallelRangeSearch;
import io.piotree.tree.search.ScanContext;
import io.piotree.tree.search.ScanHistory;
import io.piotree.tree.update.NodeWriter;
import io.piotree.tree.update.Repack;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A {@link Repack} of all the trees, a step at a time. Each step is logged as a flush, so a crash loses only the
 * progress, and other flushes come between them. Guarded by the flush lock.
 */
public final class RepackPass {
    private final StoreParts store;
    private final Repack.Choice choice;
    private final Counter steps;
    private @Nullable Position next = Position.START;
    /** The tree that it has reached, and where that then ended. What is appended meanwhile is left alone. */
    private Position end = new Position(Catalogue.NO_TREE, Keys.LEAST);

    public RepackPass(StoreParts store, Repack.Choice choice, Counter steps) {
        this.store = store;
        this.choice = choice;
        this.steps = steps;
    }

    /** One that moves what lies at the end of the data file into the holes before it; with {@code all}, every node. */
    public static RepackPass packing(StoreParts store, boolean all, Counter steps) {
        long held = store.space().heldBytes();
        // Some holes are too small to be of use.
        long boundary = (held + held / 64) / store.data().blockSize();
        return new RepackPass(store, new Repack.Choice(all, (int) Math.min(boundary, Integer.MAX_VALUE - 1)), steps);
    }

    public boolean isDone() {
        return next == null;
    }

    /** Throws {@link OutOfRoomException} if there is not even room for a leaf. */
    public void step() throws IOException {
        Position from = firstFrom(requireNonNull(next));
        if (from == null) {
            next = null;
            return;
        }
        store.retired().reclaim();
        List<FlushRange> rest = List.of(new FlushRange(from.tree(), from.key(), null));
        next = Excisions.despiteDamage(store, rest, () -> stepFrom(from));
    }

    private @Nullable Position firstFrom(Position from) {
        for (TreeState tree : store.commits().current().catalogue().treesFrom(from.tree())) {
            Root root = tree.root();
            if (root != null && choice.mayTakeAnyOf(root.ref())) {
                return tree.id() == from.tree() ? from : new Position(tree.id(), Keys.LEAST);
            }
        }
        return null;
    }

    private Position stepFrom(Position from) throws IOException {
        Position nextTree = new Position(from.tree() + 1, Keys.LEAST);
        Root root = store.rootOf(from.tree());
        if (root == null) {
            return nextTree;
        } else if (end.tree() != from.tree()) {
            end = new Position(from.tree(), lastKey(root));
        }
        for (long bytes = store.settings().stepBytes(); ; bytes /= 4) {
            try (NodeWriter writer = store.nodeWriter(false)) {
                Repack repack = new Repack(store.flushNodes(), writer, choice, from.key(), bytes);
                Root repacked = repack.run(root);
                if (!root.equals(repacked)) {
                    writer.finish();
                    store.data().sync();
                    store.rearrange(Edit.ofRoot(from.tree(), repacked), writer);
                    store.counters().add(steps, 1);
                }
                byte[] rest = repack.next();
                return rest == null || Keys.isBelow(end.key(), rest) ? nextTree : new Position(from.tree(), rest);
            } catch (OutOfRoomException e) {
                // A smaller step may fit, and frees room for the next.
                if (bytes < store.data().blockSize()) {
                    throw e;
                }
            }
        }
    }

    private byte[] lastKey(Root root) throws IOException {
        Bounds down = new Bounds(Keys.LEAST, null, true);
        EntryCursor entries = ParallelRangeSearch.open(
                new ScanContext(store.flushNodes()), root, down, new ScanHistory(), BufferCosts.IGNORED);
        try {
            Entry last = entries.next();
            return last == null ? Keys.LEAST : last.key();
        } finally {
            entries.close();
        }
    }
}
