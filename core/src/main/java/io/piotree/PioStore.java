package io.piotree;

import static java.util.Objects.requireNonNull;

import io.piotree.engine.Engine;
import io.piotree.engine.config.Background;
import io.piotree.engine.config.Settings;
import io.piotree.engine.version.Catalogue;
import io.piotree.engine.write.Trees;
import io.piotree.io.Backend;
import io.piotree.io.Disk;
import io.piotree.io.local.LocalDisk;
import io.piotree.recovery.LogicalRedo;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import javax.crypto.SecretKey;

/**
 * An open store: a directory that holds named {@linkplain PioTree trees}. One process has it open at a time, or
 * any number {@linkplain StoreOptions#withReadOnly read-only}. Any number may also {@link #follow} it.
 *
 * <p>After a failed write or sync the store still serves reads, and takes writes again once the fault has passed. After
 * {@link #close}, any use of it or of what it made throws {@link IllegalStateException}.
 */
public final class PioStore implements AutoCloseable {
    private final Engine engine;

    private PioStore(Engine engine) {
        this.engine = engine;
    }

    /** Opens with {@link StoreOptions#defaults}. */
    public static PioStore open(Path directory) {
        return open(directory, StoreOptions.defaults());
    }

    /**
     * Opens the store in this directory, recovering it if it was not closed. An absent or empty directory becomes a new
     * store, {@linkplain StoreOptions#withCreateIfMissing by default}. One that holds other files is refused, and left
     * as it is.
     *
     * @throws StoreLockedException if the store is already open
     * @throws WrongKeyException unless the {@linkplain StoreOptions#withEncryptionKey key}, or the lack of one, suits
     *     it
     * @throws CorruptionException if what recovery needs is damaged
     */
    public static PioStore open(Path directory, StoreOptions options) {
        Settings settings = options.settings(Background.SHARED);
        try {
            return open(options.disk(directory), settings);
        } catch (IOException e) {
            throw Failures.of(e);
        }
    }

    /** Follows with {@link StoreOptions#defaults}. */
    public static PioStore follow(Path directory) {
        return follow(directory, StoreOptions.defaults());
    }

    /**
     * Opens a store to read it while another process on this machine writes it, or while none does. It changes nothing
     * and takes no lock that a writer waits for. It shows each write within a tenth of a second, in order and with each
     * batch whole, and goes on through the writer's crashes and restarts. Writes and the change feed throw {@link
     * UnsupportedOperationException}.
     *
     * <p>It holds a copy of the writer's OPQ, even if that passes its own budget. Its snapshots and cursors keep disk
     * space as the writer's own do, until that runs out of disk: then their reads may throw {@link
     * ReaderExpiredException}.
     *
     * @throws StoreException if there is no store, or none that this version of piotree has opened to write
     */
    public static PioStore follow(Path directory, StoreOptions options) {
        try {
            return follow(options.withReadOnly(true).disk(directory), options.settings(Background.SHARED));
        } catch (IOException e) {
            throw Failures.of(e);
        }
    }

    static PioStore follow(Disk disk, Settings settings) {
        try {
            return new PioStore(Engine.follow(disk, settings));
        } catch (IOException e) {
            throw Failures.of(e);
        }
    }

    static PioStore open(Disk disk, Settings settings) {
        try {
            return new PioStore(Engine.open(disk, settings));
        } catch (IOException e) {
            throw Failures.ofNewFiles(e);
        }
    }

    /**
     * The tree of this name, which is made, durably, on first use. A name is 1 to 255 bytes of UTF-8, and a store holds
     * up to a million trees. One that exists keeps its options.
     *
     * @throws IllegalArgumentException if there is none and the store is read-only
     */
    public PioTree tree(String name) {
        return Failures.call(engine, () -> new PioTree(engine, engine.trees().open(Limits.treeName(name), null), name));
    }

    /**
     * The same, with these options in place of those that it had: for all its handles, and for later opens. A new
     * merger gets the merges that are committed from now on. A read-only store takes only the function of a tree that
     * has a merger of yours.
     */
    public PioTree tree(String name, TreeOptions options) {
        Trees.Wanted wanted = options.wanted();
        return Failures.call(
                engine, () -> new PioTree(engine, engine.trees().open(Limits.treeName(name), wanted), name));
    }

    /** The tree of this name, if there is one. It makes none. */
    public Optional<PioTree> findTree(String name) {
        int id = engine.trees().catalogue().find(Limits.treeName(name));
        return id == Catalogue.NO_TREE ? Optional.empty() : Optional.of(new PioTree(engine, id, name));
    }

    /**
     * Gives a tree's entries and options to another name, durably and as one step. Whatever that name held is removed,
     * so this swaps in a tree that has been rebuilt. Handles of the new name show the entries at once, and those of the
     * old are as if it had been dropped. It copies nothing, but first flushes the tree's queued writes, while its
     * writers wait.
     *
     * @throws IllegalArgumentException if there is no tree {@code from}
     */
    public void renameTree(String from, String to) {
        if (!Failures.call(engine, () -> engine.trees().rename(Limits.treeName(from), Limits.treeName(to)))) {
            throw new IllegalArgumentException("there is no tree \"" + from + "\" to rename");
        }
    }

    /**
     * Removes the tree and its entries, durably, at a cost that does not grow with their number. Their space is freed
     * in the background. Snapshots and cursors that are open still see them. The name can be used again.
     *
     * @return false if there was no such tree
     */
    public boolean dropTree(String name) {
        return Failures.call(engine, () -> engine.dropTree(Limits.treeName(name)));
    }

