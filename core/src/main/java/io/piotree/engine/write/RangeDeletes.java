package io.piotree.engine.write;

import io.piotree.engine.commit.IoCall;
import io.piotree.engine.config.Settings;
import io.piotree.engine.flush.FlushScheduler;
import io.piotree.engine.flush.StoreParts;
import io.piotree.engine.read.Scan;
import io.piotree.engine.version.Catalogue;
import io.piotree.entry.Bounds;
import io.piotree.io.DamagedFileException;
import io.piotree.recovery.FlushRange;
import io.piotree.recovery.Operation;
import io.piotree.storage.Counter;
import io.piotree.storage.OutOfRoomException;
import java.io.IOException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Deletes a range of keys, or a whole tree. A few keys are deleted one by one. More are queued as one range, which the
 * background {@linkplain io.piotree.engine.flush.RangeCuts cuts out}.
 */
public record RangeDeletes(StoreParts store, FlushScheduler flusher, WritePath writer) {
    /** About where a write of the deletes, and their flush, come to cost what a cut does. */
    private static final int FEW_KEYS = 128;

    public void delete(int tree, Bounds range, IoCall<OptimisticTransaction> attempts) throws IOException {
        Bounds bounds = shortened(range);
        boolean logged = false;
        try {
            logged = deleteFew(tree, bounds, attempts) || writer.deleteRange(bounds.in(tree));
        } catch (OutOfRoomException e) {
            // A cut may be the only way to win room, and it needs none in the redo log.
        }
        if (!logged) {
            flusher.exclusively(() -> cutNow(bounds.in(tree), false));
        }
        store.counters().add(Counter.RANGE_DELETES, 1);
    }

    public boolean drop(String name) throws IOException {
        flusher.lock();
        try {
            store.health().checkWritable();
            int tree = store.commits().current().catalogue().find(name);
            if (tree != Catalogue.NO_TREE) {
                cutNow(FlushRange.all(tree), true);
            }
            return tree != Catalogue.NO_TREE;
        } finally {
            flusher.unlock();
        }
    }

    private void cutNow(FlushRange range, boolean drop) throws IOException {
        store.commits().current().catalogue().checkNotDropped(range.tree());
        flusher.work().cutNow(range, drop);
    }

    private boolean deleteFew(int tree, Bounds bounds, IoCall<OptimisticTransaction> attempts) throws IOException {
        try (OptimisticTransaction attempt = attempts.run();
                Scan scan = attempt.probe(tree, bounds)) {
            long bytes = 0;
            for (int keys = 1; scan.next(); keys++) {
                byte[] key = scan.key();
                bytes += Settings.batchBytes(key.length, 0);
                if (keys > FEW_KEYS || bytes > store.settings().queueBytes() / 8 || bytes > store.largestWrite()) {
                    return false;
                }
                attempt.add(Operation.delete(tree, key));
            }
            return attempt.commit();
        } catch (DamagedFileException e) {
            // A cut needs only the ends of the range, and gets past damage there.
            return false;
        }
    }

    /** A range as the log takes it, or null if it has no key. */
    static @Nullable FlushRange toLog(int tree, Bounds range) {
        Bounds bounds = shortened(range);
        return bounds.isEmpty() ? null : bounds.in(tree);
    }

    private static Bounds shortened(Bounds range) {
        byte[] high = range.high();
        return new Bounds(shortened(range.low()), high == null ? null : shortened(high), false);
    }

    /** A bound goes into the log. Beyond the longest key, only the fact that it is longer matters. */
    private static byte[] shortened(byte[] bound) {
        return Arrays.copyOf(bound, Math.min(bound.length, Operation.MAX_KEY + 1));
    }
}
