package io.piotree.jmh.tables;

import io.piotree.jmh.store.StoreKind;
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
        plans.put("a", new MainTable("A. Larger than memory", 8_000_000, 16, 100, 64, false));
        plans.put("b", new MainTable("B. Index entries", 20_000_000, 8, 8, 32, false));
        plans.put("c", new MainTable("C. Fits in memory", 2_000_000, 16, 100, 1024, true));
        plans.put("extras", new ExtrasTable("Other workloads", EnumSet.range(Row.ASCENDING, Row.LARGE_GET)));
        plans.put("ycsb", new YcsbTable("YCSB", EnumSet.range(Row.YCSB_LOAD, Row.YCSB_F)));
        plans.put("disk", new DiskTable("The disk", EnumSet.range(Row.URING_READ, Row.ASYNC_GET)));
        plans.put("small-heap", new SmallHeapTable("A small heap", EnumSet.range(Row.HEAP_PUT, Row.HEAP_RESIDENT)));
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

    /** The heap is touched at the start, or the first stores to use it would pay for the kernel's page faults. */
    default List<String> heapFlags() {
        return List.of("-Xms" + heapMiB() + "m", "-Xmx" + heapMiB() + "m", "-XX:+AlwaysPreTouch");
    }

    /** A generous estimate of the most that it has on disk at once. */
    long diskBytes(Run run);

    void measure(Run run, Results results) throws IOException;
}
