package io.piotree.trace.replay;

import java.math.BigInteger;
import org.HdrHistogram.Histogram;

/** What the operations of one kind cost and returned. */
public final class Tally {
    /** A TID is below 2^48, so a sum below this can take one more. */
    private static final long CARRY_AT = 1L << 62;

    private final Histogram latencies = new Histogram(2);
    private long nanos;

    private long entries;
    private long tidSum;
    private BigInteger carried = BigInteger.ZERO;

    Tally() {}

    void add(Tally other) {
        latencies.add(other.latencies);
        nanos += other.nanos;

        entries += other.entries;
        carried = carried.add(other.tidSum());
    }

    void addOperation(long latency) {
        latencies.recordValue(latency);
        nanos += latency;
    }

    void addEntry(long tid) {
        entries++;
        tidSum += tid;
        if (tidSum >= CARRY_AT) {
            carried = tidSum();
            tidSum = 0;
        }
    }

    public long operations() {
        return latencies.getTotalCount();
    }

    /** The sum of the latencies. */
    public long nanos() {
        return nanos;
    }

    public long nanosAtPercentile(double percentile) {
        return latencies.getValueAtPercentile(percentile);
    }

    public long entries() {
        return entries;
    }

    public BigInteger tidSum() {
        return carried.add(BigInteger.valueOf(tidSum));
    }
}
