package io.piotree.engine.flush;

import io.piotree.engine.version.Position;
import io.piotree.engine.version.TreeState;
import io.piotree.engine.version.Version;
import io.piotree.entry.Bounds;
import io.piotree.entry.Entry;
import io.piotree.entry.EntryCursor;
import io.piotree.entry.Keys;
import io.piotree.recovery.FlushRange;
import io.piotree.recovery.Operation.Kind;
import io.piotree.storage.OutOfRoomException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.Lock;
import org.jspecify.annotations.Nullable;

/**
 * Chooses where each flush starts and how much it takes. Guarded by the flush lock.
 *
 * <p>Flushes go round the key space. Each range then waits a whole lap, so a leaf's visit brings about twice the
 * entries that emptying the whole OPQ at once would.
 */
final class Sweep {
    /** For one flush. Each takes at least a block, and a place in its records. */
    private static final int MOST_TREES = 512;

    private final StoreParts store;
    private final Pacer pacer;
    private final RangeCuts cuts;
    private final Pushdowns pushdowns;
    private Position next = Position.START;

    /** The old entry that the last flush for the log was heading for. */
    private @Nullable Position sought;
    /** bcnt, or less while flushes lack the room or the memory for that many. */
    private int count;

    private volatile boolean stuck;

    Sweep(StoreParts store, Pacer pacer, RangeCuts cuts, Pushdowns pushdowns) {
        this.cuts = cuts;
        this.pushdowns = pushdowns;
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
        flushFrom(next, Flush.Aim.ROOM);
    }

    /**
     * Goes on towards the next entry that was logged before this LSN, and skips to it if one flush has not got
     * there: ascending keys can keep the sweep from ever doing so. Skipping at once would leave gaps, and the
     * flushes that came back for those would bring their neighbours' leaves almost nothing.
     */
    void flushOldest(long lsn, Flush.Aim aim) throws IOException {
        Position old = firstBefore(lsn, next);
        if (old == null) {
            old = firstBefore(lsn, Position.START);
            next = Position.START;
        }
        Position start = old != null && old.equals(sought) ? old : next;
        sought = old;
        flushFrom(start, aim);
    }

    private @Nullable Position firstBefore(long lsn, Position from) throws IOException {
        return store.commits()
                .versions()
                .readQueue(version -> Optional.ofNullable(firstBefore(version, lsn, from)))
                .orElse(null);
    }

    private static @Nullable Position firstBefore(Version version, long lsn, Position from) throws IOException {
        for (TreeState tree : version.catalogue().queuedFrom(from.tree())) {
            byte[] key = tree.queue().firstKeyBefore(lsn, tree.id() == from.tree() ? from.key() : Keys.LEAST);
            if (key != null) {
                return new Position(tree.id(), key);
            }
        }
        return null;
    }

    /** Goes round to the start if nothing is queued from there on. */
    private void flushFrom(Position start, Flush.Aim aim) throws IOException {
        Version version = store.commits().current();
        Position from = firstBefore(Long.MAX_VALUE, start) == null ? Position.START : start;
        List<FlushRange> ranges = new ArrayList<>();
        Iterator<TreeState> trees = version.catalogue().queuedFrom(from.tree()).iterator();
        while (trees.hasNext() && ranges.size() < MOST_TREES) {
            TreeState tree = trees.next();
            if (!tree.queue().isEmpty()) {
                ranges.add(new FlushRange(tree.id(), tree.id() == from.tree() ? from.key() : Keys.LEAST, null));
            }
        }
        Position end = flushWithin(ranges, aim);
        next = end == null ? Position.START : end;
    }

    /**
     * Does one flush of these ranges, and returns where it ended; or null if nothing is queued in them. If not even one
     * entry finds room, it flushes deletes from elsewhere, which may use the reserve and so win room.
     */
    @Nullable
    Position flushWithin(List<FlushRange> ranges, Flush.Aim aim) throws IOException {
        store.retired().reclaim();
        Lock turn = store.memory().flushTurn();
        turn.lock();
        try {
            Position end = flushWhatFits(ranges, aim);
            stuck = false;
            return end;
        } catch (OutOfRoomException e) {
            stuck = true;
            FlushRange deletes =
                    store.commits().versions().readQueue(Sweep::fromFirstDelete).orElseThrow(() -> e);
            flushWhatFits(List.of(deletes), Flush.Aim.DELETES);
            // A delete may have replaced the put meanwhile, and with nothing queued no later flush would clear this.
            stuck = store.commits().current().queueBytes() > 0;
            return ranges.isEmpty() ? null : Position.of(ranges.get(0));
        } finally {
            turn.unlock();
        }
    }

    private @Nullable Position flushWhatFits(List<FlushRange> ranges, Flush.Aim aim) throws IOException {
        return pushdowns
                .makingWay(() ->
                        Excisions.despiteDamage(store, ranges, () -> Optional.ofNullable(flushOrHalve(ranges, aim))))
                .orElse(null);
    }

    private @Nullable Position flushOrHalve(List<FlushRange> ranges, Flush.Aim aim) throws IOException {
        int bcnt = store.settings().bcnt();
        for (int limit = aim == Flush.Aim.DELETES ? bcnt : count; ; ) {
            Flush flush = choose(ranges, limit, aim);
            long started = System.nanoTime();
            if (flush.entries() == 0) {
                return null;
            }
            try {
                Flush.Result result = flush.run();
                pacer.flushed(result.bytes(), System.nanoTime() - started);
                // Entries that it has no memory for are copied in vain.
                count = (int) Math.min(
                        bcnt,
                        result.entries() < flush.entries()
                                ? Math.max(result.entries() * 5L / 4 + 1, limit / 2)
                                : 2L * limit);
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

    /** A flush copies its entries, so it keeps no page of the OPQ while it runs. */
    private Flush choose(List<FlushRange> ranges, int limit, Flush.Aim aim) throws IOException {
        return store.commits().readToFlush(version -> {
            store.feed().beforeFreeingValuesOf(version);
            cuts.cutAll(version);
            return new Flush(store, version, ranges, limit, aim);
        });
    }

    private static Optional<FlushRange> fromFirstDelete(Version version) throws IOException {
        for (TreeState tree : version.catalogue().queuedFrom(0)) {
            EntryCursor queue = version.queued(tree.id(), Bounds.ALL);
            for (Entry queued = queue.next(); queued != null; queued = queue.next()) {
                if (queued.kind() == Kind.DELETE) {
                    return Optional.of(new FlushRange(tree.id(), queued.key(), null));
                }
            }
        }
        return Optional.empty();
    }
}
