package io.piotree.jmh.store;

import io.piotree.jmh.system.Directories;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.h2.mvstore.Cursor;
import org.h2.mvstore.MVMap;
import org.h2.mvstore.MVStore;
import org.h2.mvstore.type.ByteArrayDataType;
import org.jspecify.annotations.Nullable;

/**
 * H2's MVStore. It has no log: without {@code sync} it commits in the background about once a second, which promises
 * less than the others do.
 */
final class MvStoreAdapter implements Store {
    private final Path directory;
    private final boolean sync;
    private final MVStore store;
    private final MVMap<byte[], byte[]> map;

    MvStoreAdapter(Path directory, StoreConfig config) {
        this.directory = directory;
        sync = config.sync();
        MVStore.Builder builder =
                new MVStore.Builder().fileName(directory.resolve("benchmark.mv").toString());
        if (config.hasBudget()) {
            builder.cacheSize((int) (config.budget() >> 20)).autoCommitBufferSize((int) (config.budget() / 4 / 1024));
        }
        store = builder.open();
        map = store.openMap(
                "benchmark",
                new MVMap.Builder<byte[], byte[]>()
                        .keyType(ByteArrayDataType.INSTANCE)
                        .valueType(ByteArrayDataType.INSTANCE));
    }

    @Override
    public void put(byte[] key, byte[] value) {
        add(key, value);
        if (sync) {
            finish();
        }
    }

    // The map keeps the arrays that it is given.
    private void add(byte[] key, byte[] value) {
        map.put(key.clone(), value.clone());
    }

    @Override
    public byte @Nullable [] get(byte[] key) {
        return map.get(key);
    }

    @Override
    public List<byte @Nullable []> getAll(List<byte[]> keys) {
        List<byte @Nullable []> values = new ArrayList<>(keys.size());
        for (byte[] key : keys) {
            values.add(map.get(key));
        }
        return values;
    }

    @Override
    public int scan(byte[] from, int limit, Visitor visitor) {
        Cursor<byte[], byte[]> cursor = map.cursor(from);
        int count = 0;
        for (; count < limit && cursor.hasNext(); count++) {
            visitor.visit(cursor.next(), cursor.getValue());
        }
        return count;
    }

    @Override
    public void bulkLoad(Consumer<Visitor> source) {
        source.accept(this::add);
    }

    @Override
    public void finish() {
        store.commit();
        store.sync();
    }

    @Override
    public long bytesOnDisk() {
        return Directories.size(directory);
    }

    @Override
    public void close() {
        store.close();
    }
}
