package io.piotree.jmh.store;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** A store that is on its defaults, with the durability of a killed process, and opened for one use. */
public interface Features extends AutoCloseable {
    /** What it is opened for. */
    enum Use {
        COUNTERS,
        LISTS,
        EXPIRY
    }

    /** Of an entry, for {@link Use#EXPIRY}. */
    static Features open(StoreKind kind, Path directory, Use use, int secondsToLive) {
        return kind == StoreKind.PIO
                ? new PioFeatures(directory, use, secondsToLive)
                : new RocksFeatures(directory, use, secondsToLive);
    }

    void put(byte[] key, byte[] value);

    void merge(byte[] key, byte[] operand);

    byte @Nullable [] get(byte[] key);

    /** A number as its merger of counters takes it. */
    byte[] encode(long number);

    /** Returns once it has no writes in memory and no work in the background. */
    void finish();

    @Override
    void close();
}
