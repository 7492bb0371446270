package io.piotree.recovery;

import io.piotree.io.DamagedFileException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Gathers the flush log's records into flushes. One user at a time. */
final class FlushRecords {
    private List<FlushStart> running = new ArrayList<>();
    private List<UndoImage> images = new ArrayList<>();

    /** Takes the record that the log is at. If that is a flush end, it returns the flush's starts. */
    @Nullable
    List<FlushStart> take(LogReader log) throws DamagedFileException {
        if (images.isEmpty() && log.type() == LogRecord.FLUSH_START) {
            running.add(FlushStart.decode(log.body()));
        } else if (!running.isEmpty() && log.type() == LogRecord.FLUSH_UNDO) {
            images.add(UndoImage.decode(log.body()));
        } else if (!running.isEmpty() && (log.type() == LogRecord.FLUSH_END || log.type() == LogRecord.FLUSH_ABORT)) {
            List<FlushStart> ended = running;
            running = new ArrayList<>();
            images = new ArrayList<>();
            return log.type() == LogRecord.FLUSH_END ? ended : null;
        } else {
            throw log.body().damage("a record of type " + log.type() + " is out of place");
        }
        return null;
    }

    /** The images of the flush that has started and not ended, or null if there is none. */
    @Nullable
    List<UndoImage> unfinished() {
        return running.isEmpty() ? null : images;
    }
}
