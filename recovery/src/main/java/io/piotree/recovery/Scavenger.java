package io.piotree.recovery;

import io.piotree.cipher.Encryption;
import io.piotree.io.DamagedFileException;
import io.piotree.io.Disk;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** The three passes for a store that will not open: they pass over what is damaged in the logs. It writes nothing. */
public final class Scavenger {
    /** Hears, once for each log, that some of it was passed over. */
    public interface Losses {
        /** A later flush's root makes up for a lost one. Failing that, the root is older and more is redone. */
        void flushLog(IOException cause);

        void redoLog(IOException cause);
    }

    private interface Opener {
        LogReader open() throws IOException;
    }

    private interface Pass {
        void run(LogReader log) throws IOException;
    }

    private Scavenger() {}

    /** Throws only if there is no checkpoint to start from. No outside value is reserved. */
    public static void run(Disk disk, Encryption encryption, Recoverable store, Redo.Target target, Losses losses)
            throws IOException {
        try (JournalFiles files = new JournalFiles(disk)) {
            CheckpointSlots.Found slot = files.survivingSlots().peek();
            Checkpoint last = Checkpoint.decode(slot.body(), encryption);
            store.restore(slot.body().nested(last.state()), slot.bitmap());
            Coverage coverage = last.coverage();
            follow(
                    () -> new LogReader(files.flushLog(Disk.Access.DIRECT), last.flushLog(), encryption),
                    losses::flushLog,
                    log -> {
                        List<UndoImage> unfinished = Analysis.applyFlushes(log, coverage, store);
                        if (unfinished != null) {
                            store.writeBack(unfinished);
                        }
                    });
            WholeWrites writes = new WholeWrites(target);
            follow(
                    () -> new LogReader(files.redoLog(Disk.Access.DIRECT), last.redoLog(), encryption),
                    losses::redoLog,
                    log -> {
                        Redo.run(log, coverage, writes.from(log));
                        Analysis.requireReach(log, coverage);
                    });
        }
    }

    private static void follow(Opener reader, Consumer<IOException> loss, Pass pass) {
        IOException first = null;
        try (LogReader log = reader.open()) {
            for (boolean more = true; more; ) {
                long from = log.end();
                try {
                    pass.run(log);
                    more = false;
                } catch (DamagedFileException e) {
                    first = first == null ? e : first;
                    // A record that was read but made no sense is behind us already.
                    more = log.end() > from || log.skipDamage();
                }
            }
        } catch (IOException e) {
            first = first == null ? e : first;
        }
        if (first != null) {
            loss.accept(first);
        }
    }

    /** Holds each part of a write back until its last, and drops a write that may have lost one. */
    private static final class WholeWrites {
        private record Part(long lsn, long end, LogicalRedo record) {}

        private final Redo.Target target;
        private final List<Part> parts = new ArrayList<>();
        private boolean started;
        private boolean afterDamage;

        WholeWrites(Redo.Target target) {
            this.target = target;
        }

        /** For each pass over the log. All but the first start after damage. */
        Redo.Target from(LogReader log) {
            afterDamage = started;
            started = true;
            parts.clear();
            return (lsn, end, record, source) -> {
                if (log.type() == LogRecord.REDO) {
                    parts.clear();
                    afterDamage = false;
                }
                parts.add(new Part(lsn, end, record));
                if (log.type() == LogRecord.REDO_PART) {
                    return;
                }
                for (Part part : afterDamage ? List.<Part>of() : parts) {
                    target.redo(part.lsn(), part.end(), part.record(), source);
                }
                parts.clear();
                afterDamage = false;
            };
        }
    }
}
