package io.piotree.engine.write;

import io.piotree.engine.commit.Commits;
import io.piotree.engine.commit.Commits.Outcome;
import io.piotree.engine.commit.ReadSet;
import io.piotree.engine.commit.Write;
import io.piotree.engine.flush.FlushScheduler;
import io.piotree.engine.flush.Mender;
import io.piotree.engine.flush.StoreParts;
import io.piotree.engine.read.Handles;
import io.piotree.engine.staging.WriteCounts;
import io.piotree.entry.Entry;
import io.piotree.entry.Tag;
import io.piotree.recovery.FlushRange;
import io.piotree.recovery.LogicalRedo;
import io.piotree.recovery.Operation;
import io.piotree.recovery.Operation.Kind;
import io.piotree.storage.Allocation;
import io.piotree.storage.Counter;
import io.piotree.storage.OutOfRoomException;
import io.piotree.storage.OutsideValue;
import io.piotree.storage.WriteStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/**
 * Takes a caller's write to the log. It first finds room, in the OPQ, the log and the data file, holding no lock; a
 * writer that finds none stalls, and makes room itself.
 */
public final class WritePath {
    /** Long values are logged only where the OPQ holds enough of them for a flush to be a batch. */
    private static final int LEAST_IN_A_BATCH = 16;

    private final StoreParts store;
    private final Commits commits;
    private final FlushScheduler flusher;
    private final Handles handles;
    private final Mender mender;
    private final Turns turns = new Turns();

    /**
     * The writers that have found no room. Others let them go first, or small writes could starve a large batch. Those
     * others do not count, or they would hold up the next in their turn, for ever.
     */
    private final AtomicInteger shortOfRoom = new AtomicInteger();

    private final LongAdder stallNanos = new LongAdder();

    public WritePath(StoreParts store, FlushScheduler flusher, Handles handles, Mender mender) {
        this.mender = mender;
        this.handles = handles;
        this.store = store;
        this.commits = store.commits();
        this.flusher = flusher;
    }

    /** Unless the outcome is that it is logged, some of what was read has changed, or may have. */
    public Outcome write(LogicalRedo record, WriteCounts counts, @Nullable ReadSet reads) throws IOException {
        mender.ensureWritable();
        turns.giveWay(record.operations());
        int longest = 0;
        for (Operation operation : record.operations()) {
            longest = Math.max(longest, mayGoOutside(operation) ? operation.value().length : 0);
        }
        // To log a value writes it twice, but in large batches and with no wait. That pays while it is short.
        boolean writesValues = longest > Operation.MAX_LOGGED_VALUE
                || (longest > 0 && counts.wholeBytes() > store.largestWrite() / LEAST_IN_A_BATCH);
        Outcome outcome = writesValues ? writeWithValues(record, reads) : commit(new Write(record, null, reads));
        if (outcome == Outcome.LOGGED) {
            counts.addTo(store.counters());
        } else {
            // The write that won may not be visible yet, and until it is a second try would fare the same.
            commits.settle();
        }
        return outcome;
    }

    /** Takes a range that is not empty. Returns false if its bounds are too long for the log. */
    boolean deleteRange(FlushRange range) throws IOException {
        Write write = new Write(LogicalRedo.deleting(List.of(range)), null, null);
        if (write.bytes > store.largestWrite()) {
            return false;
        }
        commit(write);
        return true;
    }

    public Turns turns() {
        return turns;
    }

    public long stallNanos() {
        return stallNanos.sum();
    }

    private static boolean mayGoOutside(Operation operation) {
        return operation.value().length > Operation.MAX_INLINE_VALUE && !Tag.isOperands(operation);
    }

    private Outcome writeWithValues(LogicalRedo record, @Nullable ReadSet reads) throws IOException {
        return flusher.winningSpace(() -> {
            try (Allocation values = store.space().allocate(false)) {
                Write.Values written = new Write.Values(values, store.health().generation());
                return commit(new Write(
                        LogicalRedo.of(record.ranges(), moveValuesOutside(record.operations(), values)),
                        written,
                        reads));
            }
        });
    }

