package io.piotree.engine.commit;

import io.piotree.engine.config.Alarm;
import io.piotree.engine.config.Background;
import io.piotree.engine.config.Settings;
import io.piotree.engine.memory.Share;
import io.piotree.engine.version.Catalogue;
import io.piotree.engine.version.Edit;
import io.piotree.engine.version.Epoch;
import io.piotree.engine.version.Position;
import io.piotree.engine.version.QueueMemory;
import io.piotree.engine.version.Version;
import io.piotree.entry.Entry;
import io.piotree.entry.Time;
import io.piotree.opq.QueueEditor;
import io.piotree.recovery.FlushRange;
import io.piotree.recovery.FlushStart;
import io.piotree.recovery.Journal;
import io.piotree.recovery.LogicalRedo;
import io.piotree.recovery.Operation;
import io.piotree.storage.DataFile;
import io.piotree.storage.OutsideValue;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The one way into a new version. A write is logged and then enters the OPQ, both in LSN order, and a batch is one
 * append and one version. Where writes are synced, one enters only once it is durable, so no reader sees a write that
 * power loss could take back.
 */
public final class Commits {
    /** The most range deletes that are queued: each new one copies the list. */
    private static final int MAX_RANGES = 4096;

    /** How many times the OPQ's size its outside values may reach, or the dead ones, before their writers stall. */
    private static final int MAX_VALUES = 4;

    public enum Outcome {
        LOGGED,
        CONFLICT,
        /** What it read {@linkplain Verdict#UNKNOWN may} have changed. */
        UNSURE,
        /** It must wait for whoever holds the flush lock. */
        FENCED,
        QUEUE_FULL,
        LOG_FULL;

        public boolean lacksRoom() {
            return this == QUEUE_FULL || this == LOG_FULL;
        }
    }

    public interface Action<E extends Exception> {
        void run() throws E;
    }

    public record Watch(Version pinned, long mark) {}

    private final Settings settings;
    private final DataFile data;
    private final Share memory;
    private final Health health;

    private final DeadValues dead = new DeadValues();
    private final Time time;
    private final ReentrantLock writeLock = new ReentrantLock();
    // All written under writeLock.
    private final QueueMemory pages;
    private final QueueEditor editor;
    private final Versions versions;
    private volatile Journal journal;
    private volatile QueuedValues values = new QueuedValues();
    private final RecentWrites recent;
    private final Deque<Write> awaitingSync = new ArrayDeque<>();
    private long awaitingBytes;
    private @Nullable KeyRanges fence;
    private final Expiries expiries;
    private final Alarm drain;

    /** From here on the log has every write, and each value that those refer to is still there. */
    private long keptFrom;

    public Commits(
            Settings settings, Journal journal, DataFile data, Share memory, Health health, Catalogue catalogue) {
        this.settings = settings;
        this.journal = journal;
        this.data = data;
        this.memory = memory;
        this.recent = new RecentWrites(memory);
        this.health = health;
        this.versions = new Versions(settings, memory, Version.opened(catalogue, journal.start()));
        this.pages = versions.pages();
        this.editor = pages.editor();
        this.time = new Time(settings.clock(), catalogue.time());
        this.expiries = new Expiries(this, writeLock, health);
        this.drain = new Alarm(settings.background(), Background::inAMoment, this::drainLog);
        memory.caches().records().serve(current().epoch());
    }

    public Version current() {
        return versions.current();
    }

    public Versions versions() {
        return versions;
    }

    public Journal journal() {
        return journal;
    }

    public Time time() {
        return time;
    }

    public Expiries expiries() {
        return expiries;
    }

    /** The oldest LSN from which a change feed could start. */
    public long keptFrom() {
        return withLock(() -> keptFrom);
    }

    /** The log before this LSN has been released. */
    public void released(long lsn) {
        locked(() -> keptFrom = Math.max(keptFrom, lsn));
    }

