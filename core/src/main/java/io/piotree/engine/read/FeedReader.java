package io.piotree.engine.read;

import io.piotree.engine.commit.Commits;
import io.piotree.engine.feed.Batch;
import io.piotree.engine.feed.Chunk;
import io.piotree.engine.feed.Event;
import io.piotree.engine.feed.FeedGapException;
import io.piotree.engine.feed.LoggedBatches;
import io.piotree.engine.flush.StoreParts;
import io.piotree.engine.version.FeedState;
import io.piotree.engine.version.Version;
import io.piotree.io.DamagedFileException;
import io.piotree.recovery.Decoder;
import io.piotree.recovery.Journal;
import io.piotree.storage.DataReader;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Follows the change feed: through the archive, and then through the synced part of the redo log. Between calls it
 * holds nothing of the store's. One user at a time, though any thread may close it.
 */
public final class FeedReader {
    private static final int BYTES_AT_A_TIME = 1 << 20;

    /** Writes that are not durable yet are synced for a consumer that waits, but no more often than this. */
    private static final long NANOS_A_SYNC = TimeUnit.MILLISECONDS.toNanos(10);

    private final Feeds feeds;
    private final StoreParts store;
    private final Commits commits;
    private final Deque<Batch> ready = new ArrayDeque<>();

    /** No other batch ends between the last that was made ready and here. */
    private long reached;

    /** Whether a record of the log is known to end there. A caller may have made the position up. */
    private boolean isExact = true;

    private long lastSync = System.nanoTime() - NANOS_A_SYNC;
    private volatile boolean closed;

    FeedReader(Feeds feeds, long position) {
        this.feeds = feeds;
        this.store = feeds.store();
        this.commits = store.commits();
        this.reached = position;
    }

    /** Waits up to so long for the next batch, or returns null. */
    public @Nullable Batch next(long nanos) throws IOException, InterruptedException {
        long deadline = ready.isEmpty() ? System.nanoTime() + nanos : 0;
        for (checkOpen(); ready.isEmpty(); checkOpen()) {
            Version version = commits.current();
            if (reached >= version.position()) {
                CountDownLatch next = commits.withLock(commits.versions()::next);
                if (reached >= commits.current().position()
                        && !closed
                        && store.health().isOpen()
                        && !next.await(deadline - System.nanoTime(), TimeUnit.NANOSECONDS)) {
                    return null;
                }
            } else if (!readMore()) {
                long now = System.nanoTime();
                TimeUnit.NANOSECONDS.sleep(Math.min(lastSync + NANOS_A_SYNC - now, deadline - now));
                lastSync = System.nanoTime();
                feeds.syncUpTo(version.lsn());
            }
        }
        return ready.removeFirst();
    }

    /** One of the pieces of a batch that it has given. */
    public List<Event> piece(Batch batch, int index) throws IOException {
        checkOpen();
        try (PinnedView view = feeds.reads().snapshot()) {
            byte[] piece =
                    feeds.reads().get(view, view.findTree(FeedState.ARCHIVE), Chunk.keyOf(batch.serial(), index));
            if (piece == null) {
                throw new FeedGapException(
                        "the change feed no longer has all of the batch that ends at position " + batch.position());
            }
            return decode(piece).stream()
                    .flatMap(only -> only.events().stream())
                    .toList();
        }
    }

    public void close() {
        closed = true;
        commits.locked(commits.versions()::wake);
    }

    private void checkOpen() {
        store.health().checkOpen();
        if (closed) {
            throw new IllegalStateException("the change feed is closed");
        }
    }

    /** Returns false if all the rest has yet to be synced. */
    private boolean readMore() throws IOException {
        // Before the version, whose archive then has all that the log has let go of.
        Journal journal = store.journal();
        long start = journal.start();
        try (PinnedView view = feeds.reads().snapshot()) {
            Version version = view.version();
            FeedState feed = version.catalogue().feed();
            Feeds.checkKept(version, reached);
            if (reached < feed.lsn() + feed.offset()) {
                readArchive(view, feed);
                return true;
            }
            long to = Math.min(version.lsn(), journal.synced());
            long from = Math.max(start, isExact ? reached - feed.offset() : feed.lsn());
            if (journal != store.journal()) {
                return true;
            }
            boolean isBehind = reached < to + feed.offset();
            if (isBehind) {
                readLog(journal, version, from, to);
            }
            return isBehind;
        }
    }

    private void readArchive(PinnedView view, FeedState feed) throws IOException {
        try (Scan chunks = feeds.reads().probe(view, view.findTree(FeedState.ARCHIVE), Chunk.after(reached))) {
            if (chunks.next()) {
                decode(chunks.value()).forEach(this::add);
            } else {
                reached = feed.lsn() + feed.offset();
            }
        }
    }

    private void readLog(Journal journal, Version version, long from, long to) throws IOException {
        List<Batch> read = new ArrayList<>();
        long end = to;
        try (LoggedBatches log = new LoggedBatches(
                journal.read(from, to), version.catalogue(), DataReader.forCallers(store.data()), commits.time())) {
            long bytes = 0;
            for (Batch batch = log.next(); batch != null; batch = log.next()) {
                if (batch.position() > reached) {
                    read.add(batch);
                    for (Event event : batch.events()) {
                        bytes += event.bytes();
                    }
                }
                if (bytes >= BYTES_AT_A_TIME) {
                    end = log.end();
                    break;
                }
            }
        } catch (IOException e) {
            if (journal.start() <= from) {
                if (!isExact || !(e instanceof DamagedFileException)) {
                    throw e;
                }
                isExact = false;
            }
            return;
        }
        // Otherwise it has been archived and released meanwhile, and some may have been passed over.
        if (journal.start() <= from) {
            read.forEach(this::add);
            reached = Math.max(reached, end + version.catalogue().feed().offset());
            isExact = true;
        }
    }

    private void add(Batch batch) {
        if (batch.position() > reached) {
            ready.addLast(batch);
            reached = batch.position();
        }
    }

    private List<Batch> decode(byte[] chunk) throws DamagedFileException {
        return Chunk.decode(new Decoder(chunk, chunk.length, store.data().path(), 0));
    }
}
