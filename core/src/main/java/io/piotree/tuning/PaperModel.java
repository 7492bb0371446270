package io.piotree.tuning;

import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * The paper's own cost formulas, for its own trees, in nanoseconds an operation. {@link CostModel} adapts them to ours.
 *
 * <p>Its M and O count pages, and its eta is how many levels the buffer pool leaves wholly or partly out. Where eta
 * would be negative all is cached. For formula 9
 * this follows the appendix's derivation: whole levels, plus the part of one that is not covered.
 */
public final class PaperModel {
    /** U, how full a node is after random inserts. */
    private static final double UTILIZATION = Math.log(2);

    /** As in the paper's experiments. */
    private static final int BCNT = 5000;

    private static final List<Integer> NODE_SIZES = List.of(4 << 10, 8 << 10, 16 << 10, 32 << 10, 64 << 10);

    /** A PIO B-tree whose leaves are L pages long. */
    public record Pio(int pageBytes, int leafPages, long queueBytes) {}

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
    double utilityOverCost(int nodeBytes) {
        return Math.log(Math.max(2, (double) nodeBytes / entryBytes))
                / Math.log(2)
                / device.read().at(nodeBytes);
    }

    /** Formula 4. */
    double height(int nodeBytes) {
        return Math.max(1, log(entries, nodeBytes));
    }

    /** Formula 5: a B+-tree with no buffer pool. */
    public double bTree(int nodeBytes) {
        return height(nodeBytes) * device.read().at(nodeBytes)
                + insertRatio * device.write().at(nodeBytes);
    }

    /** Formula 6, which is 11 with 13 and 14 put in: a B+-tree with a buffer pool. */
    public double bTree(int nodeBytes, long memory) {
        double eta = log(entries / ((double) memory / nodeBytes), nodeBytes) - 1;
        return levelsRead(eta, nodeBytes) * device.read().at(nodeBytes)
                + insertRatio * device.write().at(nodeBytes);
    }

    /** The node size that formula 3 picks. */
    public int nodeSizeByUtility() {
        return Collections.max(NODE_SIZES, Comparator.comparingDouble(this::utilityOverCost));
    }

    /** Sopt: the one that formula 6 picks. */
    public int bestNodeSize(long memory) {
        return Collections.min(NODE_SIZES, Comparator.comparingDouble(size -> bTree(size, memory)));
    }

    /** Formula 7: a PIO B-tree with no buffer pool. */
    public double pio(Pio tree) {
        return pioReading(tree, Math.max(0, log(entries / tree.leafPages, tree.pageBytes) - 1));
    }

    /** Formula 9, with 15: the same with a buffer pool, from which the OPQ is taken. */
    public double pio(Pio tree, long memory) {
        double pages = Math.max(1, (double) (memory - tree.queueBytes) / tree.pageBytes);
        // The leaves' level is the first that is left out, and has its own term.
        double eta = log(entries / (tree.leafPages * pages), tree.pageBytes) - 2;
        return pioReading(tree, levelsRead(eta, tree.pageBytes));
    }

    /** Formula 10. */
    public Pio bestPio(int pageBytes, long memory) {
        return Stream.of(1, 2, 4, 8, 16)
                .flatMap(pages -> LongStream.iterate(pageBytes, queue -> queue < memory, queue -> 2 * queue)
                        .mapToObj(queue -> new Pio(pageBytes, pages, queue)))
                .min(Comparator.comparingDouble(tree -> pio(tree, memory)))
                .orElseThrow();
    }

    /** Formula 8: how many queued entries share the read of a node that is so many levels above the leaves. */
    double sharing(Pio tree, int levelsUp) {
        double nodes = entries / (Math.pow(fanout(tree.pageBytes), levelsUp + 1.0) * tree.leafPages);
        return Math.max(1, Math.min(BCNT, (double) tree.queueBytes / entryBytes / nodes));
    }

    /** With so many levels of internal nodes to read, of which the highest may be a fraction. */
    private double pioReading(Pio tree, double levels) {
        double search =
                levels * device.read().at(tree.pageBytes) + device.read().at((double) tree.leafPages * tree.pageBytes);
        double batchedRead = device.batchedRead().at(tree.pageBytes);
        double insert = (batchedRead + device.batchedWrite().at(tree.pageBytes)) / sharing(tree, 0);
        for (int up = 1; up < levels + 1; up++) {
            insert += Math.min(1, levels + 1 - up) * batchedRead / sharing(tree, up);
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
