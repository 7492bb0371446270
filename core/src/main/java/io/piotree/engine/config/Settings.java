package io.piotree.engine.config;

import io.piotree.engine.memory.Budget;
import io.piotree.engine.memory.Portions;
import io.piotree.entry.Tag;
import io.piotree.recovery.LogSizes;
import io.piotree.recovery.Operation;
import io.piotree.storage.OutsideValue;
import io.piotree.storage.Tuning;
import io.piotree.tree.node.Shape;
import io.piotree.tree.search.Helpers;
import java.time.InstantSource;
import javax.crypto.SecretKey;
import org.jspecify.annotations.Nullable;

/**
 * A store's options with every default worked out.
 *
 * @param spare whether the machine's spare memory caches what the budget cannot
 * @param clock null if none was given
 * @param changeRetention {@link #AS_STORED} if none was given
 * @param key what the store was opened with; null unless it is encrypted
 * @param shared the budget of {@code memoryBudget} bytes that it shares with other stores, or null for one of its own
 * @param background where flushes and their helpers run; null to do all on the callers' threads, and to have flushes
 *     wait for {@link io.piotree.engine.Engine#step} or for a writer that needs room
 */
public record Settings(
        long memoryBudget,
        boolean spare,
        long queueBytes,
        int logBytes,
        Commit commit,
        Shape shape,
        int speriod,
        int bcnt,
        int pioMax,
        int ioUnit,
        SelfTuning tuning,
        @Nullable InstantSource clock,
        long changeRetention,
        @Nullable SecretKey key,
        @Nullable Budget shared,
        @Nullable Background background) {
    /** How far a write has got when it returns. */
    public enum Commit {
        SYNCED,
        WRITTEN,
        LOGGED
    }

    public static final long AS_STORED = -1;
    public static final long USUAL_RETENTION = 256 << 20;
    public static final int MIN_QUEUE = 4 << 10;
    public static final int USUAL_BCNT = 20_000;

    /** Large enough for any one operation, but for the longest keys. */
    public static final int MIN_BATCH_LIMIT = 16 << 10;

    public static long defaultQueueBytes(long memoryBudget) {
        return Portions.queueBytes(memoryBudget, 1);
    }

    public static int defaultLogBytes(long queueBytes) {
        return (int) Math.max(Math.min(3 * queueBytes, LogSizes.MAX), 4 << 20);
    }

    /** With what the store remembers in place of the sizes that the caller left open. */
    public Settings tunedBy(@Nullable Tuning chosen) {
        if (chosen == null) {
            return this;
        }
        long queue = tuning.queueBytes()
                ? Math.max(MIN_QUEUE, Math.min(queueBytes, chosen.queueBytesFor(memoryBudget)))
                : queueBytes;
        int leaf = tuning.leafSize()
                ? Math.max(Shape.MIN_LEAF, Math.min(shape.leafSize(), chosen.leafSize()))
                : shape.leafSize();
        int segmentLimit = Integer.highestOneBit(Math.max(shape.segmentLimit(), chosen.segmentSize()));
        return new Settings(
                memoryBudget,
                spare,
                queue,
                tuning.logBytes() ? defaultLogBytes(queue) : logBytes,
                commit,
                new Shape(leaf, segmentLimit, shape.nodeSize(), shape.packedAppends(), shape.compresses()),
                speriod,
                bcnt,
                pioMax,
                ioUnit,
                tuning,
                clock,
                changeRetention,
                key,
                shared,
                background);
    }

    public Helpers helpers() {
        return new Helpers(background == null ? null : background.helpers());
    }

    /** What one flush may hold: its entries, the nodes on their paths, and the appends that wait for the log. */
    public int flushBytes() {
        return Portions.ioBytes(memoryBudget);
    }

    /** What is left of that for bupdate, once the entries have their quarter. */
    public long updateBytes() {
        return flushBytes() * 3L / 4;
    }

    /** What one step of a compaction rewrites: several times what a flush takes, so that writers cannot outrun it. */
    public long stepBytes() {
        return Math.min(flushBytes(), 4 * queueBytes);
    }

    /** What the OPQ, the space map and the cache share. The cache has whatever the others leave. */
    public long sharedBytes() {
        return Portions.sharedBytes(memoryBudget, 1);
    }

    /** Small beside the OPQ, so that a tiny one is not filled by a page's slack. */
    public int queuePageBytes() {
        return (int) Math.max(256, Math.min(queueBytes / 16, 8 << 10));
    }

    public LogSizes logSizes() {
        return new LogSizes(logBytes, 4 * flushBytes());
    }

    /** What an operation counts for against the batch limit. */
    public static int batchBytes(int keyLength, int valueLength) {
        int stored = valueLength > Operation.MAX_INLINE_VALUE ? OutsideValue.BYTES : valueLength;
        return Operation.OVERHEAD + keyLength + stored;
    }

    /** Operands stay in the log, however long they are. */
    public static int batchBytes(Operation operation) {
        int length = operation.value().length;
        return Tag.isOperands(operation)
                ? batchBytes(operation.key().length, 0) + length
                : batchBytes(operation.key().length, length);
    }

    public long batchLimit() {
        return Math.max(MIN_BATCH_LIMIT, Math.min(queueBytes / 2, logBytes / 4));
    }
}
