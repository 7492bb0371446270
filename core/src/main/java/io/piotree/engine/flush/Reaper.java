package io.piotree.engine.flush;

import static java.util.Objects.requireNonNull;

import io.piotree.engine.commit.Commits;
import io.piotree.engine.config.Alarm;
import io.piotree.engine.config.Background;
import io.piotree.engine.version.Edit;
import io.piotree.engine.version.TreeState;
import io.piotree.recovery.FlushRange;
import io.piotree.storage.Counter;
import io.piotree.storage.OutOfRoomException;
import io.piotree.tree.node.Root;
import io.piotree.tree.node.UnreadableNodeException;
import io.piotree.tree.update.NodeWriter;
import io.piotree.tree.update.Reap;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Gives the space of expired entries back. A clock may be the caller's, and jump, so nothing sleeps until an expiry:
 * while the store has any, a timer looks once a second.
 */
final class Reaper {
    /** Queued operands may keep expired entries for so many looks before they are flushed for it. */
    private static final int PATIENCE = 30;

    private static final int TURNS_A_STEP = 4;

    /** Less of the log is not worth a flush of the OPQ, unless that is tiny too. */
    private static final long LEAST_QUEUED = 1 << 20;

    private final StoreParts store;
    private final Commits commits;
    private final Upkeep upkeep;
    private final Runnable schedule;
    private final Alarm timer;

    /** What was due by this time is being reaped; or 0. */
    private volatile long dueBy;

    // Both guarded by the flush lock.
    private int turns;

    /**
     * All that was due by this time comes before what has fallen due since. Otherwise a reaper that is behind would
     * rewrite the first leaves again and again, for little each time, and never reach the last.
     */
    private long lap;

    // Both guarded by this object's monitor.
    private long lastLsn;
    private int heldBack;

    Reaper(StoreParts store, Upkeep upkeep, Runnable schedule) {
        this.store = store;
        this.commits = store.commits();
        this.upkeep = upkeep;
        this.schedule = schedule;
        this.timer = new Alarm(store.settings().background(), Background::inASecond, this::tick);
    }

    /** Any thread may ask. */
    boolean isDue() {
        return dueBy > 0;
    }

    /**
     * Whether to step beside this flush. While writers are being slowed it seldom does, as their flushes drop much
     * anyway.
     */
    boolean takesTurn(boolean writersWait) {
        return isDue() && (!writersWait || ++turns % TURNS_A_STEP == 0);
    }

    /** Starts the timer if it is needed. Any thread may. */
    void watch() {
        timer.startIf(isNeeded());
    }

    private boolean isNeeded() {
        return commits.expiries().mayBeAny() && store.health().isWritable();
    }

    private void tick() {
        try {
            look();
            schedule.run();
        } finally {
            watch();
        }
    }

    /** Finds out what is due. Any thread may. */
    void look() {
        if (!isNeeded()) {
            return;
        }
        long horizon = commits.expiries().horizon();
        long now = commits.time().now();
        boolean reaps = firstDue(horizon) != null;
        if (reaps) {
            dueBy = horizon;
        }
        long queued = store.journal().head() - store.journal().start() + commits.queuedValueBytes();
        boolean queueHasExpired = commits.expiries().earliest() <= now
                && queued >= Math.min(LEAST_QUEUED, store.settings().queueBytes() / 4);
        if (wantsFlush(!reaps && firstDue(now) != null, queueHasExpired)) {
            commits.expiries().forgetEarliest();
            upkeep.askForPurge();
        }
    }

    /** While writes go on, the sweep comes to the queued entries by itself. */
    private synchronized boolean wantsFlush(boolean isHeldBack, boolean queueHasExpired) {
        boolean isIdle = commits.current().lsn() == lastLsn;
        lastLsn = commits.current().lsn();
        heldBack = isHeldBack ? (heldBack + 1) % PATIENCE : 0;
        return (isIdle && (isHeldBack || queueHasExpired)) || heldBack == PATIENCE - 1;
    }

    /** Call with the flush lock. */
    void step() throws IOException {
        long time = Math.min(dueBy, commits.expiries().horizon());
        if (lap > time || firstDue(lap) == null) {
            lap = time;
        }
        TreeState tree = firstDue(lap);
        dueBy = 0;
        try {
            if (tree != null
                    && Excisions.despiteDamage(store, List.of(FlushRange.all(tree.id())), () -> reap(tree.id()))
                    && firstDue(time) != null) {
                dueBy = Math.max(dueBy, time);
            }
        } catch (UnreadableNodeException e) {
            // No flush depends on it, and the next look has it tried again.
        }
    }

    /** Returns false if not even the smallest step has room. */
    private boolean reap(int tree) throws IOException {
        store.retired().reclaim();
        Root root = store.rootOf(tree);
        for (long bytes = store.settings().stepBytes();
                root != null && bytes >= store.data().blockSize();
                bytes /= 4) {
            try (NodeWriter writer = store.nodeWriter(true)) {
                Reap reap = new Reap(store.flushNodes(), writer, lap, bytes);
                Root left = reap.from(root);
                writer.finish();
                store.data().sync();
                store.rearrange(Edit.ofDetached(0, reap.detached()).and(Edit.ofRoot(tree, left)), writer);
                store.counters().add(Counter.REAP_STEPS, 1);
                return true;
            } catch (OutOfRoomException e) {
                // A smaller step may fit, and frees room for the next.
            }
        }
        return false;
    }

    private @Nullable TreeState firstDue(long time) {
        for (TreeState tree : commits.current().catalogue().expiring()) {
            if (Reap.isDue(requireNonNull(tree.root()).ref(), time)) {
                return tree;
            }
        }
        return null;
    }
}
