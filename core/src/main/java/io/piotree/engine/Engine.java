package io.piotree.engine;

import io.piotree.cipher.Encryption;
import io.piotree.engine.admin.Backup;
import io.piotree.engine.admin.Compaction;
import io.piotree.engine.admin.KeyFile;
import io.piotree.engine.admin.StoreDirectory;
import io.piotree.engine.admin.Verification;
import io.piotree.engine.backup.Listing;
import io.piotree.engine.backup.NewGeneration;
import io.piotree.engine.backup.Sizes;
import io.piotree.engine.config.Settings;
import io.piotree.engine.flush.FlushScheduler;
import io.piotree.engine.flush.Mender;
import io.piotree.engine.flush.StoreParts;
import io.piotree.engine.flush.StoredOptions;
import io.piotree.engine.follow.Follower;
import io.piotree.engine.read.Feeds;
import io.piotree.engine.read.Handles;
import io.piotree.engine.read.Pins;
import io.piotree.engine.read.ReadPath;
import io.piotree.engine.staging.WriteCounts;
import io.piotree.engine.version.Followers;
import io.piotree.engine.version.Version;
import io.piotree.engine.write.BulkLoad;
import io.piotree.engine.write.LargeCommits;
import io.piotree.engine.write.Operations;
import io.piotree.engine.write.OptimisticTransaction;
import io.piotree.engine.write.RangeDeletes;
import io.piotree.engine.write.Trees;
import io.piotree.engine.write.Turns;
import io.piotree.engine.write.WritePath;
import io.piotree.entry.Bounds;
import io.piotree.entry.Time;
import io.piotree.io.Bookmarks;
import io.piotree.io.Disk;
import io.piotree.io.scratch.ScratchDisk;
import io.piotree.io.scratch.ScratchException;
import io.piotree.recovery.Journal;
import io.piotree.recovery.LogicalRedo;
import io.piotree.recovery.Operation;
import io.piotree.storage.Counter;
import io.piotree.storage.DataFile;
import io.piotree.storage.OutOfRoomException;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import javax.crypto.SecretKey;
import org.jspecify.annotations.Nullable;

/** An open store: it puts the parts together, recovers, and takes them down again. Safe across threads. */
public final class Engine {
    private final Disk disk;
    private final Closeable directoryLock;
    private final StoreParts store;
    private final FlushScheduler flusher;
    private final Mender mender;
    private final WritePath writer;
    private final LargeCommits large;
    private final Pins readers;
    private final ReadPath reads;
    private final RangeDeletes rangeDeletes;
    private final Trees trees;
    private final Operations operations;
    private final Feeds feeds;

    /** Set before the engine is shared. */
    private @Nullable Follower follower;

    private final ReentrantLock closeLock = new ReentrantLock();
    // Guarded by closeLock.
    private boolean closed;

    private Engine(Disk disk, Closeable directoryLock, StoreParts store) {
        this.disk = disk;
        this.directoryLock = directoryLock;
        this.store = store;
        flusher = new FlushScheduler(store);
        readers = new Pins(new Handles(store.health()), flusher::afterUnpin);
        mender = new Mender(store, flusher);
        writer = new WritePath(store, flusher, readers.handles(), mender);
        large = new LargeCommits(store, flusher, mender);
        reads = new ReadPath(store, flusher, readers);
        rangeDeletes = new RangeDeletes(store, flusher, writer);
        trees = new Trees(store, flusher, mender, large);
        operations = new Operations(store.commits(), reads);
        feeds = new Feeds(store, flusher, mender, reads);
    }

    public static Engine open(Disk disk, Settings settings) throws IOException {
        Closeable lock = StoreDirectory.lock(disk);
        try {
            if (disk.isReadOnly()) {
                return openToRead(disk, lock, settings);
            }
            StoreDirectory.createIfAbsent(disk, settings);
            Engine engine = recover(disk, lock, settings, false, true);
            engine.flusher.lock();
            try {
                StoredOptions.store(engine.store);
            } finally {
                engine.flusher.unlock();
            }
            engine.store.memory().whenShrunk(engine.flusher::scheduleIfDue);
            engine.flusher.scheduleIfDue();
            return engine;
        } catch (IOException | RuntimeException | Error e) {
            Assembly.closeAfter(e, List.of(lock));
            throw e;
        }
    }

