package io.piotree.recovery;

import io.piotree.cipher.Encryption;
import io.piotree.io.DamagedFileException;
import io.piotree.io.Disk;
import io.piotree.io.DiskFile;
import io.piotree.io.NoSpaceException;
import io.piotree.recovery.Operation.Kind;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A store's logs and checkpoints.
 *
 * <p>Logical redo records go to one log, which any thread may use. Flush start, undo, end and abort records go to
 * another, which each checkpoint empties: undo images outweigh the writes they carry but matter only until their flush
 * ends, while a redo record must wait for the sweep. Flushes and checkpoints come from one thread at a time.
 *
 * <p>Want of room is reported by a return value, and changes nothing. After an exception the caller must not write on,
 * but may ask for a {@link #successor}.
 */
public final class Journal implements Closeable {
    /** Returned in place of an LSN. */
    public static final long NO_ROOM = Log.NO_ROOM;

    /** A read of a store that is open waits behind its flushes' writes, so it is long. */
    private static final int LIVE_WINDOW = 16 * LogLayout.GRAIN;

    private static final int MAX_DELETE_RESERVE = 256 << 10;

    /** Supplies the writes that a store still holds in memory. */
    public interface Tail {
        /** Appends records that together do all that was logged from this LSN on. */
        void writeSince(long lsn, Appender log) throws IOException;
    }

    /** Takes the records of a {@link Tail}. */
    public interface Appender {
        void append(LogicalRedo record) throws IOException;
    }

    /** What a journal hands on to the one that recovers from its failure. */
    private record Parts(
            JournalFiles files,
            Encryption encryption,
            LogSizes sizes,
            boolean readOnly,
            OutsideValues values,
            CheckpointSlots slots,
            DiskFile redoFile,
            DiskFile flushFile,
            DiskFile redoSource,
            DiskFile flushSource) {
        static Parts open(
                JournalFiles files,
                Disk disk,
                Encryption encryption,
                LogSizes sizes,
                Disk.Access redo,
                OutsideValues values)
                throws IOException {
            return new Parts(
                    files,
                    encryption,
                    sizes,
                    disk.isReadOnly(),
                    values,
                    files.slots(),
                    files.redoLog(redo),
                    files.flushLog(Disk.Access.BUFFERED),
                    files.redoLog(Disk.Access.DIRECT),
                    files.flushLog(Disk.Access.DIRECT));
        }
    }

    private final Parts parts;
    private final Log redoLog;
    private final Log flushLog;

    // Set before the journal is shared.
    private LogLayout toRedo;
    private int imagesUndone;
    private long earlierBytes;
    private long earlierSyncs;

    // All belong to the thread that flushes.
    private final Coverage coverage;
    private List<FlushStart> running = List.of();
    private long bookmark;

    /**
     * Runs analysis and undo. {@link #redo} comes next. On a read-only disk nothing is written, and the caller must
     * log nothing.
     *
     * @param writesEachRecord whether {@link #write} will follow each append
     */
    public static Journal open(
            Disk disk,
            Encryption encryption,
            LogSizes sizes,
            boolean writesEachRecord,
            OutsideValues values,
            Recoverable store)
            throws IOException {
        JournalFiles files = new JournalFiles(disk);
        try {
            Disk.Access redo = writesEachRecord ? Disk.Access.MAPPED : Disk.Access.BUFFERED;
            return recover(Parts.open(files, disk, encryption, sizes, redo, values), store, null, (lsn, log) -> {});
        } catch (IOException | RuntimeException | Error e) {
            files.close();
            throw e;
        }
    }

    /** For a follower. It recovers nothing and so has no records of its own; those come from its {@link #follower}. */
    public static Journal toFollow(Disk disk, Encryption encryption, OutsideValues values) throws IOException {
        JournalFiles files = new JournalFiles(disk);
        try {
            Parts parts = Parts.open(
                    files, disk, encryption, new LogSizes(LogSizes.MIN, LogSizes.MIN), Disk.Access.BUFFERED, values);
            LogLayout none = LogLayout.empty(0, LogSizes.MIN);
            return new Journal(parts, new Analysis(none, none, new Coverage(), null));
        } catch (IOException | RuntimeException | Error e) {
            files.close();
            throw e;
        }
    }

    /** The state in the newest checkpoint, which another process may be replacing. */
    public Decoder latestState() throws IOException {
        while (true) {
            ByteBuffer headers = parts.slots.headers();
            try {
                Decoder slot = parts.slots.peek().body();
                return slot.nested(Checkpoint.decode(slot, parts.encryption).state());
            } catch (DamagedFileException e) {
                if (parts.slots.headers().equals(headers)) {
                    throw e;
                }
            }
        }
    }

    /** It reads through the page cache, where another process's records are as soon as they are written. */
    public JournalFollower follower(Mirror mirror) {
        return new JournalFollower(
                parts.slots, parts.redoFile, parts.flushFile, parts.encryption, parts.values, mirror);
    }

    /** Waits for a sync that is under way, and refuses all records and syncs from then on. */
    public void stop() {
        redoLog.stop();
        flushLog.stop();
    }

    /**
     * After a failure, recovers as {@link #open} does, from the same files. Whatever the log has lost of the tail is
     * logged again. This journal must have been stopped, and may be asked again until it is {@linkplain #discard
     * discarded}.
     *
     * @throws LostWritesException if the tail cannot be saved
     */
    public Journal successor(Recoverable store, Tail tail) throws IOException {
        Journal next = recover(parts, store, this, tail);
        next.earlierBytes = earlierBytes + redoLog.bytesWritten() + flushLog.bytesWritten();
        next.earlierSyncs = syncs();
        return next;
    }

    private static Journal recover(Parts parts, Recoverable store, @Nullable Journal failed, Tail tail)
            throws IOException {
        CheckpointSlots.Found slot = parts.readOnly ? parts.slots.peek() : parts.slots.read();
        Checkpoint last = Checkpoint.decode(slot.body(), parts.encryption);
        store.restore(slot.body().nested(last.state()), slot.bitmap());

        // A tail that only survived in the page cache is made durable, then read from the device: after a failed
        // sync the cache can show bytes that will never get there.
        if (!parts.readOnly) {
            parts.values.sync();
            parts.redoFile.sync();
            parts.flushFile.sync();
        }
        long synced = failed == null ? 0 : failed.synced();
        Analysis analysis =
                Analysis.run(last, parts.redoSource, parts.flushSource, parts.encryption, synced, parts.values, store);

        Journal journal = new Journal(parts, analysis);
        try {
            if (!parts.readOnly) {
                store.beforeWriting();
                if (failed != null) {
                    journal.takeOver(failed, analysis, tail, store, slot.body());
                }
                Checkpoint resumed = new Checkpoint(
                        journal.redoLog.layoutFrom(0), journal.flushLog.layoutFrom(0), last.coverage(), last.state());
                if (!parts.slots.write(SpaceBitmap.unchanged(slot.bitmap()), resumed.encode(parts.encryption))) {
                    throw new NoSpaceException(parts.redoFile.path());
                }
            }
            journal.imagesUndone = Undo.run(analysis, store, parts.readOnly ? null : journal.flushLog);
            return journal;
        } catch (IOException | RuntimeException | Error e) {
            journal.discard();
            throw e;
        }
    }

    private Journal(Parts parts, Analysis analysis) throws IOException {
        this.parts = parts;
        coverage = analysis.coverage();
        toRedo = analysis.redoLog();
        LogLayout redoes = toRedo.resumed(parts.redoFile.tearUnit(), parts.sizes.redo());
        LogLayout flushes = analysis.flushLog().resumed(parts.flushFile.tearUnit(), parts.sizes.flush());
        redoLog = new Log(parts.redoFile, redoes, parts.encryption, parts.values::sync);
        flushLog = new Log(parts.flushFile, flushes, parts.encryption, () -> {});
        bookmark = flushLog.head();
    }

    /** The tail goes into a span that no checkpoint names yet, so a crash leaves all of it or none. */
    private void takeOver(Journal failed, Analysis found, Tail tail, Recoverable store, Decoder source)
            throws IOException {
        if (failed.flushLog.isLastIn(found.flushLog())
                && found.flushLog().last().end() < failed.flushLog.synced()) {
            throw new LostWritesException("the device has lost a flush that it had synced");
        }
        // Otherwise a later checkpoint has landed, and it has the tail.
        if (failed.redoLog.isLastIn(toRedo)) {
            // As one write, since the tail no longer tells apart those that it was made of.
            long start = redoLog.head();
            tail.writeSince(toRedo.last().end(), record -> {
                reserveValues(record, store, source);
                logAgain(LogRecord.REDO_PART, record);
            });
            if (redoLog.head() > start) {
                logAgain(LogRecord.REDO_LAST_PART, LogicalRedo.of(List.of()));
            }
            redoLog.sync(redoLog.head());
            toRedo = redoLog.layoutFrom(0).seal();
        }
    }

    private void logAgain(int type, LogicalRedo record) throws IOException {
        Encoder body = record.encode();
        if (!redoLog.ringHolds(redoLog.lengthOf(body))) {
            throw new LostWritesException("the log has no room for the writes that it lost");
        } else if (redoLog.append(type, body, 0) == NO_ROOM) {
            throw new NoSpaceException(parts.redoFile.path());
        }
    }

    private void reserveValues(LogicalRedo record, Recoverable store, Decoder source) throws IOException {
        for (Operation operation : record.operations()) {
            if (operation.kind() == Kind.PUT_OUTSIDE) {
                if (!parts.values.isIntact(operation.value())) {
                    throw new LostWritesException("the device has lost a large value that had yet to be synced");
                }
                store.reserveValue(operation.value(), source);
            }
        }
    }

    public Redo.Counts redo(Redo.Target target) throws IOException {
        try (LogReader log = reader(toRedo)) {
            return Redo.run(log, coverage, target);
        }
    }

    /**
     * Reads the synced writes that start from one LSN up to another. Any thread may, but must not believe the outcome
     * if the log's {@link #start} has passed the first meanwhile.
     */
    public LoggedWrites read(long from, long to) throws IOException {
        return new LoggedWrites(
                new LogReader(parts.redoSource, redoLog.layoutFrom(from).seal(), parts.encryption, LIVE_WINDOW), to);
    }

    private LogReader reader(LogLayout redoes) throws IOException {
        return new LogReader(parts.redoSource, redoes, parts.encryption);
    }

    /** How many undo images this open wrote back. */
    public int imagesUndone() {
        return imagesUndone;
    }

    /**
     * Buffers a logical redo record, and returns its LSN or {@link #NO_ROOM}. The last of the room is kept for records
     * that only delete, which are the way out of a full disk.
     */
    public long append(Encoder operations, boolean onlyDeletes) throws IOException {
        // A tail that is logged again starts on a fresh tear unit.
        int spare = Math.min(2 * redoLog.tearUnit(), redoLog.capacity() / 8);
        spare += onlyDeletes ? 0 : Math.min(MAX_DELETE_RESERVE, redoLog.capacity() / 8);
        return redoLog.append(LogRecord.REDO, operations, spare);
    }

    /** Where the record appended at this LSN ends. */
    public long endOf(long lsn, Encoder operations) {
        return lsn + redoLog.lengthOf(operations);
    }

    /** Where its second part starts. */
    public long afterFirstPart(long lsn, Encoder operations) {
        return lsn + redoLog.lengthOf(1, operations.partStart(1));
    }

    /** Makes the redo records so far survive the process. */
    public void write() throws IOException {
        redoLog.write();
    }

    /** Makes the redo records before this LSN survive power loss. */
    public void sync(long lsn) throws IOException {
        redoLog.sync(lsn);
    }

    /** The oldest LSN that the redo log still holds. */
    public long start() {
        return redoLog.start();
    }

    public long head() {
        return redoLog.head();
    }

    public long synced() {
        return redoLog.synced();
    }

    /** Whether the redo log is as a restart leaves it, so that no more room can be won. */
    public boolean isFresh() {
        return redoLog.isFresh();
    }

    /** Whether both logs are, so that the last checkpoint alone describes the store. */
    public boolean isEmpty() {
        return redoLog.isFresh() && flushLog.isFresh();
    }

    public int capacity() {
        return redoLog.capacity();
    }

    /**
     * Logs flush start, once for each LSN that the flush takes its ranges up to; and the images, durably if there are
     * any. Returns false if the flush log has no room.
     */
    public boolean startFlush(List<FlushStart> flush, List<UndoImage> images) throws IOException {
        List<Encoder> starts = flush.stream().map(FlushStart::encode).toList();
        long bytes = starts.stream().mapToLong(flushLog::lengthOf).sum();
        for (UndoImage image : images) {
            bytes += flushLog.lengthOf(1, UndoImage.OVERHEAD + image.bytes().length);
        }
        // A flush that has started can always be aborted, by this process or by recovery.
        if (!flushLog.makeRoom(bytes + 2L * flushLog.tearUnit())) {
            return false;
        }
        running = flush;
        for (Encoder start : starts) {
            flushLog.append(LogRecord.FLUSH_START, start);
        }
        for (UndoImage image : images) {
            flushLog.append(LogRecord.FLUSH_UNDO, image.encode());
        }
        if (!images.isEmpty()) {
            flushLog.sync(flushLog.head());
        }
        return true;
    }

    /**
     * Logs and syncs flush end; the data must be durable already. Returns false if the flush log has no room, and then
     * the flush takes effect with the checkpoint that the caller must make next.
     */
    public boolean endFlush(Encoder effects) throws IOException {
        for (FlushStart flush : running) {
            // The leaves must never be ahead of the log, or a crash would leave more than a prefix of the writes.
            redoLog.sync(flush.lsn());
            coverage.add(flush);
        }
        running = List.of();
        bookmark = flushLog.head();
        if (flushLog.append(LogRecord.FLUSH_END, effects.number(redoLog.synced()), 0) == NO_ROOM) {
            return false;
        }
        flushLog.sync(flushLog.head());
        return true;
    }

    /** A follower's bookmark is below this if it lacks the last flush that has ended, and otherwise soon is not. */
    public long bookmark() {
        return bookmark;
    }

    /** Gives up the running flush. Whatever it wrote over live bytes must be whole and durable. */
    public void abortFlush() throws IOException {
        running = List.of();
        Undo.logAbort(flushLog);
    }

    /**
     * Records the store's state, empties the flush log and releases the redo log before {@code oldest}. No flush may
     * be running. Returns false if the device has no room.
     */
    public boolean checkpoint(byte[] state, SpaceBitmap bitmap, long oldest) throws IOException {
        // An operation that a later one has replaced in the queue is about to be forgotten, so the later must last.
        redoLog.sync(redoLog.head());
        return checkpoint(state, bitmap, redoLog.layoutFrom(oldest), false);
    }

    /**
     * A checkpoint for when every write is flushed and none can start. The redo log starts again at the beginning of
     * its file.
     *
     * @param closing records that nothing follows, so the next open need not look for a tail
     */
    public boolean restart(byte[] state, SpaceBitmap bitmap, boolean closing) throws IOException {
        return checkpoint(state, bitmap, LogLayout.empty(redoLog.head(), parts.sizes.redo()), closing);
    }

    private boolean checkpoint(byte[] state, SpaceBitmap bitmap, LogLayout redoes, boolean closing) throws IOException {
        LogLayout flushes = LogLayout.empty(flushLog.head(), parts.sizes.flush());
        // Safe even if this finds no room: the next checkpoint that is written will start no earlier.
        coverage.forgetBefore(redoes.start());
        Checkpoint checkpoint = closing
                ? new Checkpoint(redoes.seal(), flushes.seal(), coverage, state)
                : new Checkpoint(redoes, flushes, coverage, state);
        if (!parts.slots.write(bitmap, checkpoint.encode(parts.encryption))) {
            return false;
        }
        redoLog.adopt(redoes);
        flushLog.adopt(flushes);
        return true;
    }

    /** Takes the room for a checkpoint ahead. Returns false if the device has none. The flushing thread's to call. */
    public boolean makeRoomForCheckpoint(long stateBytes, SpaceBitmap bitmap) throws IOException {
        return parts.slots.makeRoom(Math.toIntExact(SlotImage.PAGE + bitmap.length() + stateBytes));
    }

    /** Shortens the file of each log that has just been restarted. */
    public void trim() throws IOException {
        redoLog.trim(JournalFiles.MIN_LOG_FILE);
        flushLog.trim(JournalFiles.MIN_LOG_FILE);
    }

    /** Checks the checkpoint slots, and every redo record that has been synced. The flushing thread's to call. */
    public void verify() throws IOException {
        // A crash may have left the slots apart, and only an open that writes brings them together.
        if (!parts.readOnly) {
            parts.slots.verify();
        }
        try (LogReader log = reader(redoLog.layoutFrom(redoLog.start()).seal())) {
            while (log.next()) {
                LogicalRedo.decode(log.body());
            }
        }
    }

    public long bytesWritten() {
        return earlierBytes + redoLog.bytesWritten() + flushLog.bytesWritten() + parts.slots.bytesWritten();
    }

    /** How often the redo log has been synced. */
    public long syncs() {
        return earlierSyncs + redoLog.syncs();
    }

    /** Gives back its buffers, and leaves the files to its predecessor or its successor. */
    public void discard() {
        redoLog.close();
        flushLog.close();
    }

    @Override
    public void close() throws IOException {
        discard();
        parts.files.close();
    }
}
