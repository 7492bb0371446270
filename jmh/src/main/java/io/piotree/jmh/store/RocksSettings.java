package io.piotree.jmh.store;

import java.util.ArrayList;
import java.util.List;
import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.BloomFilter;
import org.rocksdb.CompressionType;
import org.rocksdb.IndexType;
import org.rocksdb.LRUCache;
import org.rocksdb.Options;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksObject;
import org.rocksdb.WriteBufferManager;
import org.rocksdb.WriteOptions;

/** Every RocksDB option that is not at its default, and the native objects that hold them. */
final class RocksSettings implements AutoCloseable {
    private static final long DEFAULT_MEMTABLE = 64 << 20;
    private static final int LONG_SCAN = 5_000;
    private static final int VERY_LONG_SCAN = 100_000;

    static {
        RocksDB.loadLibrary();
    }

    private final boolean direct;
    private final List<RocksObject> owned = new ArrayList<>();
    private final ReadOptions longScans = own(new ReadOptions()).setReadaheadSize(256 << 10);
    private final ReadOptions veryLongScans = own(new ReadOptions()).setReadaheadSize(2 << 20);

    final ReadOptions reads = own(new ReadOptions());
    final WriteOptions writes;
    final Options options;

    RocksSettings(StoreConfig config) {
        direct = config.hasBudget();
        options = own(new Options()).setCreateIfMissing(true);
        writes = own(new WriteOptions()).setSync(config.sync());
        if (direct) {
            holdTo(config.budget());
        } else {
            options.setTableFormatConfig(new BlockBasedTableConfig().setFilterPolicy(own(new BloomFilter(10))));
        }
    }

    private void holdTo(long budget) {
        // Few shards, so that each is large beside the 256 KiB steps in which memtables are charged to it.
        LRUCache cache = own(new LRUCache(budget, 4, false, 0.5));
        BlockBasedTableConfig tables = new BlockBasedTableConfig()
                .setBlockCache(cache)
                .setFilterPolicy(own(new BloomFilter(10)))
                .setIndexType(IndexType.kTwoLevelIndexSearch)
                .setPartitionFilters(true)
                .setCacheIndexAndFilterBlocks(true)
                .setCacheIndexAndFilterBlocksWithHighPriority(true)
                .setPinTopLevelIndexAndFilter(true)
                .setPinL0FilterAndIndexBlocksInCache(true);
        // The two memtables take at most half the budget, and the cache has whatever they are not using.
        options.setUseDirectReads(true)
                .setUseDirectIoForFlushAndCompaction(true)
                .setCompressionType(CompressionType.NO_COMPRESSION)
                .setTableFormatConfig(tables)
                .setWriteBufferManager(own(new WriteBufferManager(budget / 2, cache)))
                .setWriteBufferSize(Math.min(DEFAULT_MEMTABLE, budget / 4))
                .setMaxBackgroundJobs(Math.max(2, Runtime.getRuntime().availableProcessors()));
    }

    /** Direct I/O gets no read-ahead from the kernel, and RocksDB's own starts small, so a long scan asks for it. */
    ReadOptions scanOf(int entries) {
        if (!direct || entries < LONG_SCAN) {
            return reads;
        }
        return entries < VERY_LONG_SCAN ? longScans : veryLongScans;
    }

    private <T extends RocksObject> T own(T object) {
        owned.add(object);
        return object;
    }

    @Override
    public void close() {
        owned.forEach(RocksObject::close);
    }
}
