package io.piotree.jmh.store;

import io.piotree.StoreOptions;
import java.nio.file.Path;
import java.util.Locale;
import org.rocksdb.CompressionType;

/** piotree and its peers. */
public enum StoreKind implements StoreFactory {
    PIO,
    /** With an encryption key. */
    PIO_ENCRYPTED,
    ROCKSDB,
    /** With values in blob files. */
    ROCKSDB_BLOB,
    /** With Zstandard in place of its own choice of compression. */
    ROCKSDB_ZSTD,
    LMDB,
    MVSTORE;

    public static StoreKind labelled(String label) {
        return valueOf(label.toUpperCase(Locale.ROOT));
    }

    @Override
    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }

    @Override
    public Store open(Path directory, StoreConfig config) {
        return switch (this) {
            case PIO -> PioAdapter.open(directory, config, StoreOptions.defaults());
            case PIO_ENCRYPTED ->
                PioAdapter.open(directory, config, StoreOptions.defaults().withEncryptionKey(PioAdapter.KEY));
            case ROCKSDB -> new RocksAdapter(directory, config, options -> {});
            case ROCKSDB_BLOB -> new RocksAdapter(directory, config, options -> options.setEnableBlobFiles(true));
            case ROCKSDB_ZSTD ->
                new RocksAdapter(
                        directory, config, options -> options.setCompressionType(CompressionType.ZSTD_COMPRESSION));
            case LMDB -> new LmdbAdapter(directory, config);
            case MVSTORE -> new MvStoreAdapter(directory, config);
        };
    }
}
