package io.piotree.jmh.store;

import io.piotree.Backups;
import io.piotree.BulkLoader;
import io.piotree.Cursor;
import io.piotree.Durability;
import io.piotree.KeyRange;
import io.piotree.PioStore;
import io.piotree.PioTree;
import io.piotree.Statistics;
import io.piotree.StoreOptions;
import io.piotree.jmh.system.Directories;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import javax.crypto.SecretKey;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/** One tree of a piotree store, on its defaults apart from the budget and the durability. */
public final class PioAdapter implements Store {
    static final SecretKey KEY = new SecretKeySpec(new byte[32], "AES");

    private final Path directory;
    private final PioStore store;
    private final PioTree tree;

    /** Takes over a store that is open in this directory. */
    public PioAdapter(Path directory, PioStore store) {
        this.directory = directory;
        this.store = store;
        tree = store.tree("benchmark");
    }

    static PioAdapter open(Path directory, StoreConfig config, StoreOptions base) {
        StoreOptions options = base.withDurability(config.sync() ? Durability.SYNC : Durability.BUFFERED);
        options = config.hasBudget() ? options.withMemoryBudget(config.budget()) : options;
        return new PioAdapter(directory, PioStore.open(directory, options));
    }

    @Override
    public void put(byte[] key, byte[] value) {
        tree.put(key, value);
    }

    @Override
    public byte @Nullable [] get(byte[] key) {
        return tree.get(key);
    }

    @Override
    public List<byte @Nullable []> getAll(List<byte[]> keys) {
        return tree.getAll(keys);
    }

    @Override
    public CompletableFuture<byte @Nullable []> getAsync(byte[] key) {
        return tree.getAsync(key);
    }

    @Override
    public int scan(byte[] from, int limit, Visitor visitor) {
        int count = 0;
        try (Cursor cursor = tree.scan(KeyRange.from(from))) {
            // Reused while the lengths stay the same, as for RocksDB.
            byte[] key = new byte[from.length];
            byte[] value = null;
            for (; count < limit && cursor.next(); count++) {
                if (cursor.key(key) != key.length) {
                    key = cursor.key();
                }
                if (value == null || cursor.value(value) != value.length) {
                    value = cursor.value();
                }
                visitor.visit(key, value);
            }
        }
        return count;
    }

    @Override
    public void bulkLoad(Consumer<Visitor> source) {
        try (BulkLoader loader = tree.bulkLoader()) {
            source.accept(loader::add);
            loader.commit();
        }
    }

    @Override
    public void finish() {
        store.checkpoint();
    }

    @Override
    public void addBackup(Path backups) {
        Backups.in(backups).add(store);
    }

    @Override
    public void restoreBackup(Path backups, Path target) {
        Backups all = Backups.in(backups);
        Backups.Generation last = all.generations().get(all.numbers().size() - 1);
        (last.encrypted() ? all.withEncryptionKey(KEY) : all).restore(last.number(), target);
    }

    @Override
    public long bytesOnDisk() {
        return Directories.size(directory);
    }

    @Override
    public Optional<Reads> reads() {
        Statistics statistics = store.statistics();
        return Optional.of(new Reads(statistics.reads() + statistics.flushReads(), statistics.bytesRead()));
    }

    @Override
    public void close() {
        store.close();
    }
}
