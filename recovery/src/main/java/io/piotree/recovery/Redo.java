package io.piotree.recovery;

import java.io.IOException;

/** The third pass. It replays, in order, each operation that no finished flush covers. */
public final class Redo {
    /** Where replayed operations go. It may flush and checkpoint between calls, even within a write. */
    public interface Target {
        /** Takes what is left, perhaps nothing, of the record that lies from {@code lsn} to {@code end}. */
        void redo(long lsn, long end, LogicalRedo record, Decoder source) throws IOException;
    }

    /** How many operations were replayed, and how many were skipped as covered. */
    public record Counts(long replayed, long skipped) {}

    private Redo() {}

    static Counts run(LogReader log, Coverage coverage, Target target) throws IOException {
        long replayed = 0;
        long skipped = 0;
        while (log.next()) {
            Decoder body = log.body();
            LogicalRedo whole = LogicalRedo.decode(body);
            LogicalRedo left = coverage.uncovered(whole, log.lsn());
            replayed += left.operations().size();
            skipped += whole.operations().size() - left.operations().size();
            target.redo(log.lsn(), log.end(), left, body);
        }
        return new Counts(replayed, skipped);
    }
}
