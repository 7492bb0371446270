package io.piotree.engine;

import io.piotree.opq.QueueEditor;
import io.piotree.recovery.FlushRange;
import io.piotree.recovery.FlushStart;
import io.piotree.recovery.Journal;
import io.piotree.recovery.Operation;
import io.piotree.recovery.Operation.Kind;
import io.piotree.storage.DataFile;
import io.piotree.storage.OutsideValue;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.locks.ReentrantLock;

/**
 * The one way into a new version. A write is logged and then enters the OPQ, both in LSN order, and a batch is one
 * record and one version. Where writes are synced, one enters only once it is durable, so no reader sees a write that
 * power loss could take back.
 */
final class Commits {
    /** Returned in place of an LSN. */
    static final long QUEUE_FULL = -2;

    static final long LOG_FULL = Journal.NO_ROOM;
    static final long CONFLICT = -3;

    interface IoAction {
        void run() throws IOException;
    }

    record Watch(Version pinned, long mark) {}

    private record Logged(Write write, long lsn) {
        long end() {
            return Journal.endOf(lsn, write.record());
        }
    }

    private final Settings settings;
    private final Journal journal;
    private final DataFile data;
    private final Share memory;
    private final Health health;

    private final ReentrantLock writeLock = new ReentrantLock();
    // All written under writeLock.
    private final QueueEditor editor;
    private final QueuedValues values = new QueuedValues();
    private final RecentWrites recent;
    private final Deque<Logged> awaitingSync = new ArrayDeque<>();
    private long awaitingBytes;
    private volatile Version current;

    Commits(Settings settings, Journal journal, DataFile data, Share memory, Health health, Catalogue catalogue) {
        this.settings = settings;
        this.journal = journal;
        this.data = data;
        this.memory = memory;
        this.recent = new RecentWrites(memory::recentWritesLimit);
        this.health = health;
        this.editor = new QueueEditor(settings.speriod(), settings.queuePageBytes());
        this.current = Version.opened(catalogue, journal.start());
        memory.caches().setQueueBytes(0);
        memory.caches().records().serve(current.epoch());
    }

    Version current() {
        return current;
    }

    /** The current version, whose extents stay as they are until its epoch is unpinned. */
    Version pin() {
        while (true) {
            health.checkOpen();
            Version version = current;
            if (version.epoch().tryPin()) {
                return version;
            }
        }
    }

    /** Pins the current version, and keeps track of all writes after it until {@link #unwatch}. */
    Watch watch() {
        writeLock.lock();
        try {
            return new Watch(pin(), recent.watch());
        } finally {
            writeLock.unlock();
        }
    }

    void unwatch(long mark) {
        writeLock.lock();
        try {
            recent.unwatch(mark);
        } finally {
            writeLock.unlock();
        }
    }

    /**
     * From now on checks each write against these reads as it comes, so that no number of others can overwhelm them.
     */
    void guard(ReadSet reads) throws IOException {
        locked(() -> recent.guard(reads));
    }

    void unguard(ReadSet reads) throws IOException {
        locked(() -> recent.unguard(reads));
    }

    /**
     * Logs the write, if there is room and no conflict, and returns the LSN to pass to {@link #await}.
     *
     * @param overdraw whether it may pass the OPQ's limit
     */
    long offer(Write write, boolean overdraw) throws IOException {
        writeLock.lock();
        try {
            health.checkWritable();
            for (Operation operation : write.operations()) {
                current.catalogue().checkNotDropped(operation.tree());
            }
            ReadSet reads = write.reads();
            if (reads != null && isStale(reads)) {
                return CONFLICT;
            }
            long queued = current.queueBytes() + awaitingBytes;
            if (!overdraw && queued > 0 && queued + write.bytes() > memory.queueLimit()) {
                return QUEUE_FULL;
            }
            return log(write);
        } finally {
            writeLock.unlock();
        }
    }

    private boolean isStale(ReadSet reads) {
        for (Logged logged : awaitingSync) {
            for (Operation operation : logged.write().operations()) {
                if (reads.holds(operation.tree(), operation.key())) {
                    return true;
                }
            }
        }
        return recent.mayHaveChanged(reads);
    }

