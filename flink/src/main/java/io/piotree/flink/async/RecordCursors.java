package io.piotree.flink.async;

import io.piotree.Cursor;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.apache.flink.runtime.asyncprocessing.RecordContext;

/**
 * The cursors of iterators over long maps. Nobody closes an iterator, so each lasts until its record is done. Safe
 * across threads.
 */
final class RecordCursors {
    private record Held(Cursor cursor, RecordContext<?> record) {}

    // Guarded by this.
    private final List<Held> held = new ArrayList<>();

    synchronized Cursor keep(Cursor cursor, RecordContext<?> record) {
        held.add(new Held(cursor, record));
        return cursor;
    }

    synchronized void closeUnused() {
        for (Iterator<Held> each = held.iterator(); each.hasNext(); ) {
            Held one = each.next();
            if (one.record().getReferenceCount() <= 0) {
                one.cursor().close();
                each.remove();
            }
        }
    }
}
