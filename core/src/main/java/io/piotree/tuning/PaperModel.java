package io.piotree.tuning;

/**
 * The paper's own cost formulas, for its own trees, in nanoseconds an operation. {@link CostModel} adapts them to ours.
 *
 * <p>Its M and O count pages, and its eta is how many levels the buffer pool leaves wholly or partly out. Where eta
 * would be negative all is cached. The formulas print the cached fraction of a level with its sign lost in places, so
 * this follows the appendix's derivation: whole levels, plus the part of one that is not covered.
 */
public final class PaperModel {
    /** U, how full a node is after random inserts. */
    private static final double UTILIZATION = Math.log(2);

    private final DeviceCosts device;
    private final double entries;
    private final int entryBytes;
    private final double insertRatio;

    public PaperModel(DeviceCosts device, Workload workload) {
        this.device = device;
        this.entries = (double) workload.entries();
        this.entryBytes = workload.entryBytes();
        this.insertRatio = workload.insertRatio();
    }

    /** Formula 3: a node's utility for each nanosecond that it takes to read. */
    public double utilityOverCost(int nodeBytes) {
        return Math.log(Math.max(2, (double) nodeBytes / entryBytes)) / Math.log(2) / device.read().at(nodeBytes);
    }

    /** Formula 4. */
    public double height(int nodeBytes) {
        return Math.max(1, log(entries, nodeBytes));
    }

    /** Formula 5: a B+-tree with no buffer pool. */
    public double bTree(int nodeBytes) {
        return height(nodeBytes) * device.read().at(nodeBytes) + insertRatio * device.write().at(nodeBytes);
    }

    /** Formula 6, which is 11 with 13 and 14 put in: a B+-tree with a buffer pool. */
    public double bTree(int nodeBytes, long memory) {
        double eta = log(entries / ((double) memory / nodeBytes), nodeBytes) - 1;
        return levelsRead(eta, nodeBytes) * device.read().at(nodeBytes) + insertRatio * device.write().at(nodeBytes);
    }

    /** Formula 7: a PIO B-tree with no buffer pool, whose leaves are {@code leafPages} pages long. */
    public double pio(int pageBytes, int leafPages, long queueBytes, int bcnt) {
        return pio(pageBytes, leafPages, queueBytes, bcnt, Math.max(0, log(entries / leafPages, pageBytes) - 1), false);
    }

    /** Formula 9, with 15: the same with a buffer pool, from which the OPQ is taken. */
    public double pio(int pageBytes, int leafPages, long queueBytes, int bcnt, long memory) {
        double pages = Math.max(1, (double) (memory - queueBytes) / pageBytes);
        // The leaves' level is the first that is left out, and has its own term.
        double eta = log(entries / (leafPages * pages), pageBytes) - 2;
        return pio(pageBytes, leafPages, queueBytes, bcnt, Math.max(0, eta), true);
    }

    /** Formula 8: how many queued entries share the read of a node that is so many levels above the leaves. */
    double sharing(int pageBytes, int leafPages, long queueBytes, int bcnt, int levelsUp) {
        double nodes = entries / (Math.pow(fanout(pageBytes), levelsUp + 1.0) * leafPages);
        return Math.max(1, Math.min(bcnt, (double) queueBytes / entryBytes / nodes));
    }

    private double pio(int pageBytes, int leafPages, long queueBytes, int bcnt, double levels, boolean buffered) {
        double internal = buffered ? levelsRead(levels, pageBytes) : levels;
        double search = internal * device.read().at(pageBytes) + device.read().at((double) leafPages * pageBytes);
        double batchedRead = device.batchedRead().at(pageBytes);
        double insert = (batchedRead + device.batchedWrite().at(pageBytes)) / sharing(pageBytes, leafPages, queueBytes, bcnt, 0);
        for (int up = 1; up < internal + 1; up++) {
            insert += Math.min(1, internal + 1 - up) * batchedRead / sharing(pageBytes, leafPages, queueBytes, bcnt, up);
        }
        return (1 - insertRatio) * search + insertRatio * insert;
    }

    /** Hnb + (1 - Cvrg), of formula 11. */
    private double levelsRead(double eta, int nodeBytes) {
        return eta <= 0 ? 0 : Math.floor(eta) + 1 - Math.pow(fanout(nodeBytes), -(eta % 1));
    }

    private double log(double value, int nodeBytes) {
        return Math.log(value) / Math.log(fanout(nodeBytes));
    }

    /** F'. */
    private double fanout(int nodeBytes) {
        return Math.max(2, UTILIZATION * nodeBytes / entryBytes);
    }
}
