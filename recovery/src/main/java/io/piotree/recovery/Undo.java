package io.piotree.recovery;

import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The second pass. An unfinished flush changed no root, so all it can have harmed is the live bytes that shared a tear
 * unit with its appends. They are written back.
 */
final class Undo {
    private Undo() {}

    /** Returns how many images it restored. With no log to write to, the flush stays unfinished for the next open. */
    static int run(Analysis analysis, Recoverable store, @Nullable Log flushLog) throws IOException {
        List<UndoImage> images = analysis.unfinished();
        if (images == null) {
            return 0;
        }
        store.writeBack(images);
        if (flushLog != null) {
            logAbort(flushLog);
        }
        return images.size();
    }

    /**
     * Without this record a later recovery would write the images again, over whatever had come to lie there.
     */
    static void logAbort(Log flushLog) throws IOException {
        flushLog.append(LogRecord.FLUSH_ABORT, new Encoder(0));
        // An image may be of a leaf that no root owns, whose space a value can take with no later record of this log.
        flushLog.sync(flushLog.head());
    }
}
