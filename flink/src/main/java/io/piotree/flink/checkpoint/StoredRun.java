package io.piotree.flink.checkpoint;

import io.piotree.Cursor;
import io.piotree.KeyRange;
import io.piotree.TreeView;
import io.piotree.flink.store.Write;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A range of a snapshot's entries, as they are stored, from table to table. */
final class StoredRun implements Run {
    private final List<TreeView> tables;
    private final byte @Nullable [] end;

    private int table;
    private @Nullable Cursor cursor;

    /** The keys are those of {@link Write}s. With no end it goes on to the last. */
    StoredRun(List<TreeView> tables, byte[] from, byte @Nullable [] end) {
        this.tables = tables;
        this.end = end;
        this.table = Write.tableOf(from);
        this.cursor = open(Write.inTable(from));
    }

    @Override
    public @Nullable Write next() {
        while (cursor != null) {
            if (cursor.next()) {
                return new Write(Write.Kind.PUT, Write.keyOf(table, cursor.key()), cursor.value());
            }
            close();
            if (++table <= (end == null ? tables.size() - 1 : Write.tableOf(end))) {
                cursor = open(Write.NOTHING);
            }
        }
        return null;
    }

    @Override
    public void close() {
        if (cursor != null) {
            cursor.close();
            cursor = null;
        }
    }

    private Cursor open(byte[] from) {
        return tables.get(table)
                .scan(
                        end != null && table == Write.tableOf(end)
                                ? KeyRange.between(from, Write.inTable(end))
                                : KeyRange.from(from));
    }
}
