package io.piotree.recovery;

import io.piotree.io.DamagedFileException;
import io.piotree.io.Disk;
import io.piotree.io.DiskFile;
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
        DiskFile open() throws IOException;
    }

    private interface Pass {
        void run(LogReader log) throws IOException;
    }

    private Scavenger() {}

    /** Throws only if there is no checkpoint to start from. No outside value is reserved. */
    public static void run(Disk disk, Recoverable store, Redo.Target target, Losses losses) throws IOException {
        try (JournalFiles files = new JournalFiles(disk)) {
            CheckpointSlots.Found slot = files.survivingSlots().peek();
            Checkpoint last = Checkpoint.decode(slot.body());
            store.restore(slot.body().nested(last.state()), slot.bitmap());
            Coverage coverage = last.coverage();
            follow(() -> files.flushLog(Disk.Access.DIRECT), last.flushLog(), losses::flushLog, log -> {
                List<UndoImage> unfinished = Analysis.applyFlushes(log, coverage, store);
                if (unfinished != null) {
                    store.writeBack(unfinished);
                }
            });
            follow(() -> files.redoLog(Disk.Access.DIRECT), last.redoLog(), losses::redoLog, log -> {
                Redo.run(log, coverage, wholeWritesOnly(log, target));
                Analysis.requireReach(log, coverage);
            });
        }
    }

    /** No analysis has ended the log before a write that lacks a part, so each part waits for the last. */
    private static Redo.Target wholeWritesOnly(LogReader log, Redo.Target target) {
        List<Operation> earlier = new ArrayList<>();
        return (lsn, end, record, source) -> {
            if (log.type() == LogRecord.REDO_PART || !earlier.isEmpty()) {
                earlier.addAll(record.operations());
            }
            if (log.type() != LogRecord.REDO_PART) {
                target.redo(lsn, end, earlier.isEmpty() ? record : LogicalRedo.of(List.copyOf(earlier)), source);
                earlier.clear();
            }
        };
    }

    private static void follow(Opener file, LogLayout layout, Consumer<IOException> loss, Pass pass) {
        IOException first = null;
        try (LogReader log = new LogReader(file.open(), layout)) {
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
}
