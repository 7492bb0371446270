package io.piotree.jmh.tables;

import java.util.Locale;

/** Every row of every table, in the order that they are shown. */
public enum Row {
    PUT("put", "puts/s"),
    GET("get, uniform", "gets/s"),
    ZIPF("get, Zipf", "gets/s"),
    ABSENT("get, absent key", "gets/s"),
    GETALL("getAll of 256", "keys/s"),
    FIO_KEYS("getAll's keys, beside fio's reads", "per s"),
    FIO_READS("getAll's reads, beside fio's reads", "reads/s"),
    SCAN_100("scans of 100", "scans/s"),
    SCAN_10000("scans of 10,000", "entries/s"),
    SCAN_ALL("full scan", "entries/s"),
    MIXED("half get, half put, Zipf", "calls/s"),
    PUT_WORST("worst put", "ms"),
    PUT_P999("put, p99.9", "ms"),
    SPACE("space on disk", "x data"),
    BULK_SPACE("space after a bulk load", "x data"),
    WRITTEN("bytes written", "x data"),

    ASCENDING("ascending inserts", "puts/s"),
    SCAN_WRITE("a put, then a scan of 100", "pairs/s"),
    READERS("get, 8 threads", "gets/s"),
    SYNC_WRITERS("synced put, 16 threads", "puts/s"),
    PUT_1K("put, 1 KB values", "puts/s"),
    PUT_4K("put, 4 KiB values", "puts/s"),
    PUT_16K("put, 16 KiB values", "puts/s"),
    PUT_1M("put, 1 MiB values", "puts/s"),
    GET_1K("get, 1 KB values", "gets/s"),
    GET_4K("get, 4 KiB values", "gets/s"),
    GET_16K("get, 16 KiB values", "gets/s"),
    GET_1M("get, 1 MiB values", "gets/s"),

    COUNTERS("counter increments, Zipf", "merges/s"),
    LISTS("appends to lists, and a read of each", "appends/s"),
    EXPIRING("steady puts with a time to live", "puts/s"),
    EXPIRING_SPACE("space on disk meanwhile", "x live data"),
    PACED_SPACE("space at 250,000 such puts a second", "x live data"),
    FOLLOWED("puts with a consumer following", "puts/s"),

    FIRST_BACKUP("first backup, written", "MiB"),
    FIRST_BACKUP_TIME("first backup, time", "s"),
    FIRST_BACKUP_PAUSE("first backup, slowest put", "ms"),
    ADJACENT("after 1% side by side, written", "MiB"),
    ADJACENT_TIME("after 1% side by side, time", "s"),
    ADJACENT_PAUSE("after 1% side by side, slowest put", "ms"),
    SCATTERED("after 1% scattered, written", "MiB"),
    SCATTERED_TIME("after 1% scattered, time", "s"),
    SCATTERED_PAUSE("after 1% scattered, slowest put", "ms"),

    BUSY_WRITER("the writer at full speed", "puts/s"),
    BUSY_LAG_P99("its follower's lag, p99", "ms"),
    BUSY_LAG_WORST("its follower's lag, worst", "ms"),
    CALM_LAG_P99("lag at 250,000 deferred puts a second, p99", "ms"),
    CALM_LAG_WORST("lag at 250,000 deferred puts a second, worst", "ms"),
    YCSB_LOAD("load", "operations/s"),
    YCSB_A("A: 50% read, 50% update", "operations/s"),
    YCSB_B("B: 95% read, 5% update", "operations/s"),
    YCSB_C("C: read only", "operations/s"),
    YCSB_D("D: 95% read latest, 5% insert", "operations/s"),
    YCSB_E("E: 95% scan, 5% insert", "operations/s"),
    YCSB_F("F: 50% read, 50% read-modify-write", "operations/s"),

    URING_READ("psync reads, io_uring", "reads/s"),
    URING_WRITE("psync writes, io_uring", "writes/s"),
    AIO_READ("psync reads, aio", "reads/s"),
    AIO_WRITE("psync writes, aio", "writes/s"),
    NETTY_READ("psync reads, netty", "reads/s"),
    NETTY_WRITE("psync writes, netty", "writes/s"),
    COLD_GETALL("cold getAll of 256", "keys/s"),

    ASYNC_GET("cold getAsync, 256 outstanding", "keys/s"),
    HEAP_PUT("put all, and close", "s"),
    HEAP_OPEN("reopen", "s"),
    HEAP_SCAN("read all by a scan", "s"),
    HEAP_GETALL("read all by getAll", "s"),
    HEAP_RESIDENT("peak resident memory, above the idle JVM's", "MiB"),

    OPEN_NEW("a JVM's first open, making the store", "ms"),
    FIRST_PUT("the same, a tree and a put", "ms"),
    OPEN_CLOSED("a JVM's first open, of a closed store", "ms"),
    REOPEN_SMALL("worst open after a kill, smaller store", "s"),
    REOPEN_LARGE("worst open after a kill, larger store", "s");

    private final String label;
    private final String unit;

    Row(String label, String unit) {
        this.label = label;
        this.unit = unit;
    }

    String label() {
        return label;
    }

    String unit() {
        return unit;
    }

    /** More is better for a rate. Every other row is a cost. */
    boolean isRate() {
        return unit.endsWith("/s") || unit.equals("per s");
    }

    /** The name that users type. */
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
