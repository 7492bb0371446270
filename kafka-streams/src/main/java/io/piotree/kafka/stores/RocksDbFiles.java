package io.piotree.kafka.stores;

import io.piotree.kafka.state.Sink;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;

/** Reads the files of those of Kafka's stores whose calls do not tell all that they hold. */
final class RocksDbFiles {
    private static final long LATEST = -1;

    /** Takes a version. A null value is a delete. */
    interface Target {
        void put(byte[] key, long time, byte @Nullable [] value);
    }

    private RocksDbFiles() {}

    /** Gives the record keys and values of a plain store of windows. */
    static void readSegments(Path directory, Sink records) throws IOException {
        try (DirectoryStream<Path> segments = Files.newDirectoryStream(directory, Files::isDirectory)) {
            for (Path segment : segments) {
                read(segment, records::put);
            }
        }
    }

    /** A key's versions come oldest first, and each row of them is ended by a delete that the next may replace. */
    static void readVersions(Path directory, Target target) throws IOException {
        read(directory, (key, value) -> {
            ByteBuffer stored = ByteBuffer.wrap(key);
            ByteBuffer row = ByteBuffer.wrap(value);
            if (stored.getLong() == LATEST) {
                target.put(take(stored, stored.remaining()), row.getLong(), take(row, row.remaining()));
            } else {
                readRow(take(stored, stored.remaining()), row, target);
            }
        });
    }

    private static void read(Path directory, BiConsumer<byte[], byte[]> target) throws IOException {
        try (RocksDB db = RocksDB.openReadOnly(directory.toString());
                RocksIterator rows = db.newIterator()) {
            for (rows.seekToFirst(); rows.isValid(); rows.next()) {
                target.accept(rows.key(), rows.value());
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
