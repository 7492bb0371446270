package io.piotree.recovery;

import io.piotree.cipher.Encryption;
import io.piotree.io.DamagedFileException;
import io.piotree.io.DiskFile;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The first pass. From the checkpoint it applies each finished flush, finds the one that was not finished, and finds
 * where both logs end. It writes nothing.
 *
 * @param unfinished the images of the flush that has a start but no end and no abort, or null if there is none
 */
record Analysis(
        LogLayout redoLog,
        LogLayout flushLog,
        Coverage coverage,
        @Nullable List<UndoImage> unfinished) {
    /** An outside value whose operation is to be redone. The LSN is that of its write's first part. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared or hashed.
    private record Value(long lsn, byte[] reference, Decoder source) {}

    /** {@code synced} is how far the redo log is known to be durable, apart from what the files show. */
    static Analysis run(
            Checkpoint checkpoint,
            DiskFile redoFile,
            DiskFile flushFile,
            Encryption encryption,
            long synced,
            OutsideValues values,
            Recoverable store)
            throws IOException {
        Coverage coverage = checkpoint.coverage().copy();
        try (LogReader flushes = new LogReader(flushFile, checkpoint.flushLog(), encryption);
                LogReader writes = new LogReader(redoFile, checkpoint.redoLog(), encryption)) {
            List<UndoImage> unfinished = applyFlushes(flushes, coverage, store);
            List<Value> queued = new ArrayList<>();
            long whole = readWrites(writes, coverage, queued);
            requireReach(writes, coverage);
            long durable = Math.max(synced, Math.max(writes.synced(), coverage.highestLsn()));
            if (whole < Math.min(durable, writes.end())) {
                throw writes.damageAtEnd("a write that had been synced lacks its last part");
            }
            long end = firstTorn(queued, durable, whole, values);
            for (Value value : queued) {
                if (value.lsn() < end) {
                    store.reserveValue(value.reference(), value.source());
                }
            }
            return new Analysis(
                    checkpoint.redoLog().endingAt(end).seal(),
                    checkpoint.flushLog().endingAt(flushes.end()).seal(),
                    coverage,
                    unfinished);
        }
    }

    /** Returns the images of the flush that was not finished, if there is one. */
    static @Nullable List<UndoImage> applyFlushes(LogReader log, Coverage coverage, Recoverable store)
            throws IOException {
        FlushRecords flushes = new FlushRecords();
        while (log.next()) {
            List<FlushStart> ended = flushes.take(log);
            if (ended != null) {
                store.applyFlush(log.body());
                ended.forEach(coverage::add);
            }
        }
        return flushes.unfinished();
    }

    /** Takes a redo log that has been read to its end. */
    static void requireReach(LogReader writes, Coverage coverage) throws DamagedFileException {
        if (writes.end() < coverage.highestLsn()) {
            throw writes.damageAtEnd("the log ends before a write that a flush has taken");
        }
    }

    /** Notes the values that are queued, and returns where the last whole write ends. */
    private static long readWrites(LogReader log, Coverage coverage, List<Value> values) throws IOException {
        boolean inParts = false;
        long start = 0;
        while (log.next()) {
            Decoder body = log.body();
            if (log.type() != LogRecord.REDO_PART
                    && log.type() != LogRecord.REDO_LAST_PART
                    && (log.type() != LogRecord.REDO || inParts)) {
                throw body.damage("a record of type " + log.type() + " is out of place");
            }
            start = inParts ? start : log.lsn();
            inParts = log.type() == LogRecord.REDO_PART;
            for (Operation operation : LogicalRedo.decode(body).operations()) {
                if (operation.kind() == Operation.Kind.PUT_OUTSIDE && !coverage.covers(operation, log.lsn())) {
                    values.add(new Value(start, operation.value(), body));
                }
            }
        }
        return inParts ? start : log.end();
    }

    /** Past the last sync, a record can have reached the device without its value. The log then ends before it. */
    private static long firstTorn(List<Value> queued, long synced, long end, OutsideValues values) throws IOException {
        for (Value value : queued) {
            if (value.lsn() >= synced && !values.isIntact(value.reference())) {
                return value.lsn();
            }
        }
        return end;
    }
}
