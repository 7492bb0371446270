package io.piotree.baselines;

import io.piotree.BulkLoader;
import io.piotree.Cursor;
import io.piotree.Durability;
import io.piotree.IoBackend;
import io.piotree.KeyRange;
import io.piotree.PioStore;
import io.piotree.PioTree;
import io.piotree.Statistics;
import io.piotree.baselines.index.Index;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Indexes as the trees of a piotree store, through its public API. */
final class PioIndexStore implements IndexStore {
    private final PioStore store;

    PioIndexStore(Path directory, IndexOptions options) {
        store = PioStore.open(
                directory,
                options.pio()
                        .withMemoryBudget(options.memoryBudget())
                        .withBackend(options.backend())
                        .withDurability(Durability.DEFERRED));
    }

    @Override
    public Index index(String name) {
        return new TreeIndex(store.tree(name));
    }

    @Override
    public void flush() {
        store.checkpoint();
    }

    @Override
    public IoCounts io() {
        Statistics now = store.statistics();
        return new IoCounts(
                now.reads(),
                now.flushReads(),
                now.writes(),
                now.bytesRead(),
                now.bytesWritten(),
                now.logBytesWritten());
    }

    @Override
    public long memoryBytes() {
        return store.statistics().memoryBytes();
    }

    @Override
    public IoBackend backend() {
        return store.statistics().backend();
    }

    @Override
    public String backendReason() {
        return store.statistics().backendReason();
    }

    @Override
    public void close() {
        store.close();
    }

    private record TreeIndex(PioTree tree) implements Index {
        @Override
        public byte @Nullable [] get(byte[] key) {
            return tree.get(key);
        }

        @Override
        public void put(byte[] key, byte[] value) {
            tree.put(key, value);
        }

        @Override
        public void delete(byte[] key) {
            tree.delete(key);
        }

        @Override
        public void scan(byte[] low, byte @Nullable [] high, boolean descending, Visitor visitor) {
            KeyRange range = high == null ? KeyRange.from(low) : KeyRange.between(low, high);
            try (Cursor cursor = descending ? tree.scanDescending(range) : tree.scan(range)) {
                Entry entry = new CursorEntry(cursor);
                boolean wanted = true;
                while (wanted && cursor.next()) {
                    wanted = visitor.visit(entry);
                }
            }
        }

        @Override
        public Loader loader() {
            if (tree.first() != null) {
                throw new IllegalStateException("a bulk load needs an empty index");
            }
            return new TreeLoader(tree.bulkLoader());
        }
    }

    private record CursorEntry(Cursor cursor) implements Index.Entry {
        @Override
        public byte[] key() {
            return cursor.key();
        }

        @Override
        public byte[] value() {
            return cursor.value();
        }
    }

    private record TreeLoader(BulkLoader loader) implements Index.Loader {
        @Override
        public void add(byte[] key, byte[] value) {
            loader.add(key, value);
        }

        @Override
        public void commit() {
            loader.commit();
        }

        @Override
        public void close() {
            loader.close();
        }
    }
}
