package io.piotree.micrometer;

import static io.micrometer.core.instrument.binder.BaseUnits.BYTES;

import io.micrometer.core.instrument.Tags;
import io.piotree.IoBackend;
import io.piotree.Statistics;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/** What is published. Dashboards depend on the names and tags. Ratios of counters are left for them to work out. */
final class Meters {
    record Definition(Family family, Tags tags, ToDoubleFunction<Statistics> reading) {}

    /** The meters of one name. */
    record Family(String name, boolean cumulative, @Nullable String unit, String description) {
        private Family of(ToDoubleFunction<Statistics> reading) {
            DEFINED.add(new Definition(this, Tags.empty(), reading));
            return this;
        }

        private Family with(String tag, String value, ToDoubleFunction<Statistics> reading) {
            DEFINED.add(new Definition(this, Tags.of(tag, value), reading));
            return this;
        }
    }

    private static final List<Definition> DEFINED = new ArrayList<>();

    static {
        counter("operations", null, "Keys looked up, written and deleted, ranges deleted, and cursors made")
                .with("type", "get", Statistics::gets)
                .with("type", "put", Statistics::puts)
                .with("type", "merge", Statistics::merges)
                .with("type", "delete", Statistics::deletes)
                .with("type", "delete_range", Statistics::rangeDeletes)
                .with("type", "scan", Statistics::scans);
        counter("conflicts", null, "Transactions and atomic updates that met a conflict")
                .of(Statistics::conflicts);
        counter("expirations", null, "Expired entries that rewrites have removed")
                .of(Statistics::expirations);
        counter("cache.hits", null, "Gets and segments that memory answered")
                .with("source", "queue", Statistics::queueHits)
                .with("source", "records", Statistics::recordHits)
                .with("source", "segments", Statistics::cacheHits);
        counter("cache.misses", null, "Segments that had to be read").of(Statistics::cacheMisses);
        counter("io.requests", null, "Requests to the data file")
                .with("type", "read", Statistics::reads)
                .with("type", "flush_read", Statistics::flushReads)
                .with("type", "write", Statistics::writes);
        counter("io.batches", null, "The batches that requests went in")
                .with("type", "read", Statistics::readBatches)
                .with("type", "write", Statistics::writeBatches);
        counter("io.transferred", BYTES, "Bytes read from and written to the files")
                .with("type", "read", Statistics::bytesRead)
                .with("type", "write", Statistics::bytesWritten)
                .with("type", "log_write", Statistics::logBytesWritten);
        counter("log.syncs", null, "Syncs of the log of writes").of(Statistics::logSyncs);
        counter("flushes", null, "Flushes of the write queue").of(Statistics::flushes);
        counter("checkpoints", null, "Checkpoints written").of(Statistics::checkpoints);
        counter("stalls", null, "Writes that waited for a flush").of(Statistics::stalls);
        counter("stall.time", "seconds", "How long writes waited for flushes")
                .of(statistics -> (double) statistics.stallTime().toNanos() / 1e9);

        gauge("queue.fill", null, "How full the write queue is, from 0 to 1").of(Statistics::queueFill);
        gauge("readers", null, "Open snapshots, cursors and transactions").of(Statistics::openReaders);
        gauge("memory", BYTES, "Memory taken of the budget")
                .with("use", "queue", Statistics::queueBytes)
                .with("use", "cache", Statistics::cacheBytes)
                .with("use", "reserved", Statistics::reservedBytes)
                .with("use", "space_map", Statistics::spaceMapBytes)
                .with("use", "buffers", Statistics::bufferBytes);
        gauge("memory.spare", BYTES, "Spare memory that caches beyond the budget")
                .of(Statistics::spareBytes);
        gauge("log.used", BYTES, "The log that recovery would have to read").of(Statistics::logBytes);
        gauge("feed.size", BYTES, "The part of the data file kept for the change feed")
                .of(Statistics::feedBytes);
        gauge("data.size", BYTES, "The length of the data file").of(Statistics::dataFileBytes);
        gauge("data.used", BYTES, "The part of the data file that is not free").of(Statistics::usedDataBytes);
        for (IoBackend backend : IoBackend.values()) {
            if (backend != IoBackend.AUTO) {
                gauge("backend", null, "1 for the I/O backend in use, and 0 for the others")
                        .with("backend", backend.name().toLowerCase(Locale.ROOT), s -> s.backend() == backend ? 1 : 0);
            }
        }
    }

    static final List<Definition> ALL = List.copyOf(DEFINED);

    private Meters() {}

    private static Family counter(String name, @Nullable String unit, String description) {
        return new Family(name, true, unit, description);
    }

    private static Family gauge(String name, @Nullable String unit, String description) {
        return new Family(name, false, unit, description);
    }
}