    /** As {@link Versions#pin}, on a store that is open. */
    public Version pin() throws IOException {
        health.checkOpen();
        health.checkCurrent();
        return versions.pin();
    }

    /** Pins the current version, and keeps track of all writes after it until {@link #unwatch}. */
    public Watch watch() throws IOException {
        writeLock.lock();
        try {
            return new Watch(pin(), recent.watch());
        } finally {
            writeLock.unlock();
        }
    }

    public void unwatch(long mark) {
        locked(() -> recent.unwatch(mark));
    }

    public Verdict check(ReadSet reads) {
        return withLock(() -> verdictOn(reads));
    }

    /** Has only the writes from now on count against these reads. The caller answers for the earlier ones. */
    public void guard(ReadSet reads) {
        locked(() -> recent.guard(reads));
    }

    public void unguard(ReadSet reads) {
        locked(() -> recent.unguard(reads));
    }

    /** Keeps writes off these keys, or with null off none. Only for as long as the caller holds the flush lock. */
    public void fence(@Nullable KeyRanges keys) {
        locked(() -> fence = keys);
    }

    /**
     * Logs the write, if there is room and no conflict. {@link #await} comes next.
     *
     * @param overdraw whether it may pass the OPQ's limit
     */
    public Outcome offer(Write write, boolean overdraw) throws IOException {
        writeLock.lock();
        try {
            health.checkWritable();
            if (write.values != null) {
                health.checkGeneration(write.values.generation());
            }
            for (Operation operation : write.record.operations()) {
                current().catalogue().checkNotDropped(operation.tree());
            }
            for (FlushRange range : write.record.ranges()) {
                current().catalogue().checkNotDropped(range.tree());
            }
            if (fence != null && fence.isTouchedBy(write.record)) {
                return Outcome.FENCED;
            }
            Verdict verdict = write.reads == null ? Verdict.UNCHANGED : verdictOn(write.reads);
            if (verdict != Verdict.UNCHANGED) {
                return verdict == Verdict.CHANGED ? Outcome.CONFLICT : Outcome.UNSURE;
            }
            return overdraw || fits(write) ? log(write) : Outcome.QUEUE_FULL;
        } finally {
            writeLock.unlock();
        }
    }

    private boolean fits(Write write) {
        long queued = current().queueBytes() + awaitingBytes;
        if (pages.keptBytes() > 2 * memory.keptPagesLimit()) {
            return false;
        } else if (queued == 0) {
            return true;
        }
        return queued + write.bytes <= memory.queueLimit()
                && (write.record.ranges().isEmpty() || current().queuedRanges() < MAX_RANGES)
                && (write.values == null
                        || Math.max(values.bytes(), dead.bytes()) <= MAX_VALUES * settings.queueBytes());
    }

    private Verdict verdictOn(ReadSet reads) {
        for (Write logged : awaitingSync) {
            if (reads.keys().isTouchedBy(logged.record)) {
                return Verdict.CHANGED;
            }
        }
        return recent.check(reads);
    }

    private Outcome log(Write write) throws IOException {
        if (write.isTagged) {
            write.become(expiries.timed(write.untimed, current().catalogue()));
        }
        try {
            long lsn = journal.append(write.body, write.onlyDeletes);
            if (lsn == Journal.NO_ROOM) {
                return Outcome.LOG_FULL;
            }
            write.liesAt(lsn, journal);
            if (write.isTagged) {
                expiries.logged(write.record, write.end);
            }
            write.keepValues();
            if (settings.commit() == Settings.Commit.SYNCED) {
                awaitingSync.addLast(write);
                awaitingBytes += write.bytes;
            } else {
                if (settings.commit() == Settings.Commit.WRITTEN) {
                    journal.write();
                }
                drain.startIf(settings.commit() == Settings.Commit.LOGGED);
                enter(write);
            }
            return Outcome.LOGGED;
        } catch (IOException | RuntimeException | Error e) {
            // The log may refer to the values, and only recovery can tell.
            write.keepValues();
            health.fail(e);
            throw e;
        }
    }

