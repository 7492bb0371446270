package io.piotree.engine.flush;

import io.piotree.engine.commit.IoCall;
import io.piotree.engine.version.Edit;
import io.piotree.engine.version.Position;
import io.piotree.engine.version.TreeState;
import io.piotree.entry.EntryList;
import io.piotree.entry.Keys;
import io.piotree.recovery.FlushRange;
import io.piotree.recovery.FlushStart;
import io.piotree.storage.OutOfRoomException;
import io.piotree.tree.node.NodeRef;
import io.piotree.tree.node.Root;
import io.piotree.tree.search.BufferCosts;
import io.piotree.tree.search.Flagged;
import io.piotree.tree.update.BatchUpdate;
import io.piotree.tree.update.LeafAppends;
import io.piotree.tree.update.NodeWriter;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.locks.Lock;
import org.jspecify.annotations.Nullable;

/**
 * Pushes buffers down before they are full: those that have cost reads as much as that would, and all of them for a
 * checkpoint. So reads spend at most about twice what they would have if the future had been known.
 */
final class Pushdowns {
    private static final int ACCOUNTS = 1024;
    /** The most parents that wait, and that one step looks at. */
    private static final int MOST_PARENTS = 64;

    private final StoreParts store;
    /** Parents share these, which are not guarded: each pushdown has been paid for, if not always by its own parent. */
    private final int[] debts = new int[ACCOUNTS];
    /** A key under each parent. */
    private final NavigableSet<Position> due = new ConcurrentSkipListSet<>();

    Pushdowns(StoreParts store) {
        this.store = store;
    }

    /** As {@link BufferCosts#add}, from any thread. Returns whether a pushdown has become due. */
    boolean charge(int tree, NodeRef parent, byte[] key, int cost) {
        int account = parent.block() % (ACCOUNTS - 1);
        int debt = debts[account] + cost;
        debts[account] = debt < BufferCosts.PUSHDOWN ? debt : 0;
        return debt >= BufferCosts.PUSHDOWN && due.size() < MOST_PARENTS && due.add(new Position(tree, key.clone()));
    }

    /** Any thread may ask. */
    boolean isDue() {
        return !due.isEmpty();
    }

    // The rest are called with the flush lock.

    /** Pushes down the first that is due. */
    void step() throws IOException {
        Position parent = due.pollFirst();
        if (parent != null) {
            push(parent, false);
        }
    }

    /**
     * Runs an update that changes nothing if it finds no room. One that cuts or merges parents takes their buffers
     * along at once, while the reserve holds only one's. So it gets a second try, once they have gone down one by one.
     */
    <T> T makingWay(IoCall<T> update) throws IOException {
        try {
            return update.run();
        } catch (OutOfRoomException e) {
            if (!store.commits().current().catalogue().hasBuffers()) {
                throw e;
            }
            for (Position next = Position.START; next != null; ) {
                next = stepFrom(next);
            }
            store.retired().reclaim();
            return update.run();
        }
    }

    /** Pushes down some of all the buffers from here on. Returns where to go on, or null if there is no more to do. */
    @Nullable
    Position stepFrom(Position from) throws IOException {
        for (TreeState tree : store.commits().current().catalogue().treesFrom(from.tree())) {
            Root root = tree.root();
            if (root != null && root.ref().has(NodeRef.BUFFERS)) {
                return push(tree.id() == from.tree() ? from : new Position(tree.id(), Keys.LEAST), true);
            }
        }
        return null;
    }

    /** Pushes the buffer at a key, or with {@code all} the next few. No entry depends on it, so it may give up. */
    private @Nullable Position push(Position from, boolean all) throws IOException {
        store.retired().reclaim();
        List<FlushRange> rest = List.of(new FlushRange(from.tree(), from.key(), null));
        Lock turn = store.memory().flushTurn();
        turn.lock();
        try {
            for (int most = all ? MOST_PARENTS : 1; most > 0; most /= 8) {
                int count = most;
                try {
                    return Excisions.despiteDamage(store, rest, () -> pushFirst(from, count, all));
                } catch (OutOfRoomException e) {
                    // Fewer may fit.
                }
            }
            return null;
        } finally {
            turn.unlock();
        }
    }

    private Position pushFirst(Position from, int parents, boolean all) throws IOException {
        Position nextTree = new Position(from.tree() + 1, Keys.LEAST);
        Root root = store.rootOf(from.tree());
        // One more than are pushed, to say where the next step starts.
        EntryList keys = root == null
                ? new EntryList()
                : Flagged.parents(store.flushNodes(), root, NodeRef.BUFFERS, from.key(), parents + 1);
        if (keys.size() == 0 || (!all && !Arrays.equals(keys.key(0), from.key()))) {
            return nextTree;
        }
        // On a full disk, this is how the deletes that wait in buffers win room.
        try (NodeWriter writer = store.nodeWriter(all)) {
            LeafAppends appends = new LeafAppends(store.flushNodes(), writer);
            BatchUpdate update = new BatchUpdate(
                    store.flushNodes(),
                    writer,
                    appends,
                    root,
                    keys.upTo(parents),
                    BatchUpdate.Depth.ONLY_PUSH,
                    store.scanPrefixOf(from.tree()));
            update.plan(store.settings().updateBytes(), store.settings().updateBytes());
            Edit edit = Flush.write(store, FlushStart.NOTHING, Map.of(from.tree(), update), appends, writer);
            store.endFlush(FlushStart.NOTHING, edit, writer.keep(), Set.of(), records -> {});
            return update.taken() < keys.size() ? new Position(from.tree(), keys.key(update.taken())) : nextTree;
        }
    }
}