    private long log(Write write) throws IOException {
        try {
            long lsn = journal.append(write.record(), write.onlyDeletes());
            if (lsn == LOG_FULL) {
                return LOG_FULL;
            }
            // From here the log may refer to the values, whatever happens next.
            write.keepValues();
            Logged logged = new Logged(write, lsn);
            if (settings.commit() == Settings.Commit.SYNCED) {
                awaitingSync.addLast(logged);
                awaitingBytes += write.bytes();
            } else {
                if (settings.commit() == Settings.Commit.WRITTEN) {
                    journal.write();
                }
                enter(write.operations(), lsn, logged.end());
            }
            return logged.end();
        } catch (IOException | RuntimeException | Error e) {
            health.fail(e);
            throw e;
        }
    }

    /** Returns once the write that ends at this LSN is visible, and as durable as the store promises. */
    void await(long end) throws IOException {
        if (settings.commit() == Settings.Commit.SYNCED && current.lsn() < end) {
            syncAndEnter(end);
        }
    }

    /** Makes every write so far visible. */
    void settle() throws IOException {
        await(journal.head());
    }

    /** Makes every write so far durable. */
    void sync() throws IOException {
        syncAndEnter(journal.head());
    }

    private void syncAndEnter(long end) throws IOException {
        try {
            journal.sync(end);
            locked(() -> {
                while (!awaitingSync.isEmpty() && awaitingSync.getFirst().end() <= journal.synced()) {
                    Logged logged = awaitingSync.getFirst();
                    enter(logged.write().operations(), logged.lsn(), logged.end());
                    awaitingSync.removeFirst();
                    awaitingBytes -= logged.write().bytes();
                }
            });
        } catch (IOException | RuntimeException | Error e) {
            health.fail(e);
            throw e;
        }
    }

    /** Enters a record that recovery has read. */
    void redo(List<Operation> operations, long lsn, long end) throws IOException {
        locked(() -> enter(operations, lsn, end));
    }

    private void enter(List<Operation> operations, long lsn, long end) throws IOException {
        for (Operation operation : operations) {
            if (operation.kind() == Kind.PUT_OUTSIDE) {
                values.add(operation, lsn, OutsideValue.decode(operation.value(), data));
            }
        }
        recent.add(operations);
        publish(current.after(operations, lsn, end, editor));
    }

    /** Shows a flush, whose end is durable, to readers. Returns the epoch that it ends. */
    Epoch publishFlush(FlushStart flush, Edit edit) {
        writeLock.lock();
        try {
            Epoch ended = current.epoch();
            values.remove(flush);
            publish(current.after(flush, edit, editor));
            return ended;
        } finally {
            writeLock.unlock();
        }
    }

    /** Changes what a range holds by new roots, past the log. The action must publish them; writers are held off. */
    void replacing(FlushRange range, IoAction action) throws IOException {
        locked(() -> {
            settle();
            recent.add(range);
            action.run();
        });
    }

    void publishTree(String name) throws IOException {
        locked(() -> publish(current.withNewTree(name)));
    }

    private void publish(Version version) {
        boolean resized = version.queueBytes() != current.queueBytes() || version.epoch() != current.epoch();
        current = version;
        if (resized) {
            memory.caches().setQueueBytes(version.queueBytes());
        }
    }

    List<QueuedValues.Queued> queuedValues() {
        writeLock.lock();
        try {
            return values.all();
        } finally {
            writeLock.unlock();
        }
    }

    long queuedValueBytes() {
        return values.bytes();
    }

    /** Whether every logged write is in the leaves. It stays so only under the write lock. */
    boolean isIdle() {
        return current.queueBytes() == 0 && awaitingSync.isEmpty();
    }

    /** Runs the action with writers held off. */
    void locked(IoAction action) throws IOException {
        writeLock.lock();
        try {
            action.run();
        } finally {
            writeLock.unlock();
        }
    }
}
