package io.piotree.jmh.store;

import io.piotree.instruments.memory.Reclaims;
import io.piotree.jmh.system.Directories;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.rocksdb.BackupEngine;
import org.rocksdb.BackupEngineOptions;
import org.rocksdb.Env;
import org.rocksdb.EnvOptions;
import org.rocksdb.FlushOptions;
import org.rocksdb.IngestExternalFileOptions;
import org.rocksdb.Options;
import org.rocksdb.RestoreOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.rocksdb.SstFileWriter;

/** RocksDB through its JNI binding, set up by {@link RocksSettings}. */
final class RocksAdapter implements Store {
    private static final List<String> BUSY = List.of(
            "rocksdb.mem-table-flush-pending",
            "rocksdb.num-running-flushes",
            "rocksdb.compaction-pending",
            "rocksdb.num-running-compactions");

    private final Path directory;
    private final RocksSettings settings;
    private final RocksDB db;

    RocksAdapter(Path directory, StoreConfig config, Consumer<Options> variant) {
        this.directory = directory;
        settings = new RocksSettings(config);
        variant.accept(settings.options);
        try {
            db = RocksDB.open(settings.options, directory.toString());
        } catch (RocksDBException e) {
            settings.close();
            throw failure(e);
        }
    }

    @Override
    public void put(byte[] key, byte[] value) {
        try {
            db.put(settings.writes, key, value);
        } catch (RocksDBException e) {
            throw failure(e);
        }
    }

    @Override
    public byte @Nullable [] get(byte[] key) {
        try {
            return db.get(settings.reads, key);
        } catch (RocksDBException e) {
            throw failure(e);
        }
    }

    @Override
    public List<byte @Nullable []> getAll(List<byte[]> keys) {
        try {
            return db.multiGetAsList(settings.reads, keys);
        } catch (RocksDBException e) {
            throw failure(e);
        }
    }

    @Override
    public int scan(byte[] from, int limit, Visitor visitor) {
        try (RocksIterator iterator = db.newIterator(settings.scanOf(limit))) {
            // Making an array from native code is dear, so these are reused while the lengths stay the same.
            byte[] key = new byte[from.length];
            byte[] value = null;
            int count = 0;
            for (iterator.seek(from); count < limit && iterator.isValid(); ) {
                if (iterator.key(key) != key.length) {
                    key = iterator.key();
                }
                if (value == null || iterator.value(value) != value.length) {
                    value = iterator.value();
                }
                visitor.visit(key, value);
                if (++count < limit) {
                    iterator.next();
                }
            }
            iterator.status();
            return count;
        } catch (RocksDBException e) {
            throw failure(e);
        }
    }

    @Override
    public void bulkLoad(Consumer<Visitor> source) {
        String file = directory.resolve("bulk.ingest").toString();
        try (EnvOptions environment = new EnvOptions();
                SstFileWriter writer = new SstFileWriter(environment, settings.options);
                IngestExternalFileOptions ingestion = new IngestExternalFileOptions()) {
            writer.open(file);
            source.accept((key, value) -> {
                try {
                    writer.put(key, value);
                } catch (RocksDBException e) {
                    throw failure(e);
                }
            });
            writer.finish();
            db.ingestExternalFile(List.of(file), ingestion.setMoveFiles(true));
        } catch (RocksDBException e) {
            throw failure(e);
        }
    }

    @Override
    public void finish() {
        finish(db);
    }

    static void finish(RocksDB db) {
        try (FlushOptions flush = new FlushOptions()) {
            db.flush(flush.setWaitForFlush(true).setAllowWriteStall(true));
            // The binding has no WaitForCompact. Work can pass from one property to another between two looks.
            for (int idle = 0; idle < 2; idle = isBusy(db) ? 0 : idle + 1) {
                LockSupport.parkNanos(1_000_000);
            }
        } catch (RocksDBException e) {
            throw failure(e);
        }
    }

    private static boolean isBusy(RocksDB db) throws RocksDBException {
        if (db.getLongProperty("rocksdb.background-errors") > 0) {
            throw new RocksDBException("a flush or a compaction failed");
        }
        for (String property : BUSY) {
            if (db.getLongProperty(property) > 0) {
                return true;
            }
        }
        return false;
    }

    /** A scan would be slower, and would empty its block cache. */
    @Override
    public void warm() {
        Reclaims.readFiles(directory);
    }

    @Override
    public void addBackup(Path backups) {
        try (BackupEngineOptions options = new BackupEngineOptions(backups.toString());
                BackupEngine engine = BackupEngine.open(Env.getDefault(), options)) {
            engine.createNewBackup(db);
        } catch (RocksDBException e) {
            throw failure(e);
        }
    }

    @Override
    public void restoreBackup(Path backups, Path target) {
        try (BackupEngineOptions options = new BackupEngineOptions(backups.toString());
                BackupEngine engine = BackupEngine.open(Env.getDefault(), options);
                RestoreOptions restore = new RestoreOptions(false)) {
            engine.restoreDbFromLatestBackup(target.toString(), target.toString(), restore);
        } catch (RocksDBException e) {
            throw failure(e);
        }
    }

    @Override
    public long bytesOnDisk() {
        return Directories.size(directory);
    }

    @Override
    public void close() {
        db.close();
        settings.close();
    }

    static UncheckedIOException failure(RocksDBException e) {
        return new UncheckedIOException(new IOException("RocksDB: " + e.getMessage(), e));
    }
}
