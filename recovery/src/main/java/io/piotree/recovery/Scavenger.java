package io.piotree.recovery;

import io.piotree.io.Disk;
import java.io.IOException;
import java.util.List;

/** The three passes for a store that will not open: each log is followed as far as it can be read. It writes nothing. */
public final class Scavenger {
    /** Hears of each log that could not be read to its end. */
    public interface Losses {
        /** The state is that of an earlier flush, and more of the operations are redone. */
        void flushLog(IOException cause);

        /** The operations from here on are not redone. */
        void redoLog(IOException cause);
    }

    private Scavenger() {}

    /** Throws only if there is no checkpoint to start from. No outside value is reserved. */
    public static void run(Disk disk, Recoverable store, Redo.Target target, Losses losses) throws IOException {
        try (JournalFiles files = new JournalFiles(disk)) {
            Decoder slot = files.survivingSlots().read();
            Checkpoint last = Checkpoint.decode(slot);
            store.restore(slot.nested(last.state()));
            Coverage coverage = last.coverage();
            try {
                LogReader flushes = new LogReader(files.flushLog(Disk.Access.DIRECT), last.flushLog());
                List<UndoImage> unfinished = Analysis.applyFlushes(flushes, coverage, store);
                if (unfinished != null) {
                    store.writeBack(unfinished);
                }
            } catch (IOException e) {
                losses.flushLog(e);
            }
            try {
                LogReader writes = new LogReader(files.redoLog(Disk.Access.DIRECT), last.redoLog());
                Redo.run(writes, coverage, target);
                Analysis.requireReach(writes, coverage);
            } catch (IOException e) {
                losses.redoLog(e);
            }
        }
    }
}
