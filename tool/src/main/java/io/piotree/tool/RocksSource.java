package io.piotree.tool;

import io.piotree.entry.History;
import io.piotree.recovery.Operation;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.rocksdb.AbstractNativeReference;
import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.ColumnFamilyDescriptor;
import org.rocksdb.ColumnFamilyHandle;
import org.rocksdb.ColumnFamilyOptions;
import org.rocksdb.DBOptions;
import org.rocksdb.LRUCache;
import org.rocksdb.Options;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.rocksdb.WALRecoveryMode;

/** A RocksDB database, open read-only and with options of our own, since the service's may take any memory. */
final class RocksSource implements AutoCloseable {
    private static final int OPEN_FILES = 64;
    private static final int CACHE_BYTES = 8 << 20;
    /** An open fails with fewer than the database has, and is not hurt by more. */
    private static final int LEVELS = 64;

    private static final int LONGEST_QUOTED_KEY = 64;

    private final RocksDirectory directory;
    private final List<RocksFamily> families = new ArrayList<>();
    private final List<RocksFamily> unmergeable = new ArrayList<>();
    private final Map<RocksFamily, ColumnFamilyHandle> handles = new HashMap<>();
    /** The latest first, which is the order to close them in. */
    private final Deque<AbstractNativeReference> natives = new ArrayDeque<>();

    private final RocksDB db;

    RocksSource(RocksDirectory directory) throws IOException {
        this.directory = directory;
        try {
            this.db = open();
        } catch (RocksDBException e) {
            close();
            throw RocksFailures.of(e, directory.path(), "its manifest, tables or write-ahead log", unmergeable);
        } catch (RuntimeException e) {
            close();
            throw e;
        }
    }

    List<RocksFamily> families() {
        return families;
    }

    boolean resolvesMerges(RocksFamily family) {
        return !unmergeable.contains(family);
    }

    /**
     * Counts overwritten entries too. RocksDB's own estimate samples a few files when not all are open, and can be out
     * tenfold.
     */
    long estimatedEntries() {
        long entries = 0;
        try {
            for (ColumnFamilyHandle family : handles.values()) {
                Map<String, String> tables = db.getMapProperty(family, "rocksdb.aggregated-table-properties");
                entries += Long.parseLong(tables.getOrDefault("num_entries", "0"))
                        - Long.parseLong(tables.getOrDefault("num_deletions", "0"))
                        + db.getLongProperty(family, "rocksdb.num-entries-active-mem-table");
            }
            return entries;
        } catch (RocksDBException e) {
            // It gives no cause. Reading the table will.
            return entries;
        }
    }

    /** Gives each key and its value, in order. If this returns, that was all of them. */
    void read(RocksFamily family, BiConsumer<byte[], byte[]> each) throws IOException {
        byte[] key = null;
        byte[] buffer = new byte[64 << 10];
        try (ReadOptions options = new ReadOptions().setFillCache(false).setTotalOrderSeek(true);
                RocksIterator entries = db.newIterator(handles.get(family), options)) {
            for (entries.seekToFirst(); entries.isValid(); entries.next()) {
                key = entries.key();
                requireWithin(Operation.MAX_KEY, key.length, "key", family, key);
                // The length first, so that a value over the limit is named even if the heap could not hold it.
                int length = entries.value(buffer);
                requireWithin(History.LONGEST_VALUE, length, "value", family, key);
                each.accept(key, length <= buffer.length ? Arrays.copyOf(buffer, length) : entries.value());
            }
            // An iterator that fails just stops.
            entries.status();
        } catch (RocksDBException e) {
            String place = family + (key == null ? "" : " after the key " + quote(key));
            throw RocksFailures.of(e, directory.path(), place, List.of(family));
        }
    }

    static String quote(byte[] key) {
        return Notation.ESCAPED.format(Arrays.copyOf(key, Math.min(key.length, LONGEST_QUOTED_KEY)))
                + (key.length > LONGEST_QUOTED_KEY ? "..." : "");
    }

    @Override
    public void close() {
        while (!natives.isEmpty()) {
            natives.pop().close();
        }
    }

    private RocksDB open() throws RocksDBException {
        String path = forJni(directory.path());
        List<byte[]> names = RocksDB.listColumnFamilies(own(new Options()), path);
        BlockBasedTableConfig tables = new BlockBasedTableConfig()
                .setBlockCache(own(new LRUCache(CACHE_BYTES)))
                .setCacheIndexAndFilterBlocks(true);
        List<ColumnFamilyDescriptor> descriptors = new ArrayList<>();
        // The list is empty if the manifest is unreadable, and then the open says why.
        for (byte[] name : names.isEmpty() ? List.of(RocksDB.DEFAULT_COLUMN_FAMILY) : names) {
            descriptors.add(describe(new RocksFamily(name, directory.options()), tables));
        }
        DBOptions options = own(new DBOptions())
                .setMaxOpenFiles(OPEN_FILES)
                .setWalDir(forJni(directory.wal()))
                // The default would end the log quietly at damage, or at a merge that has no operator.
                .setWalRecoveryMode(WALRecoveryMode.TolerateCorruptedTailRecords)
                // Without it, the log of a TransactionDB that has prepared a transaction is refused.
                .setAllow2pc(true);
        List<ColumnFamilyHandle> opened = new ArrayList<>();
        RocksDB database = own(RocksDB.openReadOnly(options, path, descriptors, opened));
        for (int i = 0; i < opened.size(); i++) {
            handles.put(families.get(i), own(opened.get(i)));
        }
        if (names.isEmpty()) {
            throw new RocksDBException("its column families could not be listed");
        }
        return database;
    }

    private ColumnFamilyDescriptor describe(RocksFamily family, BlockBasedTableConfig tables) {
        family.requireReadable();
        ColumnFamilyOptions options =
                own(new ColumnFamilyOptions()).setTableFormatConfig(tables).setNumLevels(LEVELS);
        if (!RocksMergers.set(
                options, family.mergeOperator().orElse(""), directory.options().majorVersion())) {
            unmergeable.add(family);
        }
        families.add(family);
        return new ColumnFamilyDescriptor(family.name(), options);
    }

    private <T extends AbstractNativeReference> T own(T object) {
        natives.push(object);
        return object;
    }

    /** JNI spells a surrogate pair in other bytes than the file system, so the files would seem to be missing. */
    private static String forJni(Path path) {
        String text = path.toAbsolutePath().toString();
        if (text.codePoints().anyMatch(Character::isSupplementaryCodePoint)) {
            throw new RefusedException(
                    text + " has a character that RocksJava cannot pass on: name a symbolic link to it instead");
        }
        return text;
    }

    private static void requireWithin(int limit, int length, String what, RocksFamily family, byte[] key) {
        if (length > limit) {
            throw new RefusedException(family + " has a " + what + " of " + length + " bytes, over the limit of "
                    + Words.size(limit) + ", at the key " + quote(key));
        }
    }
}
