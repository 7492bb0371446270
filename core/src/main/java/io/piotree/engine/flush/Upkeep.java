package io.piotree.engine.flush;

import io.piotree.engine.config.Alarm;
import io.piotree.engine.config.Background;
import io.piotree.engine.version.Version;
import io.piotree.entry.Keys;
import io.piotree.recovery.Operation;
import io.piotree.recovery.Operation.Kind;
import io.piotree.storage.Counter;
import io.piotree.storage.OutOfRoomException;
import io.piotree.storage.SpaceMap;
import io.piotree.tree.node.NodeRef;
import io.piotree.tree.node.Root;
import io.piotree.tree.node.UnreadableNodeException;
import io.piotree.tree.search.MultiPathSearch;
import io.piotree.tree.update.Repack;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * What the background does when no flush is due: it rewrites what is left of format 1, and gives space back once much
 * of the data has been deleted. Guarded by the flush lock.
 */
final class Upkeep {
    /** One delete in so many is looked up. A power of two. */
    private static final int SAMPLE = 256;
    /** Less is not worth giving back, unless the OPQ is tiny too. */
    private static final long LEAST_WASTE = 4 << 20;

    private enum Task {
        NONE,
        MIGRATE,
        /** Brings the queued deletes to the leaves. They take so little of the OPQ that they could wait for ever. */
        PURGE,
        /** Moves the end of the data file into the holes before it. */
        RELOCATE
    }

    private final StoreParts store;
    private final Sweep sweep;
    private final Runnable schedule;
    private final Waste waste;
    private final Alarm timer;
    /** About how much of the file the deletes since the last purge are for. */
    private final AtomicLong deleted = new AtomicLong();

    private volatile Task task = Task.NONE;
    private @Nullable RepackPass pass;
    private long purgeBefore;
    private volatile boolean isAsked;

    Upkeep(StoreParts store, Sweep sweep, Runnable schedule) {
        this.store = store;
        this.schedule = schedule;
        this.waste = new Waste(store.settings().background() != null);
        this.timer = new Alarm(store.settings().background(), Background::inASecond, this::tick);
        this.sweep = sweep;
        if (store.commits().current().catalogue().roots().stream()
                .anyMatch(root -> root.ref().has(NodeRef.FORMAT_1))) {
            start(Task.MIGRATE, new RepackPass(store, Repack.Choice.ONLY_FORMAT_1, Counter.MIGRATION_STEPS));
        }
    }

    /** Takes operations that have entered the OPQ, from any thread. */
    void afterWrite(List<Operation> operations) {
        for (Operation operation : operations) {
            byte[] key = operation.key();
            if (operation.kind() == Kind.DELETE && (Keys.hash(key, 0, key.length) & (SAMPLE - 1)) == 0) {
                deleted.addAndGet(SAMPLE * spaceOf(operation.tree(), key));
            }
        }
    }

    /** Has it bring all that is queued to the leaves, and give back the log. Any thread may. */
    void askForPurge() {
        isAsked = true;
    }

    /** Any thread may ask. */
    boolean isDue() {
        return task != Task.NONE || isAsked || waste.isDue() || deleted.get() > worthGivingBack() / 2;
    }

    /** To be called once space may have been freed. */
    void weigh() {
        waste.weigh(needlessBytes(), worthGivingBack(), written());
        watch();
    }

    private void watch() {
        timer.startIf(waste.isWatched() && store.health().isWritable());
    }

    private void tick() {
        waste.look(written());
        watch();
        schedule.run();
    }

    void step() throws IOException {
        RepackPass running = pass;
        try {
            if (running != null && !running.isDone()) {
                running.step();
            } else if (task == Task.PURGE) {
                purge();
            } else if (task != Task.NONE) {
                finish();
            } else if (isDue()) {
                deleted.set(0);
                isAsked = false;
                purgeBefore = store.commits().current().lsn();
                start(Task.PURGE, null);
            }
        } catch (OutOfRoomException | UnreadableNodeException e) {
            // Nothing depends on it. What is left of format 1 is taken up by the next relocation, or the next open.
            end();
        }
    }

    private void purge() throws IOException {
        if (store.hasQueuedBefore(purgeBefore) && !sweep.isStuck()) {
            sweep.flushOldest(purgeBefore, Flush.Aim.LEAVES);
        } else {
            SpaceMap space = store.space();
            boolean hasHoles = space.endBytes() - space.heldBytes() > worthGivingBack() / 2;
            start(Task.RELOCATE, hasHoles ? RepackPass.packing(store, false, Counter.RELOCATION_STEPS) : null);
        }
    }

    /** The flush log may refer to what lay at the end of the file, and so goes first. */
    private void finish() throws IOException {
        store.checkpointAndRestart(false);
        store.trim();
        end();
    }

    private void end() {
        start(Task.NONE, null);
        waste.settle(needlessBytes());
    }

    private void start(Task next, @Nullable RepackPass its) {
        task = next;
        pass = its;
    }

    /** What is free, beyond what writes need and what the file grows by at a time. */
    private long needlessBytes() {
        SpaceMap space = store.space();
        long needed = space.reserveBytes() + 2 * store.commits().current().queueBytes() + space.growthBytes();
        return Math.max(space.endBytes(), space.fileBytes() - needed) - space.heldBytes();
    }

    /** To the log and to the data file. */
    private long written() {
        return store.commits().current().lsn() + store.counters().get(Counter.BYTES_WRITTEN);
    }

    private long worthGivingBack() {
        return Math.min(LEAST_WASTE, 8 * store.settings().queueBytes())
                + store.space().heldBytes() / 2;
    }

    private long spaceOf(int tree, byte[] key) {
        Version version = store.commits().versions().pin();
        try {
            Root root = version.catalogue().rootOf(tree);
            return root == null ? 0 : MultiPathSearch.spaceOf(store.flushNodes(), root, key);
        } catch (IOException e) {
            // The write has succeeded, and this is only a guide.
            return 0;
        } finally {
            version.unpin();
        }
    }
}
