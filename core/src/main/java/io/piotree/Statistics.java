package io.piotree;

import io.piotree.engine.Engine;
import io.piotree.engine.Gauges;
import io.piotree.storage.Counter;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** What a store has done since it was opened, and how it stands, at about one moment. Immutable. */
@SuppressWarnings("EnumOrdinal") // An array, since callers may ask as often as they read.
public final class Statistics {
    private static final List<Counter> COUNTERS = List.of(Counter.values());

    private final Gauges gauges;
    private final int leafSize;
    private final long[] counts = new long[COUNTERS.size()];

    Statistics(Engine engine) {
        gauges = engine.gauges();
        leafSize = engine.settings().shape().leafSize();
        for (Counter counter : COUNTERS) {
            counts[counter.ordinal()] = engine.count(counter);
        }
    }

    /** The backend in use, never {@link IoBackend#AUTO}. */
    public IoBackend backend() {
        return IoBackend.valueOf(gauges.backend().backend().name());
    }

    /** Why that one, and why each before it was passed over, in words for an operator. */
    public String backendReason() {
        return gauges.backend().reason();
    }

    /** The keys looked up, by any kind of get. */
    public long gets() {
        return count(Counter.GETS);
    }

    /** The puts applied, alone or in batches and transactions. Bulk loads do not count. */
    public long puts() {
        return count(Counter.PUTS);
    }

    /** The merges applied, likewise. */
    public long merges() {
        return count(Counter.MERGES);
    }

    /** The expired entries that rewrites of their leaves have removed. Those dropped unread do not count. */
    public long expirations() {
        return count(Counter.EXPIRED);
    }

    /** The deletes of single keys applied, which include those of short ranges. */
    public long deletes() {
        return count(Counter.DELETES);
    }

    /** The ranges deleted, alone or in batches and transactions. */
    public long rangeDeletes() {
        return count(Counter.RANGE_DELETES);
    }

    /** The cursors made. */
    public long scans() {
        return count(Counter.SCANS);
    }

    /** The transactions that met a conflict, and the atomic updates that had to try again. */
    public long conflicts() {
        return count(Counter.CONFLICTS);
    }

    /** The gets that the OPQ answered. */
    public long queueHits() {
        return count(Counter.QUEUE_HITS);
    }

    /** The gets that the cache of records answered. */
    public long recordHits() {
        return count(Counter.RECORD_HITS);
    }

    /** The segments of leaves that gets and scans found in the cache. */
    public long cacheHits() {
        return count(Counter.SEGMENT_HITS);
    }

    /** The segments of leaves that gets and scans had to read. */
    public long cacheMisses() {
        return count(Counter.SEGMENT_MISSES);
    }

    /** The hits of all three kinds, as a fraction of those and the misses; 0 before there are any. */
    public double hitRate() {
        long hits = queueHits() + recordHits() + cacheHits();
        return ratio(hits, hits + cacheMisses());
    }

    /** The read requests made for callers' gets and scans. */
    public long reads() {
        return count(Counter.CALLER_READS);
    }

    /** The batches that those went in, counting a lone request as one. */
    public long readBatches() {
        return count(Counter.CALLER_READ_ROUNDS);
    }

    /** The requests in such a batch on average, which is how well readers fill the device's queue. */
    public double meanReadBatch() {
        return ratio(reads(), readBatches());
    }

    /** The read requests made by flushes. */
    public long flushReads() {
        return count(Counter.FLUSH_READS);
    }

    /** The bytes read from the data file, for callers and flushes. */
    public long bytesRead() {
        return count(Counter.BYTES_READ);
    }

    /** The write requests made to the data file. */
    public long writes() {
        return count(Counter.WRITES);
    }

    /** The batches that those went in. */
    public long writeBatches() {
        return count(Counter.WRITE_ROUNDS);
    }

    public double meanWriteBatch() {
        return ratio(writes(), writeBatches());
    }

    /** The bytes written to the data file. */
    public long bytesWritten() {
        return count(Counter.BYTES_WRITTEN);
    }

    /** The bytes written to the logs and checkpoints. */
    public long logBytesWritten() {
        return gauges.logBytesWritten();
    }

    /** How often the log of callers' writes was synced. */
    public long logSyncs() {
        return gauges.logSyncs();
    }

    public long flushes() {
        return count(Counter.FLUSHES);
    }

    public long checkpoints() {
        return count(Counter.CHECKPOINTS);
    }

    /** The writes that had to wait for a flush to make room. */
    public long stalls() {
        return count(Counter.STALLS);
    }

    /** How long they waited, together. */
    public Duration stallTime() {
        return Duration.ofNanos(gauges.stallNanos());
    }

    /** The leaf size in force, whether it was set, tuned or left alone. */
    public int leafSize() {
        return leafSize;
    }

    /** The most that the OPQ may take now. It changes with the load. */
    public long opqSize() {
        return gauges.queueLimit();
    }

    /** How full the OPQ is. Flushes start at 0.75, writers are slowed from 0.85, and at 1 they stall. */
    public double queueFill() {
        return ratio(gauges.queueBytes(), gauges.queueLimit());
    }

    /** The snapshots, cursors and transactions that are open. A count that only rises shows a missing close. */
    public int openReaders() {
        return gauges.readers();
    }

    /** The memory that the store takes of its budget now, which is the sum of the next five. */
    public long memoryBytes() {
        return queueBytes() + cacheBytes() + reservedBytes() + spaceMapBytes() + bufferBytes();
    }

    /** The memory that the OPQ takes now. */
    public long queueBytes() {
        return gauges.queueBytes();
    }

    /** The memory that cached nodes and records take now. */
    public long cacheBytes() {
        return gauges.cacheBytes();
    }

    /**
     * What the store has cached in the machine's spare memory, which is outside its budget: 0 if a budget was given.
     * The kernel may have taken some of it back.
     */
    public long spareBytes() {
        return gauges.spareBytes();
    }

    /** The memory that is kept now for transactions, cursors and old snapshots, and for the OPQ to grow into. */
    public long reservedBytes() {
        return gauges.reservedBytes();
    }

    /** The memory that the map of free space takes. */
    public long spaceMapBytes() {
        return gauges.spaceMapBytes();
    }

    /** The memory set aside for I/O and flushes. What stores share is split evenly among them. */
    public long bufferBytes() {
        return gauges.bufferBytes();
    }

    /** The part of the log of writes that is in use, which recovery would have to read. */
    public long logBytes() {
        return gauges.logBytes();
    }

    /** The part of the data file that is kept for the change feed. The latest changes are still in the log. */
    public long feedBytes() {
        return gauges.feedBytes();
    }

    /** The time that entries expire by, if the store has had a {@linkplain StoreOptions#withClock clock of its own}. */
    public Optional<Instant> ownTime() {
        return gauges.ownTime() < 0 ? Optional.empty() : Optional.of(Instant.ofEpochMilli(gauges.ownTime()));
    }

    /** The length of the data file. */
    public long dataFileBytes() {
        return gauges.dataFileBytes();
    }

    /** The part of the data file that is not free. */
    public long usedDataBytes() {
        return gauges.usedDataBytes();
    }

    private static double ratio(long part, long whole) {
        return whole == 0 ? 0 : (double) part / (double) whole;
    }

    private long count(Counter counter) {
        return counts[counter.ordinal()];
    }

    @Override
    public String toString() {
        return gauges + " "
                + COUNTERS.stream()
                        .map(counter -> counter + "=" + count(counter))
                        .toList();
    }
}
