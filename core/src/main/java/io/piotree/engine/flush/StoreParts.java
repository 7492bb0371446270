package io.piotree.engine.flush;

import io.piotree.engine.commit.Commits;
import io.piotree.engine.commit.Health;
import io.piotree.engine.commit.QueuedValues;
import io.piotree.engine.config.Settings;
import io.piotree.engine.memory.Caches;
import io.piotree.engine.memory.RecordCache;
import io.piotree.engine.memory.Share;
import io.piotree.engine.version.Catalogue;
import io.piotree.engine.version.CheckpointState;
import io.piotree.engine.version.Edit;
import io.piotree.engine.version.Epoch;
import io.piotree.engine.version.FeedState;
import io.piotree.engine.version.FlushEnd;
import io.piotree.engine.version.RetiredSpace;
import io.piotree.engine.version.TreeState;
import io.piotree.engine.version.Version;
import io.piotree.io.NoSpaceException;
import io.piotree.recovery.FlushStart;
import io.piotree.recovery.Journal;
import io.piotree.recovery.UndoImage;
import io.piotree.storage.Counter;
import io.piotree.storage.Counters;
import io.piotree.storage.DataFile;
import io.piotree.storage.DataReader;
import io.piotree.storage.Extent;
import io.piotree.storage.OutOfRoomException;
import io.piotree.storage.OutsideValue;
import io.piotree.storage.SpaceChange;
import io.piotree.storage.SpaceMap;
import io.piotree.tree.node.NodeReader;
import io.piotree.tree.node.Resolver;
import io.piotree.tree.node.Root;
import io.piotree.tree.node.ValueReader;
import io.piotree.tree.update.NodeWriter;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The parts of an open store, and the few steps that flushes, loads and checkpoints share under the flush lock. */
public record StoreParts(
        Settings settings,
        DataFile data,
        SpaceMap space,
        Share memory,
        Commits commits,
        RetiredSpace retired,
        Health health,
        Counters counters) {
    /** About the longest name, or the entry of a tree's only leaf. */
    private static final int ENTRY_GROWTH = 512;

    public Journal journal() {
        return commits.journal();
    }

    public Caches caches() {
        return memory.caches();
    }

    /** The most that can go through the log now. */
    public long largestWrite() {
        return Math.max(Settings.MIN_BATCH_LIMIT, Math.min(settings.batchLimit(), memory.largestWrite()));
    }

    /** The latest, or null if the tree has no leaves or has been dropped. */
    public @Nullable Root rootOf(int tree) {
        return commits.current().catalogue().rootOf(tree);
    }

    /** The length of the prefixes that the tree's scans are mostly for, or 0. */
    int scanPrefixOf(int tree) {
        return commits.current().tree(tree).scanHistory().prefixLength();
    }

    boolean hasQueuedBefore(long lsn) {
        Version version = commits.current();
        return version.queueBytes() > 0 && version.oldestLsn() < lsn;
    }

    public FeedKeeper feed() {
        return new FeedKeeper(this);
    }

    /** For work that is no caller's read. */
    public Resolver resolverOf(TreeState tree) {
        return tree.resolver(new ValueReader(DataReader.forFlushes(data), caches().nodes()), commits.time());
    }

    public NodeReader flushNodes() {
        return NodeReader.forUpdates(data, caches().nodes());
    }

    public NodeWriter nodeWriter(boolean mayUseReserve) {
        memory.beforeUpdate();
        return new NodeWriter(
                        data,
                        settings.shape(),
                        caches().nodes(),
                        counters,
                        space.allocate(mayUseReserve),
                        settings.helpers())
                .dropping(commits.expiries().horizon());
    }

    /** For an update that may lengthen so many trees' entries. Only a checkpoint wins room back, so one must fit. */
    public void keepRoomForCheckpoint(int trees) throws IOException {
        long bytes = commits.current().catalogue().encodedBytes() + (long) ENTRY_GROWTH * trees;
        if (!journal().makeRoomForCheckpoint(bytes, space.bitmap())) {
            throw health.outOfRoom();
        }
    }

    void startFlush(List<FlushStart> start, List<UndoImage> images) throws IOException {
        if (!journal().startFlush(start, images)) {
            checkpoint();
            if (!journal().startFlush(start, images)) {
                throw health.outOfRoom();
            }
        }
    }

    /** Returns once a flush's writes are durable, and so no live bytes are at risk. */
    void syncData(NodeWriter writer) throws IOException {
        writer.finish();
        data.sync();
        data.setAtRisk(List.of());
    }

    /** Ends a flush with no effect. Its appends lie past the lengths that any version knows, and need no undoing. */
    void abortFlush(NodeWriter writer) throws IOException {
        syncData(writer);
        journal().abortFlush();
    }

    /**
     * Makes a flush, whose data is synced, take effect.
     *
     * @param inLeaves the queued values that the leaves now refer to. The others in its ranges are freed.
     */
    void endFlush(
            List<FlushStart> start,
            Edit edit,
            SpaceChange change,
            Set<OutsideValue> inLeaves,
            Consumer<RecordCache> changes)
            throws IOException {
        for (QueuedValues.Queued queued : commits.valuesTakenBy(start)) {
            Extent extent = queued.value().extent(data);
            change.taken().add(extent);
            if (!inLeaves.contains(queued.value())) {
                change.freed().add(extent);
            }
        }
        commits.expiries().syncForHorizon();
        space.commit(change);
        if (!journal().endFlush(new FlushEnd(edit, change).encode())) {
            checkpointOrFail(edit);
        }
        publish(start, edit, change.freed(), inLeaves, changes);
    }

    /** Logs and publishes, as a flush that appends to no leaf, an edit whose data is synced. */
    public void commit(List<FlushStart> flush, Edit edit, NodeWriter writer, Consumer<RecordCache> changes)
            throws IOException {
        health.orFail(() -> {
            startFlush(flush, List.of());
            endFlush(flush, edit, writer.keep(), Set.of(), changes);
        });
    }

    /** The same, for an edit that takes nothing from the OPQ. */
    public void rearrange(Edit edit, NodeWriter writer) throws IOException {
        commit(FlushStart.NOTHING, edit, writer, records -> {});
    }

    /** The same, for one that writes nothing. */
    public void rearrange(Edit edit) throws IOException {
        try (NodeWriter nothing = nodeWriter(true)) {
            rearrange(edit, nothing);
        }
    }

    /**
     * Shows new roots, which are durable, to readers.
     *
     * @param changes tells the cache of records of every entry that the old roots held and the new ones do not
     */
    private void publish(
            List<FlushStart> flush,
            Edit edit,
            List<Extent> freed,
            Set<OutsideValue> inLeaves,
            Consumer<RecordCache> changes)
            throws IOException {
        RecordCache records = caches().records();
        changes.accept(records);
        Epoch ended = commits.publishFlush(flush, edit, inLeaves);
        records.serve(commits.current().epoch());
        retired.retire(ended, journal().bookmark(), freed);
        space.setHasBuffers(commits.current().catalogue().hasBuffers(), false);
        memory.afterUpdate();
    }

    /** Records the current roots, and releases the log that they have made needless. */
    public void checkpoint() throws IOException {
        checkpoint(commits.current().catalogue());
    }

    private void checkpoint(Catalogue catalogue) throws IOException {
        long oldest = commits.current().oldestLsn();
        // Consumers still read by the version that is published.
        for (FeedState feed :
                List.of(catalogue.feed(), commits.current().catalogue().feed())) {
            oldest = feed.isOn() ? Math.min(oldest, feed.lsn()) : oldest;
        }
        if (!journal().checkpoint(encode(catalogue), space.bitmap(), oldest)) {
            throw health.outOfRoom();
        }
        commits.released(oldest);
        counters.add(Counter.CHECKPOINTS, 1);
    }

    /** Makes new roots durable by a checkpoint. The space map already counts on them, so there is no way back. */
    private void checkpointOrFail(Edit edit) throws IOException {
        try {
            checkpoint(commits.current().catalogue().after(edit));
        } catch (OutOfRoomException e) {
            throw new NoSpaceException(data.path());
        }
    }

    /** A checkpoint that, if no write is queued, also starts the log afresh. */
    public void checkpointAndRestart(boolean closing) throws IOException {
        health.orFail(feed()::catchUp);
        commits.lockedOrFail(() -> {
            if (commits.isIdle()) {
                feed().catchUp();
            }
            if (!commits.isIdle()) {
                checkpoint();
            } else if (journal().restart(encode(commits.current().catalogue()), space.bitmap(), closing)) {
                commits.released(commits.current().lsn());
                counters.add(Counter.CHECKPOINTS, 1);
            } else {
                throw health.outOfRoom();
            }
        });
    }

    /** Gives back to the file system what the logs and the end of the data file are not using. */
    public void trim() throws IOException {
        retired.reclaim();
        commits.reclaimPages();
        journal().trim();
        space.trim();
    }

    private byte[] encode(Catalogue catalogue) {
        return CheckpointState.encode(
                data.storeId(), catalogue.at(commits.time().toStore()));
    }
}
