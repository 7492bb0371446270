package io.piotree.jmh.tables;

import io.piotree.jmh.store.StoreKind;
import io.piotree.jmh.tables.MainTable.Memory;
import io.piotree.jmh.workload.Dataset;
import java.io.IOException;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** How one table is measured. */
public interface Plan {
    /** The tables by the names that users type. */
    static Map<String, Plan> all() {
        Map<String, Plan> plans = new LinkedHashMap<>();
        plans.put("s", new MainTable("S. As they come", Dataset.ofDocuments(3_000_000), Memory.SPARE, 0));
        plans.put("a", new MainTable("A. Larger than memory", new Dataset(8_000_000, 16, 100), Memory.SHORT, 64));
        plans.put("b", new MainTable("B. Index entries", new Dataset(20_000_000, 8, 8), Memory.SHORT, 32));
        plans.put("c", new MainTable("C. Fits in memory", new Dataset(2_000_000, 16, 100), Memory.AMPLE, 1024));
        plans.put("extras", new ExtrasTable("Other workloads", EnumSet.range(Row.ASCENDING, Row.SYNC_WRITERS)));
        plans.put("values", new ValuesTable("Large values", EnumSet.range(Row.PUT_1K, Row.GET_1M)));
        plans.put(
                "features",
                new FeaturesTable("Merge, expiry and the change feed", EnumSet.range(Row.COUNTERS, Row.FOLLOWED)));
        plans.put("backups", new BackupsTable("Backups", EnumSet.range(Row.FIRST_BACKUP, Row.SCATTERED_PAUSE)));
        plans.put("followers", new FollowersTable("Followers", EnumSet.range(Row.BUSY_WRITER, Row.CALM_LAG_WORST)));
        plans.put("ycsb", new YcsbTable("YCSB", EnumSet.range(Row.YCSB_LOAD, Row.YCSB_F)));
        plans.put("disk", new DiskTable("The disk", EnumSet.range(Row.URING_READ, Row.ASYNC_GET)));
        plans.put("small-heap", new SmallHeapTable("A small heap", new Dataset(10_000_000, 16, 100), 32));
        plans.put("large-budget", new SmallHeapTable("A large budget", new Dataset(5_000_000, 16, 1000), 4096));
        plans.put("reopen", new ReopenTable("Opening", EnumSet.range(Row.OPEN_NEW, Row.REOPEN_LARGE)));
        return plans;
    }

    String title();

    Set<Row> rows();

    /** The stores that run unless the user names others. */
    default List<StoreKind> stores() {
        return List.of(StoreKind.PIO, StoreKind.ROCKSDB);
    }

    /** The heap of the JVM that runs it. */
    default int heapMiB() {
        return 1024;
    }

    default List<String> heapFlags() {
        return List.of("-Xmx" + heapMiB() + "m");
    }

    /** A generous estimate of the most that it has on disk at once. */
    long diskBytes(Run run);

    void measure(Run run, Results results) throws IOException;
}
