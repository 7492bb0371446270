package io.piotree.recovery;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads whole writes from the redo log of a store that is open. One user at a time. */
public final class LoggedWrites implements AutoCloseable {
    private final LogReader log;
    private final long to;

    LoggedWrites(LogReader log, long to) {
        this.log = log;
        this.to = to;
    }

    /** The parts of the next write, or null if no other starts before the limit. */
    public @Nullable List<LogicalRedo> next() throws IOException {
        if (log.end() >= to || !log.next() || log.lsn() >= to) {
            return null;
        }
        List<LogicalRedo> parts = new ArrayList<>(1);
        parts.add(LogicalRedo.decode(log.body()));
        while (log.type() == LogRecord.REDO_PART) {
            if (!log.next()) {
                throw log.damageAtEnd("a write that had been synced lacks its last part");
            }
            parts.add(LogicalRedo.decode(log.body()));
        }
        return parts;
    }

    /** Where that write ends. */
    public long end() {
        return log.end();
    }

    @Override
    public void close() {
        log.close();
    }
}
