package io.piotree.recovery;

import io.piotree.cipher.Encryption;
import io.piotree.io.DiskFile;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Recovery that never ends, of a journal that another process may be writing. It writes nothing. One user at a time.
 *
 * <p>Roots and a prefix of the redo log are one moment of the store if the prefix has all that was synced when those
 * roots were logged, and nothing that came after the next. So each round first finds how far the redo log goes, then
 * takes every flush that has ended, and only then redoes.
 */
public final class JournalFollower implements AutoCloseable {
    /** A follower that is behind shows a new moment after about so much of the log. */
    private static final int BYTES_A_ROUND = 1 << 20;

    private final CheckpointSlots slots;
    private final DiskFile redoFile;
    private final DiskFile flushFile;
    private final Encryption encryption;
    private final OutsideValues values;
    private final Mirror mirror;

    /** Null before the first round, and after one that has failed. */
    private @Nullable Since since;

    /** The slots', from just before it last tried to read them. */
    private ByteBuffer headers = ByteBuffer.allocate(0);

    private boolean isOvertaken;
    private @Nullable WriteScout scout;
    /** The mirror has every record before this LSN. */
    private long redone;
    /** And its roots need every one before this. */
    private long needed;

    /** One checkpoint, and the flushes after it. */
    private static final class Since {

        /** The flush log's, which each checkpoint draws anew. */
        final long salt;

        final LogLayout redoLog;
        final Coverage coverage;
        final LogReader flushLog;
        final FlushRecords flushes = new FlushRecords();
        /** Whether this may be what power loss has left: no writer has been seen at work. */
        boolean isSuspect;

        boolean hasReachedEnd;
        long bookmark;

        Since(Checkpoint checkpoint, LogReader flushLog, boolean isSuspect) {

            this.salt = checkpoint.flushLog().last().salt();
            this.redoLog = checkpoint.redoLog();
            this.coverage = checkpoint.coverage();
            this.flushLog = flushLog;
            this.isSuspect = isSuspect;
            this.bookmark = checkpoint.flushLog().last().start();
        }
    }

    JournalFollower(
            CheckpointSlots slots,
            DiskFile redoFile,
            DiskFile flushFile,
            Encryption encryption,
            OutsideValues values,
            Mirror mirror) {
        this.slots = slots;
        this.redoFile = redoFile;
        this.flushFile = flushFile;
        this.encryption = encryption;
        this.values = values;
        this.mirror = mirror;
    }

    /**
     * Brings the mirror to a later moment, or the same one, whose bookmark it holds. Returns whether there may be more
     * already. After an exception the mirror is of no moment, and the next round starts it afresh.
     */
    public boolean advance() throws IOException {
        while (true) {
            try {
                return round();
            } catch (IOException e) {
                // A checkpoint lets the writer overwrite or shorten whatever was being read.
                if (!hasNewCheckpoint(e)) {
                    close();
                    throw e;
                }
                dropScout();
                isOvertaken = true;
            } catch (RuntimeException | Error e) {
                close();
                throw e;
            }
        }
    }

    /** How far the writer's log can have gone when the mirror was last given a checkpoint. */
    public long horizon() {
        return since == null ? 0 : since.redoLog.start() + since.redoLog.capacity();
    }

    public long redone() {
        return redone;
    }

    /** The files stay open, and another round would start the mirror afresh. */
    @Override
    public void close() {
        dropScout();
        if (since != null) {
            since.flushLog.close();
            since = null;
        }
    }

    private boolean hasNewCheckpoint(IOException failure) {
        try {
            return !slots.headers().equals(headers);
        } catch (IOException also) {
            failure.addSuppressed(also);
            return false;
        }
    }

    private boolean round() throws IOException {
        if (scout != null) {
            scout.walk(BYTES_A_ROUND);
        }
        Since now = takeRoots();
        long to = Math.max(needed, scout == null ? redone : scout.whole());
        if (redone < to) {
            try (LogReader log = new LogReader(
                    redoFile, now.redoLog.endingAt(to).startingAt(redone).seal(), encryption)) {
                Redo.run(log, now.coverage, (lsn, end, record, source) -> {
                    if (!log.body().hasMore()) {
                        mirror.flushMark(lsn);
                    }
                    mirror.redo(lsn, end, record, source);
                    redone = end;
                });
            }
            redone = to;
        }
        if (scout == null || scout.whole() < redone) {
            dropScout();
            scout = new WriteScout(
                    new LogReader(redoFile, now.redoLog.startingAt(redone), encryption), now.isSuspect ? values : null);
        }
        return !scout.isAtEnd();
    }

    /** The writer looks for bookmarks only after it has logged new roots, so one holds if there are none after it. */
    private Since takeRoots() throws IOException {
        Since now = since == null || isOvertaken ? takeCheckpoint() : since;
        while (true) {
            boolean wasHeld = mirror.hasHeld(now.bookmark);
            boolean flushed = takeFlushes(now);
            if (!slots.headers().equals(headers)) {
                now = takeCheckpoint();
            } else if (wasHeld && !flushed) {
                return now;
            }
        }
    }

    private boolean takeFlushes(Since now) throws IOException {
        boolean any = false;
        while (now.flushLog.next(now.isSuspect && !now.hasReachedEnd)) {
            List<FlushStart> ended = now.flushes.take(now.flushLog);
            if (ended != null) {
                Decoder effects = now.flushLog.body();
                mirror.flush(ended, effects);
                // Format 1 ends its records before this, and its checkpoint has since been written again.
                needed = Math.max(needed, effects.hasMore() ? effects.number() : 0);
                ended.forEach(now.coverage::add);
                now.bookmark = Math.max(now.bookmark, now.flushLog.end());
                any = true;
                now.isSuspect &= !now.hasReachedEnd;
            }
        }
        now.hasReachedEnd = true;
        mirror.atRisk(Objects.requireNonNullElse(now.flushes.unfinished(), List.of()));
        return any;
    }

    private Since takeCheckpoint() throws IOException {
        headers = slots.headers();
        isOvertaken = false;
        CheckpointSlots.Found slot = slots.peek();
        Checkpoint checkpoint = Checkpoint.decode(slot.body(), encryption);
        LogLayout log = checkpoint.redoLog();
        Since last = since;
        if (last != null && last.salt == checkpoint.flushLog().last().salt()) {
            // The other slot has caught up. The mirror may have later flushes by now.
            return last;
        }
        // Within one span nothing is taken back. A new one follows an empty OPQ, or a recovery that may have.
        boolean goesOn =
                last != null && last.redoLog.last().salt() == log.last().salt();
        if (!goesOn || redone < log.start()) {
            dropScout();
            redone = log.start();
        }
        needed = log.last().end();
        mirror.checkpoint(
                slot.body().nested(checkpoint.state()),
                slot.bitmap(),
                tree -> checkpoint.coverage().asFlushesOf(tree, goesOn ? log.start() : Long.MAX_VALUE),
                redone);
        Since now = new Since(checkpoint, new LogReader(flushFile, checkpoint.flushLog(), encryption), last == null);
        if (last != null) {
            last.flushLog.close();
        }
        since = now;
        return now;
    }

    private void dropScout() {
        if (scout != null) {
            scout.close();
            scout = null;
        }
    }
}
