package io.piotree.flink.store;

import io.piotree.Durability;
import io.piotree.MemoryBudget;
import io.piotree.Merger;
import io.piotree.PioStore;
import io.piotree.Snapshot;
import io.piotree.Statistics;
import io.piotree.StoreOptions;
import io.piotree.TreeOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.runtime.memory.OpaqueMemoryResource;
import org.apache.flink.util.FileUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One subtask's store and its scratch files. They end with it, since Flink recovers from checkpoints alone. */
public final class LocalStore implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(LocalStore.class);

    private static final long SHORTEST_LOG = 4 << 20;
    private static final long LONGEST_LOG = 256 << 20;

    private final Path directory;
    private final OpaqueMemoryResource<SlotMemory> memory;
    private final PioStore store;
    private final Journal journal;
    private final List<Table> tables = new ArrayList<>();

    // Guarded by this, as metrics are read on other threads.
    private @Nullable Statistics atClose;

    /** It takes over the lease, even if it throws. */
    public LocalStore(Path directory, OpaqueMemoryResource<SlotMemory> memory) throws IOException {
        this.directory = directory;
        this.memory = memory;
        try {
            Files.createDirectories(scratch());
            MemoryBudget budget = memory.getResourceHandle().budget();
            // Nothing is recovered from it, but the OPQ holds no more than it does.
            long log = Math.min(LONGEST_LOG, Math.max(SHORTEST_LOG, 2 * budget.bytes()));
            store = PioStore.open(
                    directory.resolve("store"),
                    StoreOptions.defaults()
                            .withMemoryBudget(budget)
                            .withLogSize(log)
                            .withDurability(Durability.DEFERRED));
        } catch (IOException | RuntimeException e) {
            release();
            throw e;
        }
        journal = new Journal(scratch(), () -> {
            Statistics now = store.statistics();
            return now.usedDataBytes() + now.queueBytes();
        });
        LOG.info(
                "Keeping state in {}, with {} bytes for the slot. {}",
                directory,
                memory.getSize(),
                store.statistics().backendReason());
    }

    /** The next table, by number. */
    public Table newTable(Layout layout) {
        int number = tables.size();
        if (number == Short.MAX_VALUE) {
            throw new IllegalStateException("an operator cannot have over " + number + " states");
        }
        String name = Integer.toString(number);
        Table table = layout == Layout.LIST
                ? new ListTable(number, store.tree(name, TreeOptions.defaults().withMerger(Merger.APPEND)), journal)
                : new Table(number, layout, store.tree(name), journal);
        tables.add(table);
        return table;
    }

    public Snapshot snapshot() {
        return store.snapshot();
    }

    public Journal journal() {
        return journal;
    }

    public Path scratch() {
        return directory.resolve("scratch");
    }

    public synchronized Statistics statistics() {
        return atClose != null ? atClose : store.statistics();
    }

    @Override
    public void close() {
        synchronized (this) {
            if (atClose != null) {
                return;
            }
            atClose = store.statistics();
        }
        try (store) {
            // Or the close would flush what is about to be deleted.
            store.treeNames().forEach(store::dropTree);
        } catch (RuntimeException e) {
            LOG.warn("The store in {} did not close cleanly.", directory, e);
        } finally {
            release();
        }
    }

    private void release() {
        try (memory) {
            FileUtils.deleteDirectory(directory.toFile());
        } catch (Exception e) {
            LOG.warn("Cannot remove {}.", directory, e);
        }
    }
}