    /** Takes a disk that is only read, and no lock of it. */
    public static Engine follow(Disk disk, Settings settings) throws IOException {
        return Assembly.run(disk, settings, assembly -> {
            Bookmarks bookmarks = assembly.keep(StoreDirectory.bookmarksOf(disk));
            Engine engine = new Engine(disk, () -> {}, assembly.toFollow());
            Follower follower = assembly.keep(new Follower(engine.store, engine.flusher, bookmarks, disk.directory()));
            engine.follower = follower;
            follower.start();
            return engine;
        });
    }

    /** Where the log does not fit in memory, the store recovers as a writer would, but into temporary files. */
    private static Engine openToRead(Disk disk, Closeable lock, Settings settings) throws IOException {
        try {
            return recover(disk, lock, settings, false, false);
        } catch (Replay.OverBudgetException overBudget) {
            try {
                Engine engine = recover(new ScratchDisk(disk), lock, settings, false, false);
                engine.store.health().makeReadOnly();
                return engine;
            } catch (ScratchException e) {
                Engine engine = recover(disk, lock, settings, true, false);
                engine.store.health().warn("holds its log in memory, beyond its budget", e);
                return engine;
            }
        }
    }

    private static Engine recover(Disk disk, Closeable lock, Settings settings, boolean overdraw, boolean isFollowed)
            throws IOException {
        return Assembly.run(disk, settings, assembly -> {
            Engine engine = new Engine(disk, lock, assembly.recovered(isFollowed));
            new Replay(engine.store, engine.flusher).run(overdraw);
            return engine;
        });
    }

    public Settings settings() {
        return store.settings();
    }

    public void checkOpen() {
        store.health().checkOpen();
    }

    /** The most that can go through the log now. */
    public long largestWrite() {
        return store.largestWrite();
    }

    public Trees trees() {
        return trees;
    }

    public Operations operations() {
        return operations;
    }

    public Feeds feeds() {
        return feeds;
    }

    public Time time() {
        return store.commits().time();
    }

    /** Returns false if there is no such tree. */
    public boolean dropTree(String name) throws IOException {
        mender.ensureWritable();
        return rangeDeletes.drop(name);
    }

    public ReadPath reads() {
        return reads;
    }

    /** Applies the record as one. Its keys and values are within the limits. */
    public void write(LogicalRedo record) throws IOException {
        checkOpen();
        WriteCounts counts = WriteCounts.of(record);
        if (!counts.fitTheLogOf(store, false)) {
            large.write(record);
        } else if (!counts.isEmpty()) {
            writer.write(record, counts, null);
        }
    }

    public Turns turns() {
        return writer.turns();
    }

    public OptimisticTransaction begin() throws IOException {
        return new OptimisticTransaction(store, reads, writer, large);
    }

    /**
     * Changes a key's value as {@code change} says, unless that is null, and returns the value that it was given. It is
     * asked again whenever another write gets in between.
     */
    public byte @Nullable [] update(int tree, byte[] key, Function<byte @Nullable [], @Nullable Operation> change)
            throws IOException {
        mender.ensureWritable();
        try (Turns.Turn turn = turns().at(tree, key)) {
            for (; ; turn.take()) {
                try (OptimisticTransaction attempt = begin()) {
                    byte[] value = attempt.get(tree, key);
                    Operation operation = change.apply(value);
                    if (operation == null) {
                        return value;
                    }
                    attempt.add(operation);
                    if (attempt.commit()) {
                        return value;
                    }
                }
            }
        }
    }

    public void deleteRange(int tree, Bounds range) throws IOException {
        mender.ensureWritable();
        rangeDeletes.delete(tree, range, this::begin);
    }

