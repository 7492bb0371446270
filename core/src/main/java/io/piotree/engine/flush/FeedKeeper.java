package io.piotree.engine.flush;

import io.piotree.engine.commit.Verdict;
import io.piotree.engine.feed.Batch;
import io.piotree.engine.feed.Chunk;
import io.piotree.engine.feed.Event;
import io.piotree.engine.feed.FeedGapException;
import io.piotree.engine.feed.LoggedBatches;
import io.piotree.engine.memory.RecordCache;
import io.piotree.engine.version.Catalogue;
import io.piotree.engine.version.Edit;
import io.piotree.engine.version.FeedState;
import io.piotree.engine.version.TreeState;
import io.piotree.engine.version.Version;
import io.piotree.io.DamagedFileException;
import io.piotree.recovery.FlushRange;
import io.piotree.recovery.FlushStart;
import io.piotree.storage.Counter;
import io.piotree.storage.DataReader;
import io.piotree.storage.OutOfRoomException;
import io.piotree.tree.node.Inquest;
import io.piotree.tree.node.Root;
import io.piotree.tree.node.UnreadableNodeException;
import io.piotree.tree.update.NodeWriter;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the change feed whole. A write is copied to the archive before its log is released, before a flush can free its
 * outside value, and before any commit goes past the log. Such a commit enters the archive by its own flush end.
 *
 * <p>Where that cannot be done, for want of room or of heap, or through damage, the feed starts afresh and its
 * consumers are told so. To refuse writes instead would leave no way out of a full disk. All but {@link #isDue} is
 * called with the flush lock.
 */
public record FeedKeeper(StoreParts store) {
    private interface Archiving {
        Edit writeWith(NodeWriter writer) throws IOException;
    }

    /** Gives the changes of a large commit, a few at a time, and then none. */
    interface Changes {
        List<Event> next() throws IOException;
    }

    boolean isDue() {
        FeedState feed = feed();
        return feed.spooled() > 0
                || (feed.isOn()
                        && store.commits().current().lsn() - feed.lsn()
                                >= store.settings().stepBytes());
    }

    /** For when no large commit is under way, so that any pieces are of one that has failed. */
    void dropSpooled() throws IOException {
        if (feed().spooled() > 0) {
            archive(true, writer -> {
                ArchiveEdit edit = new ArchiveEdit(store, writer, feed());
                edit.dropSpooled();
                return edit.finish(feed().lsn());
            });
        }
    }

    /** Sets the retention. A feed that was off starts as far back as the log allows, and one of 0 is emptied. */
    public void retain(long bytes) throws IOException {
        FeedState feed = feed();
        if (bytes == feed.retention()) {
            return;
        }
        Catalogue catalogue = store.commits().current().catalogue();
        Edit edit = Edit.ofFeed(feed.withRetention(bytes));
        if (bytes == 0) {
            edit = afresh(feed.withRetention(0));
        } else if (!feed.isOn()) {
            long first = Math.max(feed.lsn(), store.commits().keptFrom());
            store.health().orFail(store.commits()::sync);
            edit = Edit.ofFeed(feed.withRetention(bytes).startingAt(first));
            if (!catalogue.has(catalogue.find(FeedState.ARCHIVE))) {
                store.keepRoomForCheckpoint(1);
                edit = catalogue.making(FeedState.ARCHIVE).and(edit);
            }
        }
        store.rearrange(edit);
    }

    /** Archives all that has been written. */
    public void catchUp() throws IOException {
        catchUp(store.commits().current().lsn());
    }

    void catchUp(long lsn) throws IOException {
        while (feed().isOn() && feed().lsn() < lsn) {
            step();
        }
    }

    /** For a flush of this version. */
    void beforeFreeingValuesOf(Version version) throws IOException {
        if (feed().isOn() && store.commits().queuedValues().stream().anyMatch(queued -> queued.lsn() >= feed().lsn())) {
            catchUp(version.lsn());
        }
    }

    /** Archives the next few megabytes. */
    void step() throws IOException {
        long end = store.commits().current().lsn();
        if (store.journal().synced() < end) {
            store.commits().sync();
        }
        archive(false, writer -> {
            ArchiveEdit edit = new ArchiveEdit(store, writer, feed());
            Catalogue catalogue = store.commits().current().catalogue();
            try (LoggedBatches log = new LoggedBatches(
                    store.journal().read(feed().lsn(), end),
                    catalogue,
                    DataReader.forFlushes(store.data()),
                    store.commits().time())) {
                for (Batch batch = log.next(); batch != null; batch = log.next()) {
                    edit.add(batch);
                    if (edit.bytes() >= 2 * store.settings().stepBytes()) {
                        return edit.finish(log.end());
                    }
                }
                // In redo a version may end within a batch.
                return edit.finish(Math.max(end, log.end()));
            }
        });
    }

    /** Archives the changes of the next commit past the log, which follow some that are in memory. */
    Batch spool(List<Event> first, Changes rest) throws IOException {
        dropSpooled();
        long serial = feed().offset() + 1;
        int pieces = 0;
        for (boolean more = feed().isOn(); more; ) {
            List<List<Event>> some = new ArrayList<>();
            for (long bytes = 0; bytes < store.settings().stepBytes() && more; ) {
                List<Event> piece = new ArrayList<>();
                for (long end = bytes + Chunk.BYTES; bytes < end && more; ) {
                    List<Event> events = rest.next();
                    piece.addAll(events);
                    bytes += events.stream().mapToLong(Event::bytes).sum();
                    more = !events.isEmpty();
                }
                some.add(piece);
            }
            int from = pieces;
            pieces += some.size();
            // If that fails, a consumer finds the pieces missing.
            more &= archive(false, writer -> {
                ArchiveEdit edit = new ArchiveEdit(store, writer, feed());
                for (int i = 0; i < some.size(); i++) {
                    edit.addPiece(serial, from + i, some.get(i));
                }
                return edit.finish(feed().lsn());
            });
        }
        return new Batch(0, first, serial, pieces);
    }

    /**
     * Makes an edit, whose data is synced, take effect past the log. Writers are held off, or one could be seen beside
     * keys that were deleted before it.
     *
     * @param within what it means for a read in one of the ranges. If they have changed, it takes all that is queued
     *     there.
     */
    public void commit(
            Batch batch,
            List<FlushRange> ranges,
            Verdict within,
            Edit edit,
            NodeWriter writer,
            Consumer<RecordCache> changes)
            throws IOException {
        store.health().orFail(this::catchUp);
        store.commits()
                .replacing(
                        ranges,
                        within,
                        () -> store.health().orFail(() -> {
                            catchUp();
                            // Even if it takes nothing, no crash may keep it and lose a write that came before it.
                            long lsn = store.commits().current().lsn();
                            List<FlushStart> start =
                                    List.of(new FlushStart(lsn, within == Verdict.CHANGED ? ranges : List.of()));
                            FeedState next = feed().afterCommitAt(lsn);
                            try (NodeWriter own = store.nodeWriter(true)) {
                                Edit noted = !next.isOn()
                                        ? null
                                        : attempt(own, same -> {
                                            ArchiveEdit archive = new ArchiveEdit(store, own, next);
                                            archive.add(batch.at(lsn + next.offset()));
                                            return archive.finish(lsn);
                                        });
                                if (noted != null) {
                                    writer.adopt(own);
                                }
                                store.commit(start, edit.and(noted != null ? noted : afresh(next)), writer, changes);
                            }
                        }));
    }

    /** Returns false if the feed has had to start afresh instead. */
    private boolean archive(boolean mayUseReserve, Archiving work) throws IOException {
        store.retired().reclaim();
        try (NodeWriter writer = store.nodeWriter(mayUseReserve)) {
            Edit edit = attempt(writer, work);
            if (edit != null) {
                store.rearrange(edit, writer);
                store.counters().add(Counter.ARCHIVE_STEPS, 1);
                return true;
            }
        }
        store.commits().sync();
        store.rearrange(afresh(feed()));
        return false;
    }

    /** Returns null if the feed must start afresh. */
    private @Nullable Edit attempt(NodeWriter writer, Archiving work) throws IOException {
        try {
            if (!archiveTree().losses().isEmpty()) {
                throw archiveTree().losses().get(0).damage(store.data().path());
            }
            return work.writeWith(writer);
        } catch (UnreadableNodeException e) {
            if (Inquest.read(e.segment(), store.flushNodes().reader()) != null) {
                throw e;
            }
            warn(e);
        } catch (OutOfRoomException | DamagedFileException | FeedGapException | OutOfMemoryError e) {
            warn(e);
        }
        return null;
    }

    private void warn(Throwable cause) {
        store.health().warn("has had to empty its change feed", cause);
    }

    /** Empties the archive. What is synced of the log so far is passed over. */
    private Edit afresh(FeedState feed) {
        long lsn = Math.max(
                feed.lsn(),
                Math.min(store.commits().current().lsn(), store.journal().synced()));
        TreeState tree = archiveTree();
        Root root = tree.root();
        Edit emptied = root == null && tree.losses().isEmpty()
                ? Edit.NONE
                : new Edit(
                        Map.of(tree.id(), Optional.empty()),
                        Set.of(),
                        0,
                        Stream.ofNullable(root).toList(),
                        Map.of(tree.id(), List.of()));
        return emptied.and(Edit.ofFeed(feed.startingAt(lsn)));
    }

    private TreeState archiveTree() {
        Catalogue catalogue = store.commits().current().catalogue();
        return catalogue.tree(catalogue.find(FeedState.ARCHIVE));
    }

    private FeedState feed() {
        return store.commits().current().catalogue().feed();
    }
}
