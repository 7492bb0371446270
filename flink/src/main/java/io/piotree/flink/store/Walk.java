package io.piotree.flink.store;

import io.piotree.Cursor;
import io.piotree.TreeView;

/** A cursor over a table, which shows each list whole. Its range must not start among a list's parts. */
public final class Walk implements AutoCloseable {
    private final Table table;
    private final TreeView view;
    private final Cursor cursor;

    private byte[] key = Write.NOTHING;
    private byte[] stored = Write.NOTHING;
    private int parts;

    Walk(Table table, TreeView view, Cursor cursor) {
        this.table = table;
        this.view = view;
        this.cursor = cursor;
    }

    public boolean next() {
        for (; parts > 0; parts--) {
            cursor.next();
        }
        if (!cursor.next()) {
            return false;
        }
        key = cursor.key();
        stored = cursor.value();
        parts = table.partsOf(stored);
        return true;
    }

    public byte[] key() {
        return key;
    }

    public byte[] value() {
        return table.whole(view, key, stored);
    }

    @Override
    public void close() {
        cursor.close();
    }
}