    public boolean compact() throws IOException {
        mender.ensureWritable();
        readers.handles().releaseDropped();
        return new Compaction(store, flusher).run();
    }

    public void backup(Disk target) throws IOException {
        refreshKey();
        Backup.run(store, reads, target);
    }

    public Listing addGeneration(Disk backups, Sizes sizes) throws IOException {
        refreshKey();
        return NewGeneration.add(store, reads, backups, sizes);
    }

    /** A copy gets the key that the store has now, which a follower's writer may have changed. */
    private void refreshKey() throws IOException {
        if (follower != null) {
            store.data().rewrap(KeyFile.reread(disk, store.data().encryption()));
        }
    }

    public void changeKey(SecretKey key) throws IOException {
        mender.ensureWritable();
        flusher.exclusively(() -> {
            Encryption rewrapped = store.data().encryption().under(key);
            KeyFile.write(disk, rewrapped);
            store.data().rewrap(rewrapped);
        });
    }

    public BulkLoad bulkLoad(int tree) throws IOException {
        mender.ensureWritable();
        return new BulkLoad(store, large, operations, readers.handles(), tree);
    }

    public void sync() throws IOException {
        checkOpen();
        if (store.health().needsMending()) {
            mender.ensureWritable();
        }
        store.commits().sync();
    }

    public void checkpoint() throws IOException {
        mender.ensureWritable();
        flusher.checkpoint();
    }

    /** The same, and it empties the buffers however little has been written. */
    public void checkpointIntoLeaves() throws IOException {
        mender.ensureWritable();
        flusher.checkpointIntoLeaves();
    }

    /** Does what the background would do next, if anything is due. */
    public boolean step() throws IOException {
        if (follower != null) {
            return follower.step();
        }
        flusher.work().lookForExpired();
        return flusher.step();
    }

    public void verify() throws IOException {
        new Verification(store).run(flusher);
        if (store.data().encryption().isOn()) {
            KeyFile.verify(disk);
        }
    }

    public long count(Counter counter) {
        return store.counters().get(counter);
    }

    public Gauges gauges() {
        Version version = store.commits().current();
        return new Gauges(
                disk.backend(),
                version.queueBytes(),
                store.memory().queueLimit(),
                store.caches().bytes(),
                store.caches().nodes().spareBytes(),
                store.caches().reservedBytes(),
                store.caches().mapBytes(),
                store.memory().bufferBytes(),
                store.space().fileBytes(),
                store.space().heldBytes(),
                store.journal().head() - store.journal().start(),
                store.journal().bytesWritten(),
                store.journal().syncs(),
                writer.stallNanos(),
                readers.count(),
                version.catalogue().feed().bytes(),
                time().toStore().ownClock() ? time().now() : -1);
    }

    /** Throws only if a write that had returned may not be durable. The store is closed either way. */
    public void close() throws IOException {
        closeLock.lock();
        try {
            if (!closed) {
                closed = true;
                store.commits().locked(store.health()::close);
                readers.endAll();
                closeFiles();
            }
        } finally {
            closeLock.unlock();
        }
    }

    private void closeFiles() throws IOException {
        flusher.lock();
        mender.mendIfFailed();
        Journal journal = store.journal();
        DataFile data = store.data();
        Followers followers = store.retired().followers();
        Closeable following = follower;
        try (directoryLock;
                followers;
                journal;
                data;
                following) {
            store.commits().sync();
            if (!store.health().hasFailed() && !store.health().isReadOnly()) {
                emptyTheLog();
            }
        } finally {
            store.commits().close();
            store.memory().close();
            flusher.unlock();
        }
    }

    private void emptyTheLog() {
        try {
            try {
                flusher.work().flushAll();
            } catch (OutOfRoomException e) {
                // What is left stays in the log, and the checkpoint records how far that is synced.
            }
            store.checkpointAndRestart(true);
            store.trim();
        } catch (IOException e) {
            // Nothing is lost: the log is synced, and the next open recovers from it.
            store.health().fail(e);
        }
    }
}
