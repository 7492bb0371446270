package io.piotree.kafka;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.piotree.Durability;
import io.piotree.MemoryBudget;
import io.piotree.PioStore;
import io.piotree.PioTree;
import io.piotree.StoreOptions;
import io.piotree.WriteBatch;
import java.io.IOException;
import java.nio.file.Path;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The two trees of a state store: its entries, and its {@link Ledger}. They share a log, and a crash leaves a prefix
 * of the writes to both. So a ledger that survives has all that was written before it, and an entry that survives has
 * the ledger that was written before it, with no sync between them.
 */
final class Trees implements AutoCloseable {
    private static final int MAX_KEY = 64 << 10;
    private static final String ENTRIES = "entries";
    private static final String META = "kafka-streams";
    private static final byte[] LEDGER = "ledger".getBytes(US_ASCII);

    /** The default would let each of an instance's many stores take twice the whole budget on disk. */
    private static final long LARGEST_LOG = 128L << 20;

    private static final long SMALLEST_LOG = 4L << 20;

    private final PioStore store;

    /** Keeps it in {@link Budgets} for the instance's other stores to find. */
    @SuppressWarnings("unused")
    private final MemoryBudget budget;

    Trees(Path directory, MemoryBudget budget) {
        this.budget = budget;
        store = PioStore.open(
                directory,
                StoreOptions.defaults()
                        .withMemoryBudget(budget)
                        .withDurability(Durability.DEFERRED)
                        .withLogSize(Math.max(SMALLEST_LOG, Math.min(budget.bytes(), LARGEST_LOG))));
    }

    /** A longer key cannot be written, and so is absent. */
    static boolean canHold(byte[] key) {
        return key.length <= MAX_KEY;
    }

    static byte[] checkKey(byte[] key) {
        if (!canHold(key)) {
            throw new IllegalArgumentException(
                    "a serialized key of " + key.length + " bytes is over piotree's limit of " + MAX_KEY
                            + " bytes (64 KiB). Shorten the keys, or keep this store in RocksDB");
        }
        return key;
    }

    PioTree entries() {
        return store.tree(ENTRIES);
    }

    boolean hasEntries() {
        return store.treeNames().contains(ENTRIES);
    }

    void dropEntries() {
        store.dropTree(ENTRIES);
    }

    /** Puts the changes in order, in as few batches as fit. A null value deletes. */
    <T> void writeAll(Iterable<T> changes, Function<T, byte[]> keyOf, Function<T, byte @Nullable []> valueOf) {
        PioTree entries = entries();
        // The other half is room for one more change, which counts for at most 11 KiB of at least 256.
        long full = store.maxBatchBytes() / 2;
        WriteBatch batch = new WriteBatch();
        for (T change : changes) {
            byte[] key = keyOf.apply(change);
            byte[] value = valueOf.apply(change);
            if (value != null) {
                batch.put(entries, checkKey(key), value);
            } else if (canHold(key)) {
                batch.delete(entries, key);
            }
            if (batch.sizeInBytes() >= full) {
                store.write(batch);
                batch = new WriteBatch();
            }
        }
        store.write(batch);
    }

    /** Null for a new store. */
    @Nullable
    Ledger readLedger() throws IOException {
        if (!store.treeNames().contains(META) && !store.treeNames().isEmpty()) {
            throw new IOException("it is a piotree store, but not one of Kafka Streams");
        }
        byte[] bytes = store.tree(META).get(LEDGER);
        return bytes == null ? null : Ledger.decode(bytes);
    }

    void writeLedger(Ledger ledger) {
        store.tree(META).put(LEDGER, ledger.encode());
    }

    void sync() {
        store.sync();
    }

    @Override
    public void close() {
        store.close();
    }
}
