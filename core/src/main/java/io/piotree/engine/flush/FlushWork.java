package io.piotree.engine.flush;

import io.piotree.engine.commit.Commits;
import io.piotree.engine.version.Version;
import io.piotree.recovery.FlushRange;
import io.piotree.recovery.Journal;
import io.piotree.recovery.LogicalRedo;
import io.piotree.storage.OutOfRoomException;
import io.piotree.tree.node.UnreadableNodeException;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * What is due under the flush lock, and in what order: flushes, checkpoints, cuts, and all that wins space. What only
 * asks or notes may be called by any thread; the rest needs the lock.
 */
public final class FlushWork {
    /** How full the OPQ or the log is when flushes start. */
    private static final double FLUSH_FROM = 0.75;

    private final StoreParts store;
    private final Commits commits;
    private final Runnable whenDue;
    private final RangeCuts cuts;
    private final Sweep sweep;
    private final ValueFlushes values;
    private final Reclaimer reclaimer;
    private final PageSwaps swaps;
    private final Pushdowns pushdowns;
    private final Upkeep upkeep;
    private final Reaper reaper;
    private final AtomicBoolean spaceMayBeFree = new AtomicBoolean();
    private final AtomicReference<@Nullable FlushRange> deadRange = new AtomicReference<>();

    /** {@code whenDue} is run whenever more may have become due. */
    FlushWork(StoreParts store, Pacer pacer, Runnable whenDue) {
        this.store = store;
        this.commits = store.commits();
        this.whenDue = whenDue;
        this.pushdowns = new Pushdowns(store);
        this.cuts = new RangeCuts(store, pushdowns);
        this.sweep = new Sweep(store, pacer, cuts, pushdowns);
        this.values = new ValueFlushes(store, sweep);
        this.reclaimer = new Reclaimer(store);
        this.swaps = new PageSwaps(store);
        this.upkeep = new Upkeep(store, sweep, whenDue);
        this.reaper = new Reaper(store, upkeep, whenDue);
    }

    Sweep sweep() {
        return sweep;
    }

    Pushdowns pushdowns() {
        return pushdowns;
    }

    Reclaimer reclaimer() {
        return reclaimer;
    }

    public boolean isStuck() {
        return sweep.isStuck();
    }

    /** Takes a record that has entered the OPQ. */
    public void noteWhatDies(LogicalRedo record, long lsn) {
        values.afterWrite(record.operations(), lsn);
        upkeep.afterWrite(record.operations());
    }

    void noteDeadRange(FlushRange range) {
        deadRange.set(range);
    }

    void noteFreeSpace() {
        spaceMayBeFree.set(true);
    }

    void watchExpiries() {
        reaper.watch();
    }

    /** Does what the timer would, for a store that has no background. */
    public void lookForExpired() {
        reaper.look();
    }

    void weigh() {
        upkeep.weigh();
    }

    public void relieveQueue() throws IOException {
        commits.settle();
        if (swaps.isNeeded()) {
            store.health().orFail(swaps::step);
        } else if (commits.current().queuedRanges() > 0) {
            cutSome();
        } else if (values.isDue()) {
            store.health().orFail(values::step);
        } else if (commits.current().queueBytes() > 0) {
            store.health().orFail(sweep::flushNext);
        }
    }

    /** One step towards room in the log, whether its ring is full or its file cannot grow. */
    public void relieveLog() throws IOException {
        if (store.journal().isFresh()) {
            throw store.health().outOfRoom();
        }
        commits.settle();
        store.health().orFail(this::releaseLog);
    }

    /** Deletes a range, or drops its tree, without waiting for the background. */
    public void cutNow(FlushRange range, boolean drop) throws IOException {
        store.health().orFail(() -> cuts.cutNow(range, drop));
        sweep.unstick();
        whenDue.run();
    }

    /** As {@link RangeCuts#move}. */
    public void move(int tree, String name) throws IOException {
        store.health().orFail(() -> cuts.move(tree, name));
        sweep.unstick();
    }

    void afterMending() {
        cuts.afterMending();
        reclaimer.afterMending();
        sweep.unstick();
        whenDue.run();
    }

    private void cutSome() throws IOException {
        if (commits.current().queuedRanges() > 0) {
            store.health().orFail(cuts::step);
            sweep.unstick();
        }
    }

    /** Frees some of what is detached, if anything is. */
    void reclaim() throws IOException {
        if (reclaimer.isDue()) {
            store.health().orFail(reclaimer::step);
            sweep.unstick();
        }
    }