    /** The values can be read before the log refers to them, and its next sync makes them durable. */
    private List<Operation> moveValuesOutside(List<Operation> operations, Allocation values) throws IOException {
        List<Operation> moved = new ArrayList<>();
        WriteStream writes = new WriteStream(store.data());
        try {
            for (Operation operation : operations) {
                if (mayGoOutside(operation)) {
                    Entry put = Entry.of(operation);
                    OutsideValue value = OutsideValue.write(
                            put.payloadToRead(), store.settings().shape().compresses(), store.data(), values, writes);
                    moved.add(new Operation(
                            Kind.PUT_OUTSIDE, operation.tree(), operation.key(), put.tagged(value.encode())));
                } else {
                    moved.add(operation);
                }
            }
            writes.finish();
        } finally {
            writes.abandon();
        }
        store.data().noteValues();
        return moved;
    }

    private Outcome commit(Write write) throws IOException {
        Outcome outcome = findRoom(write);
        for (; outcome == Outcome.FENCED; outcome = findRoom(write)) {
            // Not as one who is short of room, behind whom every other writer would wait too.
            flusher.giveWay();
        }
        if (outcome == Outcome.LOGGED) {
            commits.await(write);
            store.memory().afterWrite(write.bytes);
            flusher.work().noteWhatDies(write.record, write.lsn);
            flusher.shortenChains(write.record);
            flusher.afterWrite(write.bytes);
            handles.releaseDropped();
        }
        return outcome;
    }

    private Outcome findRoom(Write write) throws IOException {
        Outcome outcome = shortOfRoom.get() == 0 ? offer(write) : null;
        return outcome == null || outcome.lacksRoom() ? stall(write, outcome) : outcome;
    }

    private Outcome offer(Write write) throws IOException {
        return hasSpaceFor(write) ? commits.offer(write, false) : Outcome.QUEUE_FULL;
    }

    /** {@code refusal} is null if the write has yet to be offered. */
    private Outcome stall(Write write, @Nullable Outcome refusal) throws IOException {
        store.counters().add(Counter.STALLS, 1);
        long started = System.nanoTime();
        try {
            Outcome outcome = refusal;
            if (outcome == null) {
                flusher.giveWay();
                outcome = offer(write);
            }
            return outcome.lacksRoom() ? makeRoomAndOffer(write) : outcome;
        } finally {
            stallNanos.add(System.nanoTime() - started);
        }
    }

    private Outcome makeRoomAndOffer(Write write) throws IOException {
        shortOfRoom.incrementAndGet();
        flusher.lock();
        try {
            store.health().checkWritable();
            if (!hasSpaceFor(write)) {
                flusher.winSpace();
                if (!hasSpaceFor(write)) {
                    throw store.health().outOfRoom();
                }
            }
            for (boolean overdraw = false; ; ) {
                Outcome outcome = commits.offer(write, overdraw);
                if (outcome == Outcome.QUEUE_FULL) {
                    overdraw = !relieveQueue(write);
                } else if (outcome == Outcome.LOG_FULL) {
                    flusher.work().relieveLog();
                } else {
                    return outcome;
                }
            }
        } finally {
            // First, since a writer that the unlock wakes may take this one's core, and would give way to it in vain.
            shortOfRoom.decrementAndGet();
            flusher.unlock();
        }
    }

    /**
     * Returns false if the OPQ is full of puts that find no room. Deletes are the way out, and only the log bounds
     * them.
     */
    private boolean relieveQueue(Write write) throws IOException {
        try {
            flusher.work().relieveQueue();
            return true;
        } catch (OutOfRoomException e) {
            if (!write.onlyDeletes) {
                throw e;
            }
            return false;
        }
    }

    /** A put is taken only while the data file has room for what the OPQ holds, twice over. Deletes always are. */
    private boolean hasSpaceFor(Write write) throws IOException {
        return write.onlyDeletes
                || (!flusher.work().isStuck()
                        && store.space().keepFree(2 * (commits.current().queueBytes() + write.bytes)));
    }
}
