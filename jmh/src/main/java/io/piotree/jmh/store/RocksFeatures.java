package io.piotree.jmh.store;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import org.rocksdb.MergeOperator;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.StringAppendOperator;
import org.rocksdb.TtlDB;
import org.rocksdb.UInt64AddOperator;

/** RocksDB with its own merge operators, or as a TtlDB. */
final class RocksFeatures implements Features {
    private final RocksSettings settings = new RocksSettings(new StoreConfig(0, false));
    private final MergeOperator operator;
    private final RocksDB db;

    RocksFeatures(Path directory, Use use, int secondsToLive) {
        operator = use == Use.COUNTERS ? new UInt64AddOperator() : new StringAppendOperator("");
        try {
            db = use == Use.EXPIRY
                    ? TtlDB.open(settings.options, directory.toString(), secondsToLive, false)
                    : RocksDB.open(settings.options.setMergeOperator(operator), directory.toString());
        } catch (RocksDBException e) {
            settings.close();
            operator.close();
            throw RocksAdapter.failure(e);
        }
    }

    @Override
    public void put(byte[] key, byte[] value) {
        try {
            db.put(settings.writes, key, value);
        } catch (RocksDBException e) {
            throw RocksAdapter.failure(e);
        }
    }

    @Override
    public void merge(byte[] key, byte[] operand) {
        try {
            db.merge(settings.writes, key, operand);
        } catch (RocksDBException e) {
            throw RocksAdapter.failure(e);
        }
    }

    @Override
    public byte @Nullable [] get(byte[] key) {
        try {
            return db.get(settings.reads, key);
        } catch (RocksDBException e) {
            throw RocksAdapter.failure(e);
        }
    }

    @Override
    public byte[] encode(long number) {
        return ByteBuffer.allocate(Long.BYTES)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putLong(number)
                .array();
    }

    @Override
    public void finish() {
        RocksAdapter.finish(db);
    }

    @Override
    public void close() {
        db.close();
        settings.close();
        operator.close();
    }
}
