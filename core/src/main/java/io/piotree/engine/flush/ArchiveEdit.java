package io.piotree.engine.flush;

import io.piotree.engine.feed.Batch;
import io.piotree.engine.feed.Chunk;
import io.piotree.engine.feed.Event;
import io.piotree.engine.version.Catalogue;
import io.piotree.engine.version.Edit;
import io.piotree.engine.version.FeedState;
import io.piotree.entry.Bounds;
import io.piotree.entry.EntryList;
import io.piotree.recovery.Operation;
import io.piotree.recovery.Operation.Kind;
import io.piotree.tree.node.Root;
import io.piotree.tree.update.BatchUpdate;
import io.piotree.tree.update.LeafAppends;
import io.piotree.tree.update.NodeWriter;
import io.piotree.tree.update.RangeCut;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * Adds chunks to the change feed's archive, and cuts off what is then past its retention. Guarded by the flush lock.
 */
final class ArchiveEdit {
    private final StoreParts store;
    private final NodeWriter writer;
    private final EntryList entries = new EntryList();
    private final List<Bounds> doomed = new ArrayList<>();
    private final Chunk chunk = new Chunk();
    private FeedState feed;
    private long position;

    ArchiveEdit(StoreParts store, NodeWriter writer, FeedState feed) {
        this.store = store;
        this.writer = writer;
        this.feed = feed;
    }

    void add(Batch batch) throws IOException {
        chunk.add(batch);
        position = batch.position();
        if (chunk.length() >= Chunk.BYTES) {
            endChunk();
        }
    }

    /** Not in an edit that has batches. */
    void addPiece(long serial, int index, List<Event> events) throws IOException {
        Chunk piece = new Chunk();
        piece.add(Batch.of(0, events));
        feed = feed.withSpooled(feed.spooled() + put(Chunk.keyOf(serial, index), piece));
    }

    /** Takes out the pieces of a commit that has failed. */
    void dropSpooled() {
        doomed.add(Bounds.from(Chunk.keyOf(feed.offset() + 1, 0)));
        feed = feed.withSpooled(0);
    }

    /** How much it has been given. */
    long bytes() {
        return feed.bytes()
                + chunk.length()
                - store.commits().current().catalogue().feed().bytes();
    }

    /** Returns once the new nodes are durable. The archive then has all of the log before this LSN. */
    Edit finish(long lsn) throws IOException {
        endChunk();
        Catalogue catalogue = store.commits().current().catalogue();
        int tree = catalogue.find(FeedState.ARCHIVE);
        Root root = catalogue.rootOf(tree);
        for (EntryList left = entries; left.size() > 0; ) {
            BatchUpdate update = new BatchUpdate(
                    store.flushNodes(),
                    writer,
                    new LeafAppends(store.flushNodes(), writer),
                    root,
                    left,
                    BatchUpdate.Depth.FRESH_LEAVES,
                    0);
            update.plan(store.settings().updateBytes(), store.settings().updateBytes());
            update.updateLeaves();
            root = update.updateParents();
            writer.finish();
            left = left.from(update.taken());
        }
        List<Root> detached = List.of();
        FeedState.Mark outlived = feed.lastOutlived();
        if (outlived != null) {
            doomed.addAll(Chunk.upTo(outlived));
            feed = feed.cutAt(outlived);
        }
        if (!doomed.isEmpty() && root != null) {
            RangeCut cut = new RangeCut(store.flushNodes(), writer, doomed);
            root = cut.from(root);
            detached = cut.detached();
            writer.finish();
        }
        store.data().sync();
        return Edit.ofDetached(0, detached).and(Edit.ofRoot(tree, root)).and(Edit.ofFeed(feed.reaching(lsn)));
    }

    private void endChunk() throws IOException {
        if (chunk.length() > 0) {
            feed = feed.plus(put(Chunk.keyOf(position), chunk)).marking(position);
            chunk.clear();
        }
    }

    // Not compressed: it is written once and soon cut off, and a flush needs the processor more.
    private long put(byte[] key, Chunk value) throws IOException {
        if (value.length() <= Operation.MAX_INLINE_VALUE) {
            entries.add(Kind.PUT, key, value.toArray());
        } else {
            entries.add(Kind.PUT_OUTSIDE, key, writer.writeAsIs(value.toArray()).encode());
        }
        return (long) key.length + value.length();
    }
}
