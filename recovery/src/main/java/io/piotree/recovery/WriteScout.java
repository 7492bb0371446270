package io.piotree.recovery;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Goes ahead in a redo log that another process is writing, to find where whole writes end. One user at a time. */
final class WriteScout implements AutoCloseable {
    private final LogReader log;
    /** Null unless power may have been lost with no recovery since. Then it judges the end as analysis does. */
    private @Nullable OutsideValues suspect;

    private long whole;
    private boolean isAtEnd;
    private boolean isTorn;

    /** Takes a reader that starts where the log is known to be synced. */
    WriteScout(LogReader log, @Nullable OutsideValues suspect) {
        this.log = log;
        this.suspect = suspect;
        this.whole = log.end();
    }

    /** Goes on by about so many bytes, if there are. */
    void walk(int bytes) throws IOException {
        for (long enough = whole + bytes; whole < enough; ) {
            isAtEnd = isTorn || !log.next(suspect != null);
            isTorn |= !isAtEnd && hasTornValue();
            if (isAtEnd || isTorn) {
                isAtEnd = true;
                suspect = null;
                return;
            } else if (log.type() != LogRecord.REDO_PART) {
                whole = log.end();
            }
        }
    }

    /** Where the last whole write that it has passed ends. */
    long whole() {
        return whole;
    }

    /** Whether its last walk found no more. */
    boolean isAtEnd() {
        return isAtEnd;
    }

    @Override
    public void close() {
        log.close();
    }

    private boolean hasTornValue() throws IOException {
        OutsideValues values = suspect;
        if (values != null) {
            for (Operation operation : LogicalRedo.decode(log.body()).operations()) {
                if (operation.kind() == Operation.Kind.PUT_OUTSIDE && !values.isIntact(operation.value())) {
                    return !log.laterRecordShowsSync();
                }
            }
        }
        return false;
    }
}
