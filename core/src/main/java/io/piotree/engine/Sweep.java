package io.piotree.engine;

import io.piotree.entry.Bounds;
import io.piotree.entry.Entry;
import io.piotree.entry.EntryCursor;
import io.piotree.entry.Keys;
import io.piotree.recovery.Operation.Kind;
import io.piotree.storage.OutOfRoomException;
import java.io.IOException;
import java.util.concurrent.locks.Lock;
import org.jspecify.annotations.Nullable;

/**
 * Chooses where each flush starts and how much it takes. Guarded by the flush lock.
 *
 * <p>Flushes go round the key space. Each range then waits a whole lap, so a leaf's visit brings about twice the
 * entries that emptying the whole OPQ at once would.
 */
final class Sweep {
    private final Store store;
    private final Pacer pacer;
    private Position next = Position.START;

    /** The old entry that the last flush for the log was heading for. */
    private @Nullable Position sought;
    /** bcnt, or less while the disk is short of room. */
    private int count;

    private volatile boolean stuck;

    Sweep(Store store, Pacer pacer) {
        this.store = store;
        this.pacer = pacer;
        this.count = store.settings().bcnt();
    }

    /** Whether the last flush of a put found no room. Any thread may ask. */
    boolean isStuck() {
        return stuck;
    }

    /** Room has been won, or the put that found none is gone. */
    void unstick() {
        stuck = false;
    }

    void flushNext() throws IOException {
        next = flushFrom(next);
    }

    /**
     * Goes on towards the next entry that was logged before this LSN, and skips to it if one flush has not got
     * there: ascending keys can keep the sweep from ever doing so. Skipping at once would leave gaps, and the
     * flushes that came back for those would bring their neighbours' leaves almost nothing.
     */
    void flushOldest(long lsn) throws IOException {
        Version version = store.commits().current();
        Position old = firstBefore(version, lsn, next);
        if (old == null) {
            old = firstBefore(version, lsn, Position.START);
            next = Position.START;
        }
        Position start = old != null && old.isSameAs(sought) ? old : next;
        sought = old;
        next = flushFrom(start);
    }

    private static @Nullable Position firstBefore(Version version, long lsn, Position from) {
        for (TreeState tree : version.catalogue().treesFrom(from.tree())) {
            byte[] key = tree.queue().firstKeyBefore(lsn, tree.id() == from.tree() ? from.key() : Keys.LEAST);
            if (key != null) {
                return new Position(tree.id(), key);
            }
        }
        return null;
    }

    /**
     * Flushes something from a queue that is not empty, and returns where that ended. If not even one entry finds room
     * there, it flushes deletes from elsewhere, which may use the reserve and so win room.
     */
    Position flushFrom(Position from) throws IOException {
        store.retired().reclaim();
        Lock turn = store.memory().flushTurn();
        turn.lock();
        try {
            Position end = flushWhatFits(from, false);
            stuck = false;
            return end;
        } catch (OutOfRoomException e) {
            stuck = true;
            Position delete = firstDelete();
            if (delete == null) {
                throw e;
            }
            flushWhatFits(delete, true);
            // A delete may have replaced the put meanwhile, and with nothing queued no later flush would clear this.
            stuck = store.commits().current().queueBytes() > 0;
            return from;
        } finally {
            turn.unlock();
        }
    }

    private Position flushWhatFits(Position from, boolean stopAtPut) throws IOException {
        int bcnt = store.settings().bcnt();
        for (int limit = stopAtPut ? bcnt : count; ; ) {
            long started = System.nanoTime();
            Flush flush = new Flush(store, from, limit, stopAtPut);
            try {
                Flush.Result result = flush.run();
                pacer.flushed(result.bytes(), System.nanoTime() - started);
                count = (int) Math.min(bcnt, 2L * limit);
                return result.next();
            } catch (OutOfRoomException e) {
                limit = flush.entries() / 2;
                count = Math.max(1, limit);
                if (limit == 0) {
                    throw e;
                }
            }
        }
    }

    private @Nullable Position firstDelete() throws IOException {
        Version version = store.commits().current();
        for (TreeState tree : version.trees()) {
            EntryCursor queue = version.queued(tree.id(), Bounds.ALL);
            for (Entry queued = queue.next(); queued != null; queued = queue.next()) {
                if (queued.kind() == Kind.DELETE) {
                    return new Position(tree.id(), queued.key());
                }
            }
        }
        return null;
    }
}