    /** So that followers see writes that would otherwise wait in the log's buffer for more. Stores share its thread. */
    private void drainLog() {
        if (!writeLock.tryLock()) {
            drain.startIf(true);
            return;
        }
        try {
            if (health.isWritable()) {
                journal.write();
            }
        } catch (IOException e) {
            health.fail(e);
        } finally {
            writeLock.unlock();
        }
    }

    /** Returns once a write that has been logged is visible, and as durable as the store promises. */
    public void await(Write write) throws IOException {
        if (!write.entered) {
            syncAndEnter(write.end);
        }
        if (!write.entered) {
            throw health.overtaken();
        }
    }

    /** Makes every write so far visible. */
    public void settle() throws IOException {
        if (settings.commit() == Settings.Commit.SYNCED && current().lsn() < journal.head()) {
            sync();
        }
    }

    /** Makes every write so far durable. */
    public void sync() throws IOException {
        syncAndEnter(Long.MAX_VALUE);
    }

    private void syncAndEnter(long end) throws IOException {
        // In this order, so that a failure of an old journal is never blamed on its successor.
        int generation = health.generation();
        Journal used = journal;
        try {
            used.sync(Math.min(end, used.head()));
            locked(() -> {
                while (!awaitingSync.isEmpty() && awaitingSync.getFirst().end <= journal.synced()) {
                    enter(awaitingSync.getFirst());
                    awaitingBytes -= awaitingSync.removeFirst().bytes;
                }
            });
        } catch (IOException | RuntimeException | Error e) {
            health.fail(e, generation);
            throw e;
        }
    }

    /** Enters a record that recovery has read. */
    public void redo(LogicalRedo record, long lsn, long end) throws IOException {
        time.recorded(record.time());
        locked(() -> {
            expiries.redo(record, end);
            enter(record, lsn, lsn, end);
        });
    }

    /** Recovery has read the last. */
    public void afterRedo() {
        locked(expiries::afterRedo);
        released(current().lsn());
    }

    private void enter(Write write) throws IOException {
        enter(write.record, write.lsn, write.operationsLsn, write.end);
        write.entered = true;
    }

    private void enter(LogicalRedo record, long lsn, long operationsLsn, long end) throws IOException {
        values.add(record, operationsLsn, data, dead);
        recent.add(record);
        versions.publish(current().after(record, lsn, operationsLsn, end, editor));
    }

    /** Gives up the writes that await a sync. Recovery will find them or not. Call with the write lock. */
    public void abandonUnsynced() {
        awaitingSync.clear();
        awaitingBytes = 0;
    }

    /**
     * Redoes a journal's log out of readers' sight, and then shows the result in place of all that went before. Call
     * with the write lock.
     */
    public void recover(Journal successor, Catalogue catalogue) throws IOException {
        QueuedValues queued = new QueuedValues();
        Version[] version = {current().reopened(catalogue, successor.start())};
        catalogue.takeMergersOf(current().catalogue());
        expiries.forgetTimes();
        editor.begin(current().lsn());
        pages.abandonChange();
        try {
            successor.redo((lsn, end, record, source) -> {
                catalogue.checkTreesOf(record, source);
                queued.add(record, lsn, data, new DeadValues());
                version[0] = version[0].after(record, lsn, lsn, end, editor);
                expiries.redo(record, end);
            });
        } catch (IOException | RuntimeException | Error e) {
            pages.abandonChange();
            throw e;
        }
        pages.retireAllEarlier();
        memory.caches().records().clear();
        recent.addUnknown();
        journal = successor;
        values = queued;
        keptFrom = version[0].lsn();
        versions.publish(version[0]);
        memory.caches().records().serve(current().epoch());
    }

    /** For a follower, whose versions come from nowhere else. */
    public NextVersion mirror() {
        return new NextVersion(versions, values, data, time);
    }

