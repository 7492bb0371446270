package io.piotree.kafka.state;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.piotree.Durability;
import io.piotree.KeyRange;
import io.piotree.MemoryBudget;
import io.piotree.PioStore;
import io.piotree.PioTree;
import io.piotree.StoreOptions;
import io.piotree.WriteBatch;
import java.io.IOException;
import java.nio.file.Path;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The two trees of a state store: its entries, and its {@link Ledger}. They share a log, and a crash leaves a prefix
 * of the writes to both. So a ledger that survives has all that was written before it, and an entry that survives has
 * the ledger that was written before it, with no sync between them.
 */
public final class Trees implements AutoCloseable {
    private static final int MAX_KEY = 64 << 10;
    private static final int MAX_VALUE = 256 << 20;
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

    public Trees(Path directory, MemoryBudget budget) {
        this.budget = budget;
        store = PioStore.open(
                directory,
                StoreOptions.defaults()
                        .withMemoryBudget(budget)
                        .withDurability(Durability.DEFERRED)
                        .withLogSize(Math.max(SMALLEST_LOG, Math.min(budget.bytes(), LARGEST_LOG))));
    }

    /** A longer key cannot be written, and so is absent. */
    static boolean needsWriting(byte[] key, byte @Nullable [] value) {
        if (value != null && key.length > MAX_KEY) {
            throw new TooLongException("a serialized key of " + key.length + " bytes is over piotree's limit of "
                    + MAX_KEY + " bytes (64 KiB). Shorten the keys, or keep this store in RocksDB");
        } else if (value != null && value.length > MAX_VALUE) {
            throw new TooLongException(
                    "a serialized value of " + value.length + " bytes is over piotree's limit of 256 MiB");
        }
        return key.length <= MAX_KEY;
    }

    public PioTree entries() {
        return store.tree(ENTRIES);
    }

    boolean hasEntries() {
        return store.treeNames().contains(ENTRIES);
    }

    void dropEntries() {
        store.dropTree(ENTRIES);
    }

    /** Puts what it is given in order, in as few batches as fit the log. */
    void writeAll(Consumer<Sink> changes) {
        PioTree entries = entries();
        // The other half is room for one more change.
        long full = store.maxBatchBytes() / 2;
        WriteBatch[] batch = {new WriteBatch()};
        changes.accept((key, value) -> {
            add(batch[0], entries, key, value);
            if (batch[0].sizeInBytes() >= full) {
                store.write(batch[0]);
                batch[0] = new WriteBatch();
            }
        });
        store.write(batch[0]);
    }

    /** Writes all three as one. */
    void commit(@Nullable HeldWrites held, @Nullable KeyRange expired, Ledger ledger) {
        PioTree entries = entries();
        WriteBatch batch = new WriteBatch();
        if (held != null) {
            held.forEach((key, value) -> add(batch, entries, key, value));
        }
        if (expired != null) {
            batch.deleteRange(entries, expired);
        }
        store.write(batch.put(store.tree(META), LEDGER, ledger.encode()));
    }

    private static void add(WriteBatch batch, PioTree tree, byte[] key, byte @Nullable [] value) {
        if (!needsWriting(key, value)) {
            return;
        } else if (value == null) {
            batch.delete(tree, key);
        } else {
            batch.put(tree, key, value);
        }
    }

    /** Null for a new store. */
    @Nullable
    public Ledger readLedger() throws IOException {
        if (!store.treeNames().contains(META) && !store.treeNames().isEmpty()) {
            throw new IOException("it is a piotree store, but not one of Kafka Streams");
        }
        byte[] bytes = store.tree(META).get(LEDGER);
        return bytes == null ? null : Ledger.decode(bytes);
    }

    public void writeLedger(Ledger ledger) {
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
