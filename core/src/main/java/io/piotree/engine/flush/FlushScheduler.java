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
import io.piotree.recovery.LogicalRedo;
import io.piotree.recovery.Operation;
import io.piotree.storage.OutOfRoomException;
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
 * Owns the flush lock, and decides who does the {@link FlushWork}: the background, a step at a time, unless a caller
 * needs it done now.
 */
public final class FlushScheduler {
    private final StoreParts store;
    private final Commits commits;
    private final Pacer pacer = new Pacer();
    private final FlushWork work;
    private final Alarm followersTimer;
    // Fair, so that a stalled writer waits for one background step at most.
    private final ReentrantLock flushLock = new ReentrantLock(true);

    /**
     * Those who hold the flush lock for long, or are about to. The threads that stores share must not wait for them.
     */
    private final AtomicInteger longHolders = new AtomicInteger();

    private final AtomicBoolean scheduled = new AtomicBoolean();

    /** The LSN of the open, or of the last checkpoint that emptied the buffers. */
    private volatile long emptiedAt;

    public FlushScheduler(StoreParts store) {
        this.store = store;
        this.commits = store.commits();
        this.emptiedAt = commits.current().lsn();
        this.work = new FlushWork(store, pacer, this::scheduleIfDue);
        this.followersTimer = new Alarm(store.settings().background(), Background::inASecond, this::lookForFreeSpace);
    }

    public FlushWork work() {
        return work;
    }

    public void lock() {
        flushLock.lock();
    }

    public void unlock() {
        try {
            work.weigh();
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

    /** The same, for work that takes long, and that calls {@link FlushWork#swapWhileDue} as it goes. */
    public <T> T forLong(IoCall<T> call) throws IOException {
        longHolders.incrementAndGet();
        lock();
        try {
            store.health().checkWritable();
            return call.run();
        } finally {
            unlock();
            longHolders.decrementAndGet();
            scheduleIfDue();
        }
    }

    /** Runs work that changes nothing if it finds no room; and then once more, after winning what space there is. */
    public <T> T winningSpace(IoCall<T> call) throws IOException {
        try {
            return call.run();
        } catch (OutOfRoomException e) {
            exclusively(this::winSpace);
            return call.run();
        }
    }

    /** Runs work on the files, under the flush lock. */
    public void orFail(Commits.Action<IOException> action) throws IOException {
        store.health().orFail(action);
    }

    /** If a record that has entered the OPQ has left a key too many operands, this flushes them. Hold no lock. */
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
                    exclusively(() -> orFail(() -> work.sweep().flushWithin(key, Flush.Aim.ROOM)));
                }
            }
        } catch (IOException | IllegalStateException e) {
            // The write has succeeded. The next hears of a store that has failed, is full or is closed.
        }
    }

    public void afterWrite(long bytes) {
        work.watchExpiries();
        if (store.settings().background() != null && isDue() && schedule()) {
            pacer.pace(bytes, work.fill());
        }
    }

    public void scheduleIfDue() {
        work.watchExpiries();
        if (isDue()) {
            schedule();
        }
    }

    /** A read has had to skip many deletes in this range, or apply many operands. A flush clears them away. */
    public void reportDeadRange(FlushRange range) {
        work.noteDeadRange(range);
        schedule();
    }

    /** For the reads of one tree. */
    public BufferCosts bufferCosts(int tree) {
        return (parent, key, cost) -> {
            if (work.pushdowns().charge(tree, parent, key, cost)) {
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
        work.noteFreeSpace();
        schedule();
    }

    /** Does one flush or checkpoint if one is due. */
    public boolean step() throws IOException {
        lock();
        try {
            boolean due = isDue();
            if (due) {
                orFail(work::doWhatIsDue);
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
                    work.sweep().flushOldest(lsn, aim);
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
            exclusively(() -> orFail(() -> next.set(work.pushdowns().stepFrom(start))));
        }
    }

    /** Frees all that is detached and can be read. Flushes go on meanwhile. */
    public void reclaimAll() throws IOException {
        while (work.reclaimer().isDue()) {
            exclusively(work::reclaim);
        }
    }

    /** Frees all that is detached, even where it is damaged. */
    public void reclaimDamaged() throws IOException {
        reclaimAll();
        work.reclaimer().freeDamaged(this);
    }

    /** Does all that can win space. Call with the flush lock. */
    public void winSpace() throws IOException {
        commits.settle();
        store.retired().dismissFollowers();
        // A large commit that wins space for its second try still needs its pieces.
        if (longHolders.get() == 0) {
            orFail(store.feed()::dropSpooled);
        }
        work.freeWhatIsDead();
        pushAllDown();
        work.flushAndTrim();
    }

    private boolean isDue() {
        return work.isDue() && longHolders.get() == 0 && store.health().isWritable();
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
}
