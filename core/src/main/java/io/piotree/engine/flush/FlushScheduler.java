package io.piotree.engine.flush;

import io.piotree.engine.commit.Commits;
import io.piotree.engine.commit.IoCall;
import io.piotree.engine.config.Alarm;
import io.piotree.engine.config.Background;
import io.piotree.engine.version.Catalogue;
import io.piotree.engine.version.Position;
import io.piotree.engine.version.Version;
import io.piotree.entry.Bounds;
import io.piotree.recovery.FlushRange;
import io.piotree.recovery.Journal;
import io.piotree.recovery.LogicalRedo;
import io.piotree.recovery.Operation;
import io.piotree.storage.OutOfRoomException;
import io.piotree.tree.node.UnreadableNodeException;
import io.piotree.tree.search.BufferCosts;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Decides when to flush and when to checkpoint. That runs in the background, a step at a time, unless a caller needs
 * it done now; then the caller does it.
 */
public final class FlushScheduler {
    /** How full the OPQ or the log is when flushes start. */
    private static final double FLUSH_FROM = 0.75;

    private final StoreParts store;
    private final Commits commits;
    private final Pacer pacer = new Pacer();
    private final RangeCuts cuts;
    private final Sweep sweep;
    private final ValueFlushes values;
    private final Reclaimer reclaimer;
    private final PageSwaps swaps;
    private final Pushdowns pushdowns;
    private final Upkeep upkeep;
    private final Reaper reaper;
    private final Alarm followersTimer;
    // Fair, so that a stalled writer waits for one background step at most.
    private final ReentrantLock flushLock = new ReentrantLock(true);
    private final AtomicBoolean spaceMayBeFree = new AtomicBoolean();

    /**
     * Those who hold the flush lock for long, or are about to. The threads that stores share must not wait for them.
     */
    private final AtomicInteger longHolders = new AtomicInteger();

    private final AtomicBoolean scheduled = new AtomicBoolean();
    private final AtomicReference<@Nullable FlushRange> deadRange = new AtomicReference<>();

    /** The LSN of the open, or of the last checkpoint that emptied the buffers. */
    private volatile long emptiedAt;

    public FlushScheduler(StoreParts store) {
        this.store = store;
        this.commits = store.commits();
        this.emptiedAt = commits.current().lsn();
        this.pushdowns = new Pushdowns(store);
        this.cuts = new RangeCuts(store, pushdowns);
        this.sweep = new Sweep(store, pacer, cuts, pushdowns);
        this.values = new ValueFlushes(store, sweep);
        this.reclaimer = new Reclaimer(store);
        this.swaps = new PageSwaps(store);

        this.upkeep = new Upkeep(store, sweep, this::scheduleIfDue);
        this.reaper = new Reaper(store, upkeep, this::scheduleIfDue);
        this.followersTimer = new Alarm(store.settings().background(), Background::inASecond, this::lookForFreeSpace);
    }

    public void lock() {
        flushLock.lock();
    }

    public void unlock() {
        try {
            upkeep.weigh();
        } finally {
            flushLock.unlock();
        }
        followersTimer.startIf(
                store.retired().awaitsFollowers() && store.health().isWritable());
    }

    /** Returns once those who hold the flush lock, or wait for it, have had it. */
    public void giveWay() {
        lock();
        unlock();
    }

    /** Runs the action under the flush lock, on a store that takes writes. */
    public void exclusively(Commits.Action<IOException> action) throws IOException {
        lock();
        try {
            store.health().checkWritable();
            action.run();
        } finally {
            unlock();
        }
    }

    /** The same, for work that takes long, and that calls {@link #swapWhileDue} as it goes. */
    public <T> T forLong(IoCall<T> work) throws IOException {
        longHolders.incrementAndGet();
        lock();
        try {
            store.health().checkWritable();
            return work.run();
        } finally {
            unlock();
            longHolders.decrementAndGet();
            scheduleIfDue();
        }
    }

    /** Runs work that changes nothing if it finds no room; and then once more, after winning what space there is. */
    public <T> T winningSpace(IoCall<T> work) throws IOException {
        try {
            return work.run();
        } catch (OutOfRoomException e) {
            exclusively(this::winSpace);
            return work.run();
        }
    }

    /** Runs work on the files, under the flush lock. */
    public void orFail(Commits.Action<IOException> work) throws IOException {
        store.health().orFail(work);
    }

    public boolean isStuck() {
        return sweep.isStuck();
    }