    /** The names of the trees, sorted. */
    public List<String> treeNames() {
        return engine.trees().catalogue().names();
    }

    /**
     * Applies the batch as one: readers and recovery see all of it or none. It may be of any size.
     *
     * @throws IllegalArgumentException if it is for another store
     * @throws DiskFullException if the device has no room
     */
    public void write(WriteBatch batch) {
        engine.checkOpen();
        LogicalRedo record = batch.recordFor(engine);
        Failures.run(engine, () -> engine.write(record));
    }

    /**
     * The largest {@link WriteBatch#sizeInBytes} that goes through the log: half the OPQ or a quarter of the log,
     * whichever is less, and at least 16 KiB. With the defaults it is at least a quarter of the memory budget, up to
     * 256 MiB.
     *
     * <p>A larger batch or transaction is sorted on the disk and merged into the leaves, which takes room for it twice.
     * It is durable when it returns, whatever the store's durability. During the merge, writes between its first and
     * last key in a tree wait, and other writes go on until the OPQ is full. So split what need not be atomic.
     * So does a batch for which a shared budget has no room, or that has an operand over 64 KiB or over 256 ranges, or
     * that is so large with its long values in a store that has a change feed.
     */
    public long maxBatchBytes() {
        return engine.settings().batchLimit();
    }

    public Transaction begin() {
        return new Transaction(engine);
    }

    public Snapshot snapshot() {
        return new Snapshot(engine);
    }

    /**
     * Follows the batches that were committed after a position: that of a {@link Snapshot} or a {@link ChangeBatch}, or
     * 0 in a new store. From the first call of this or of {@link Snapshot#position}, the store {@linkplain
     * StoreOptions#withChangeRetention keeps its changes}.
     *
     * @throws ReaderExpiredException if it no longer has them all
     * @throws IllegalArgumentException if it has never been at that position
     */
    public ChangeFeed changes(long position) {
        return new ChangeFeed(engine, Failures.call(engine, () -> engine.feeds().from(position)), position);
    }

    /** Makes all earlier writes survive power loss. */
    public void sync() {
        Failures.run(engine, engine::sync);
    }

    /**
     * Moves all earlier writes into the trees and releases their log. After writes of half the store's size it also
     * brings them all to the leaves, which speeds up scans. To make them durable, {@link #sync} is enough. Reads and
     * writes go on meanwhile.
     */
    public void checkpoint() {
        Failures.run(engine, engine::checkpoint);
    }

    /**
     * Reads the whole store from the disk, and checks its checksums, structure, order and accounting of space. Reads
     * and writes go on meanwhile.
     *
     * @throws CorruptionException for the first damage found
     */
    public void verify() {
        Failures.run(engine, engine::verify);
    }

    /**
     * Copies the store as it stands at the call into a new store, while reads and writes go on. The copy is compact,
     * its entries have passed their checksums, and it is durable when this returns. A copy that a crash cuts off
     * refuses to open, and one that fails has its data removed.
     *
     * @throws IllegalArgumentException unless the directory is absent or empty
     * @throws DiskFullException if its device has no room
     */
    public void backup(Path directory) {
        engine.checkOpen();
        try {
            // The copy's device may allow no native backend, and a store that uses less than the first may have been
            // told to.
            backup(LocalDisk.writable(
                    directory, statistics().backend() == IoBackend.IO_URING ? null : Backend.PORTABLE));
        } catch (IOException e) {
            throw Failures.ofNewFiles(e);
        }
    }

    void backup(Disk target) {
        try {
            engine.backup(target);
        } catch (IOException e) {
            engine.checkOpen();
            throw Failures.ofNewFiles(e);
        }
    }

    /**
     * Packs the entries and returns the space that is left over to the file system, while reads and writes go on. It
     * rewrites them all twice, and meanwhile the data file may grow to twice the space in use; on a device without that
     * room it packs less tightly. It cannot return what an open snapshot or cursor still needs, so it waits up
     * to five seconds for those.
     *
     * @return false if it stopped early because one stayed open, or because the thread was interrupted in that wait
     */
    public boolean compact() {
        return Failures.call(engine, engine::compact);
    }

    /**
     * Has an encrypted store open with this key from now on, and no longer with its last. That rewrites one small file
     * and none of the data. Earlier backups keep the key that they had. If it throws or is cut off, one of the two keys
     * opens the store.
     *
     * @throws IllegalArgumentException unless it is an AES key of 16, 24 or 32 bytes
     * @throws IllegalStateException if the store is not encrypted
     */
    public void changeEncryptionKey(SecretKey key) {
        requireNonNull(key, "key");
        try {
            engine.changeKey(key);
        } catch (IOException e) {
            engine.checkOpen();
            throw Failures.ofNewFiles(e);
        }
    }

    public Statistics statistics() {
        engine.checkOpen();
        return new Statistics(engine);
    }

    /**
     * Makes all writes durable, moves them into the leaves, waits for I/O in flight and unlocks the directory. Open
     * cursors and snapshots end. Does nothing if it is closed already.
     *
     * @throws StoreException if some writes could not be made durable; the store is closed all the same
     */
    @Override
    public void close() {
        try {
            engine.close();
        } catch (IOException e) {
            throw Failures.of(e);
        }
    }

    Engine engine() {
        return engine;
    }
}
