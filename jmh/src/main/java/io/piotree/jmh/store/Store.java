package io.piotree.jmh.store;

import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What the benchmarks need of an ordered store. Safe across threads; the caller may reuse its arrays after a call. */
public interface Store extends AutoCloseable {
    /** Sees entries in key order. The arrays are its to read only during the call. */
    interface Visitor {
        void visit(byte[] key, byte[] value);
    }

    void put(byte[] key, byte[] value);

    byte @Nullable [] get(byte[] key);

    /** The values in the keys' order, with null for each that is absent. */
    List<byte @Nullable []> getAll(List<byte[]> keys);

    /** A store that has no asynchronous get answers before it returns. */
    default CompletableFuture<byte @Nullable []> getAsync(byte[] key) {
        return CompletableFuture.completedFuture(get(key));
    }

    /** Visits up to {@code limit} entries at or above {@code from}, and returns how many there were. */
    int scan(byte[] from, int limit, Visitor visitor);

    /** Fills an empty store in its fastest way, from a source that gives entries in ascending order. */
    void bulkLoad(Consumer<Visitor> source);

    /** Does all the work that earlier writes put off, and makes them durable. */
    void finish();

    /** Brings all of its data into whatever spare memory it uses. */
    default void warm() {
        scan(new byte[1], Integer.MAX_VALUE, (key, value) -> {});
    }

    /** Adds a durable backup to those in a directory, copying only what they lack. */
    default void addBackup(Path backups) {
        throw new UnsupportedOperationException("only piotree and RocksDB have incremental backups");
    }

    /** Makes a store of the latest of them in an empty directory. */
    default void restoreBackup(Path backups, Path target) {
        throw new UnsupportedOperationException("only piotree and RocksDB have incremental backups");
    }

    /** The space that the whole directory takes. */
    long bytesOnDisk();

    /** The reads since it was opened, if it counts them. */
    default Optional<Reads> reads() {
        return Optional.empty();
    }

    @Override
    void close();
}