    /** Takes a record that has entered the OPQ. */
    public void noteWhatDies(LogicalRedo record, long lsn) {
        values.afterWrite(record.operations(), lsn);
        upkeep.afterWrite(record.operations());
    }

    /** Likewise, with no lock held. If it has left a key too many operands, its writer flushes them. */
    public void shortenChains(LogicalRedo record) {
        if (!commits.versions().pages().editor().takeLongChain()) {
            return;
        }
        try {
            for (Operation operation : record.operations()) {
                Catalogue catalogue = commits.current().catalogue();
                if (catalogue.has(operation.tree())
                        && catalogue.tree(operation.tree()).queue().hasLongChainAt(operation.key())) {
                    List<FlushRange> key =
                            List.of(Bounds.only(operation.key().clone()).in(operation.tree()));
                    exclusively(() -> orFail(() -> sweep.flushWithin(key, Flush.Aim.ROOM)));
                }
            }
        } catch (IOException | IllegalStateException e) {
            // The write has succeeded. The next hears of a store that has failed, is full or is closed.
        }
    }

    public void afterWrite(long bytes) {
        reaper.watch();
        if (store.settings().background() != null && isDue() && schedule()) {
            pacer.pace(bytes, Math.max(queueFill(), logFill()));
        }
    }

    public void scheduleIfDue() {
        reaper.watch();
        if (isDue()) {
            schedule();
        }
    }

    /** A read has had to skip many deletes in this range, or apply many operands. A flush clears them away. */
    public void reportDeadRange(FlushRange range) {
        deadRange.set(range);
        schedule();
    }

    /** For the reads of one tree. */
    public BufferCosts bufferCosts(int tree) {
        return (parent, key, cost) -> {
            if (pushdowns.charge(tree, parent, key, cost)) {
                scheduleIfDue();
            }
        };
    }

    /** A reader has ended. If it was an old one, it may have been the last to hold what has been freed since. */
    public void afterUnpin(Version version) {
        if (version.isPast()) {
            lookForFreeSpace();
        }
    }

    private void lookForFreeSpace() {
        spaceMayBeFree.set(true);
        schedule();
    }

    /** Does what the timer would, for a store that has no background. */
    public void lookForExpired() {
        reaper.look();
    }

    /** Does one flush or checkpoint if one is due. */
    public boolean step() throws IOException {
        lock();
        try {
            boolean due = isDue();
            if (due) {
                orFail(this::doWhatIsDue);
            }
            return due;
        } finally {
            unlock();
        }
    }

    /**
     * Moves every write so far into the trees, and releases its log. Emptying the buffers too can rewrite the whole
     * store, so that waits until half as much has been written. Other flushes and writes go on meanwhile.
     */
    public void checkpoint() throws IOException {
        boolean hasEarned = commits.current().lsn() - emptiedAt >= store.space().heldBytes() / 2;
        checkpoint(hasEarned ? Flush.Aim.LEAVES : Flush.Aim.ROOM);
    }

    /** A checkpoint that empties the buffers in any case. */
    public void checkpointIntoLeaves() throws IOException {
        checkpoint(Flush.Aim.LEAVES);
    }

    private void checkpoint(Flush.Aim aim) throws IOException {
        store.health().checkWritable();
        commits.settle();
        long lsn = commits.current().lsn();
        while (store.hasQueuedBefore(lsn)) {
            exclusively(() -> orFail(() -> {
                if (store.hasQueuedBefore(lsn)) {
                    sweep.flushOldest(lsn, aim);
                }
            }));
        }
        if (aim == Flush.Aim.LEAVES) {
            pushAllDown();
            emptiedAt = lsn;
        }
        exclusively(() -> orFail(() -> {
            store.checkpointAndRestart(false);
            store.trim();
        }));
        scheduleIfDue();
    }

    private void pushAllDown() throws IOException {
        AtomicReference<@Nullable Position> next = new AtomicReference<>(Position.START);
        for (Position from = next.get(); from != null; from = next.get()) {
            Position start = from;
            exclusively(() -> orFail(() -> next.set(pushdowns.stepFrom(start))));
        }
    }

    /** Frees all that is detached and can be read. Flushes go on meanwhile. */
    public void reclaimAll() throws IOException {
        while (reclaimer.isDue()) {
            exclusively(this::reclaim);
        }
    }