    /** Frees all that has expired, lies in a deleted range or is detached. */
    void freeWhatIsDead() throws IOException {
        for (reaper.look(); reaper.isDue(); ) {
            store.health().orFail(reaper::step);
        }
        for (int left = commits.current().queuedRanges(); left > 0 || reclaimer.isDue(); left--) {
            reclaim();
            cutSome();
        }
    }

    /** Empties the OPQ into the leaves, and shrinks the logs and the data file. */
    void flushAndTrim() throws IOException {
        store.health().orFail(() -> {
            flushAll(Flush.Aim.LEAVES);
            // Either log may refer to what lay at the end of the file.
            if (!store.journal().isEmpty()) {
                store.checkpointAndRestart(false);
            }
            store.trim();
        });
    }

    /** Empties the OPQ. */
    public void flushAll() throws IOException {
        flushAll(Flush.Aim.ROOM);
    }

    private void flushAll(Flush.Aim aim) throws IOException {
        long lsn = commits.current().lsn();
        while (store.hasQueuedBefore(lsn)) {
            sweep.flushOldest(lsn, aim);
        }
    }

    /** Moves all that is queued in a range, which writers are kept off, into the leaves. All cuts come first. */
    public void flushAll(FlushRange range) throws IOException {
        while (sweep.flushWithin(List.of(range), Flush.Aim.LEAVES) != null) {
            swapWhileDue();
        }
    }

    boolean isDue() {
        boolean winsSpace =
                commits.current().queuedRanges() > 0 || reclaimer.isDue() || spaceMayBeFree.get() || swaps.isDue();
        return isFlushDue()
                || winsSpace
                || pushdowns.isDue()
                || upkeep.isDue()
                || reaper.isDue()
                || store.feed().isDue();
    }

    private boolean isFlushDue() {
        boolean pressed =
                queueFill() >= FLUSH_FROM || logFill() >= FLUSH_FROM || values.isDue() || deadRange.get() != null;
        return pressed && !sweep.isStuck();
    }

    void doWhatIsDue() throws IOException {
        if (spaceMayBeFree.getAndSet(false)) {
            store.retired().reclaim();
            commits.reclaimPages();
        }
        swapWhileDue();
        // A step beside each flush, or a store that is always behind would never get its space back.
        UnreadableNodeException unfreed = null;
        try {
            reclaim();
        } catch (UnreadableNodeException e) {
            // No flush depends on it. It is thrown at the end, so that the background does not try again at once.
            unfreed = e;
        }
        cutSome();
        store.feed().dropSpooled();
        if (store.feed().isDue()) {
            store.feed().step();
        }
        if (reaper.takesTurn(fill() > Pacer.SLOW_FROM)) {
            reaper.step();
            sweep.unstick();
        }
        if (values.isDue() && !sweep.isStuck()) {
            values.step();
        }
        if (isFlushDue()) {
            flushWhatIsDue();
        } else if (pushdowns.isDue()) {
            pushdowns.step();
        } else if (upkeep.isDue() && !reclaimer.isDue() && commits.current().queuedRanges() == 0) {
            upkeep.step();
        }
        if (unfreed != null) {
            throw unfreed;
        }
    }

    public void swapWhileDue() throws IOException {
        try {
            while (swaps.isDue()) {
                store.health().orFail(swaps::step);
            }
        } catch (OutOfRoomException e) {
            // What follows may win some. Puts are refused before the pages take much more memory.
        }
    }

    private void flushWhatIsDue() throws IOException {
        FlushRange dead = deadRange.getAndSet(null);
        if (logFill() >= FLUSH_FROM) {
            commits.settle();
            releaseLog();
        } else if (queueFill() >= FLUSH_FROM) {
            sweep.flushNext();
        } else if (dead != null) {
            sweep.flushWithin(List.of(dead), Flush.Aim.LEAVES);
        }
    }

    private void releaseLog() throws IOException {
        Version version = commits.current();
        long worthReleasing = store.journal().start() + store.journal().capacity() / 8;
        if (version.queueBytes() == 0) {
            store.checkpointAndRestart(false);
        } else if (version.oldestLsn() >= worthReleasing) {
            store.feed().catchUp(version.oldestLsn());
            store.checkpoint();
        } else {
            sweep.flushOldest(worthReleasing, Flush.Aim.ROOM);
        }
    }

    /** That of the OPQ or of the log, whichever is fuller, from 0 to 1. */
    double fill() {
        return Math.max(queueFill(), logFill());
    }

    private double queueFill() {
        return (double) commits.current().queueBytes() / store.memory().queueLimit();
    }

    private double logFill() {
        Journal journal = store.journal();
        return (double) (journal.head() - journal.start()) / journal.capacity();
    }
}
