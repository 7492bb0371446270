package io.piotree.flink.store;

import io.piotree.BulkLoader;
import java.util.Arrays;

/** Fills an empty table with entries, each of another key. It is fastest if they ascend. */
public final class Loader implements AutoCloseable {
    private final Table table;
    private final BulkLoader ascending;

    private byte[] last = Write.NOTHING;

    Loader(Table table) {
        this.table = table;
        this.ascending = table.tree.bulkLoader();
    }

    public void addWhole(byte[] key, byte[] value) {
        table.cut(key, value, this::add);
    }

    public void add(byte[] key, byte[] stored) {
        table.loaded(stored);
        if (Arrays.compareUnsigned(key, last) > 0) {
            ascending.add(key, stored);
            last = key;
        } else {
            table.tree.put(key, stored);
        }
    }

    public void commit() {
        ascending.commit();
    }

    @Override
    public void close() {
        ascending.close();
    }
}