    /** Frees all that is detached, even where it is damaged. */
    public void reclaimDamaged() throws IOException {
        reclaimAll();
        reclaimer.freeDamaged(this);
    }

    // The rest are called with the flush lock.

    public void relieveQueue() throws IOException {
        commits.settle();
        if (swaps.isNeeded()) {
            orFail(swaps::step);
        } else if (commits.current().queuedRanges() > 0) {
            cutSome();
        } else if (values.isDue()) {
            orFail(values::step);
        } else if (commits.current().queueBytes() > 0) {
            orFail(sweep::flushNext);
        }
    }

    /** One step towards room in the log, whether its ring is full or its file cannot grow. */
    public void relieveLog() throws IOException {
        if (store.journal().isFresh()) {
            throw store.health().outOfRoom();
        }
        commits.settle();
        orFail(this::releaseLog);
    }

    /** Deletes a range, or drops its tree, without waiting for the background. */
    public void cutNow(FlushRange range, boolean drop) throws IOException {
        orFail(() -> cuts.cutNow(range, drop));
        sweep.unstick();
        scheduleIfDue();
    }

    /** As {@link RangeCuts#move}. */
    public void move(int tree, String name) throws IOException {
        orFail(() -> cuts.move(tree, name));
        sweep.unstick();
    }

    void afterMending() {
        cuts.afterMending();
        reclaimer.afterMending();
        sweep.unstick();
        scheduleIfDue();
    }

    private void cutSome() throws IOException {
        if (commits.current().queuedRanges() > 0) {
            orFail(cuts::step);
            sweep.unstick();
        }
    }

    /** Frees some of what is detached, if anything is. */
    private void reclaim() throws IOException {
        if (reclaimer.isDue()) {
            orFail(reclaimer::step);
            sweep.unstick();
        }
    }

    /** Does all that can win space: detached subtrees are freed, deletes reach the leaves, and the logs shrink. */
    public void winSpace() throws IOException {
        commits.settle();
        store.retired().dismissFollowers();
        // A large commit that wins space for its second try still needs its pieces.
        if (longHolders.get() == 0) {
            orFail(store.feed()::dropSpooled);
        }
        for (reaper.look(); reaper.isDue(); ) {
            orFail(reaper::step);
        }
        for (int left = commits.current().queuedRanges(); left > 0 || reclaimer.isDue(); left--) {
            reclaim();
            cutSome();
        }
        pushAllDown();
        orFail(() -> {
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

    private boolean isDue() {
        boolean winsSpace =
                commits.current().queuedRanges() > 0 || reclaimer.isDue() || spaceMayBeFree.get() || swaps.isDue();
        return (isFlushDue()
                        || winsSpace
                        || pushdowns.isDue()
                        || upkeep.isDue()
                        || reaper.isDue()
                        || store.feed().isDue())
                && longHolders.get() == 0
                && store.health().isWritable();
    }

    private boolean isFlushDue() {
        boolean pressed =
                queueFill() >= FLUSH_FROM || logFill() >= FLUSH_FROM || values.isDue() || deadRange.get() != null;
        return pressed && !sweep.isStuck();
    }

    private void doWhatIsDue() throws IOException {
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
        if (reaper.takesTurn(Math.max(queueFill(), logFill()) > Pacer.SLOW_FROM)) {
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

    /** Call with the flush lock. */
    public void swapWhileDue() throws IOException {
        try {
            while (swaps.isDue()) {
                orFail(swaps::step);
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

    /** Returns whether a step is on its way. If none is, the next write asks again, and a stalled one flushes. */
    private boolean schedule() {
        Background background = store.settings().background();
        if (background != null && !scheduled.get() && scheduled.compareAndSet(false, true)) {
            try {
                background.flushes().execute(this::stepInBackground);
            } catch (RejectedExecutionException | OutOfMemoryError noThread) {
                scheduled.set(false);
                return false;
            }
        }
        return background != null;
    }

    // Between steps, other stores get their turn on the threads.
    private void stepInBackground() {
        try {
            step();
        } catch (IOException | RuntimeException | Error e) {
            // The store has failed, which is logged, or could not read or find room. The next writer will see to it.
            return;
        } finally {
            scheduled.set(false);
        }
        scheduleIfDue();
    }

    private double queueFill() {
        return (double) commits.current().queueBytes() / store.memory().queueLimit();
    }

    private double logFill() {
        Journal journal = store.journal();
        return (double) (journal.head() - journal.start()) / journal.capacity();
    }
}
