package io.piotree.kafka.stores;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;

/** Reads the files of Kafka's versioned store, which has no call that lists its keys. */
final class RocksDbVersions {
    private static final long LATEST = -1;

    /** Takes a version. A null value is a delete. */
    interface Target {
        void put(byte[] key, long time, byte @Nullable [] value);
    }

    private RocksDbVersions() {}

    /** A key's versions come oldest first, and each row of them is ended by a delete that the next may replace. */
    static void read(Path directory, Target target) throws IOException {
        try (RocksDB db = RocksDB.openReadOnly(directory.toString());
                RocksIterator rows = db.newIterator()) {
            for (rows.seekToFirst(); rows.isValid(); rows.next()) {
                ByteBuffer stored = ByteBuffer.wrap(rows.key());
                ByteBuffer row = ByteBuffer.wrap(rows.value());
                if (stored.getLong() == LATEST) {
                    target.put(take(stored, stored.remaining()), row.getLong(), take(row, row.remaining()));
                } else {
                    readRow(take(stored, stored.remaining()), row, target);
                }
            }
            rows.status();
        } catch (RocksDBException e) {
            throw new IOException(e);
        }
    }

    /**
     * A row has its end and its first time; each version's time and length, newest first; their values, oldest first.
     */
    private static void readRow(byte[] key, ByteBuffer row, Target target) {
        record Listed(long time, int length) {}
        long end = row.getLong();
        long first = row.getLong();
        Deque<Listed> versions = new ArrayDeque<>();
        do {
            versions.addFirst(new Listed(row.getLong(), row.getInt()));
        } while (versions.getFirst().time() != first);
        versions.forEach(each -> target.put(key, each.time(), each.length() < 0 ? null : take(row, each.length())));
        target.put(key, end, null);
    }

    private static byte[] take(ByteBuffer from, int length) {
        byte[] bytes = new byte[length];
        from.get(bytes);
        return bytes;
    }
}