    /** Reads the OPQ for a flush of it, after which no operand that it has seen is folded with a later one. */
    public <T> T readToFlush(Versions.QueueRead<T> read) throws IOException {
        Version version;
        writeLock.lock();
        try {
            if (expiries.mayBeOperands()) {
                settle();
                // A follower can do without it, if there is no room, by reading the log again.
                journal.append(LogicalRedo.FLUSH_MARK.encode(), true);
            }
            version = current();
            editor.beginFlush(version.lsn());
            version.pinQueue();
        } finally {
            writeLock.unlock();
        }
        try {
            return read.from(version);
        } finally {
            version.unpinQueue();
        }
    }

    /** The queued values that a flush covers. No later write adds to them. */
    public List<QueuedValues.Queued> valuesTakenBy(List<FlushStart> flush) {
        return withLock(() -> values.takenBy(flush));
    }

    /**
     * Shows a flush, whose end is durable, to readers. Returns the epoch that it ends.
     *
     * @param inLeaves the queued values that the leaves now refer to
     */
    public Epoch publishFlush(List<FlushStart> flush, Edit edit, Set<OutsideValue> inLeaves) throws IOException {
        writeLock.lock();
        try {
            Epoch ended = current().epoch();
            List<QueuedValues.Queued> taken = values.takenBy(flush);
            values.remove(taken);
            keptFrom = taken.isEmpty() ? keptFrom : current().lsn();
            expiries.forget(edit.dropped());
            flush.forEach(start -> start.ranges().forEach(range -> dead.remove(range, start.lsn())));
            versions.publish(current().after(flush, edit, editor));
            for (QueuedValues.Queued queued : taken) {
                // A write that came during the flush found nothing in the leaves to note.
                if (inLeaves.contains(queued.value()) && isQueued(queued.key())) {
                    dead.add(queued.key(), queued.value(), queued.lsn());
                }
            }
            return ended;
        } finally {
            writeLock.unlock();
        }
    }

    private boolean isQueued(Position key) throws IOException {
        return current().tree(key.tree()).queue().find(key.key(), current().lsn(), new Entry());
    }

    /**
     * Changes what some ranges hold by new roots, past the log. The action must publish them; writers are held off.
     *
     * @param within what that means for a read in one of them
     */
    public void replacing(List<FlushRange> ranges, Verdict within, Action<IOException> action) throws IOException {
        locked(() -> {
            // A write that has failed may be in the log, though not in the version.
            health.checkNotFailed();
            settle();
            ranges.forEach(range -> recent.add(range, within));
            action.run();
        });
    }

    /** Frees the OPQ's pages that no reader has any longer. */
    public void reclaimPages() {
        locked(versions::reclaim);
    }

    /** Gives back the OPQ's memory. */
    public void close() {
        locked(versions::close);
    }

    public List<QueuedValues.Queued> queuedValues() {
        return withLock(() -> values.all());
    }

    public List<Position> queuedValueKeys() {
        return withLock(() -> values.keys());
    }

    public DeadValues deadValues() {
        return dead;
    }

    public long queuedValueBytes() {
        return values.bytes();
    }

    /** Whether every logged write is in the leaves. It stays so only under the write lock. */
    public boolean isIdle() {
        return current().queueBytes() == 0 && awaitingSync.isEmpty();
    }

    /** Runs the action with writers held off. */
    public <E extends Exception> void locked(Action<E> action) throws E {
        writeLock.lock();
        try {
            action.run();
        } finally {
            writeLock.unlock();
        }
    }

    /** The same, for work on the files. No writer gets in between its failure and the store's. */
    public void lockedOrFail(Action<IOException> work) throws IOException {
        locked(() -> health.orFail(work));
    }

    public <T> T withLock(Supplier<T> work) {
        writeLock.lock();
        try {
            return work.get();
        } finally {
            writeLock.unlock();
        }
    }
}
