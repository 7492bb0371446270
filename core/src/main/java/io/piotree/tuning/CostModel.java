package io.piotree.tuning;

import io.piotree.opq.OperationQueue;
import io.piotree.tree.node.Shape;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * The paper's formulas 8 to 10, adapted to this tree, in the steady state of uniformly random operations.
 *
 * <ul>
 *   <li>A search reads one segment of its leaf, so the paper's Pr(L) grows with the segment and not the leaf. It also
 *       reads the appended runs if the key is there, or if the leaves are too many to have filters.
 *   <li>The sweep brings a leaf twice the entries of the paper's G, and leaves that get none are not visited.
 *   <li>A visit is an append, with its undo image, or now and then a shrink, which the paper leaves out.
 *   <li>Internal nodes are copied on write, hold the filters, and have only the memory that the OPQ is not using.
 * </ul>
 */
public record CostModel(DeviceCosts device, Workload workload, Memory memory, int nodeSize, int bcnt) {
    private static final int BLOCK = 4096;
    private static final int SMALLEST_LEAF = 4 << 10;
    private static final int LARGEST_LEAF = 64 << 10;
    private static final int SMALLEST_QUEUE = 64 << 10;

    /** Larger segments cost a lookup more bytes, but have fewer fences to keep in memory. */
    private static final List<Integer> SEGMENT_LIMITS = List.of(BLOCK, 2 * BLOCK, 4 * BLOCK);

    /** How full a node is, between splits, after random inserts. */
    private static final double UTILIZATION = 0.72;

    /** How full the OPQ stays while flushes keep up. */
    private static final double QUEUE_FILL = 0.76;

    /** The OPQ's memory for each byte of its entries: pages have room to grow. */
    private static final double QUEUE_SLACK = 1.15;

    /** What a run adds to an entry, and what a parent's entry takes for a leaf and for each of its segments. */
    private static final int ENTRY_OVERHEAD = 3;

    private static final int LEAF_ENTRY = 36;
    private static final int SEGMENT_ENTRY = 12;

    /** A flush syncs its undo images, the data, the redo log and its end. */
    private static final int SYNCS_A_FLUSH = 4;

    public List<Integer> leafSizes() {
        return IntStream.iterate(LARGEST_LEAF, size -> size >= SMALLEST_LEAF, size -> size / 2)
                .boxed()
                .toList();
    }

    public List<Long> queueSizes() {
        return LongStream.iterate(memory.largestQueue(), size -> size >= SMALLEST_QUEUE, size -> size * 3 / 4)
                .boxed()
                .toList();
    }

    /**
     * Formula 10. Of settings that the model cannot tell apart it takes the first, so list the larger first: those
     * scan faster, and absorb more of a burst.
     */
    public Prediction best(List<Integer> leafSizes, List<Long> queueSizes) {
        List<Prediction> all = leafSizes.stream()
                .flatMap(leaf -> SEGMENT_LIMITS.stream()
                        .flatMap(limit -> queueSizes.stream().map(queue -> predict(leaf, limit, queue))))
                .toList();
        double least = all.stream().mapToDouble(Prediction::nanos).min().orElseThrow();
        return all.stream()
                .filter(each -> each.nanos() <= 1.02 * least)
                .findFirst()
                .orElseThrow();
    }

    /** With the segments of a store that is not tuned. */
    public Prediction predict(int leafSize, long queueBytes) {
        return predict(leafSize, BLOCK, queueBytes);
    }

    public Prediction predict(int leafSize, int segmentLimit, long queueBytes) {
        int segmentSize = Shape.segmentSize(leafSize, segmentLimit);
        Tree tree = new Tree(leafSize, segmentSize, queueBytes);
        Cost mix = tree.search()
                .times(1 - workload.insertRatio())
                .plus(tree.insert().times(workload.insertRatio()));
        return new Prediction(leafSize, segmentSize, queueBytes, mix.reads, mix.writes, mix.nanos);
    }

    private record Cost(double reads, double writes, double nanos) {
        static Cost read(DeviceCosts.Line line, double bytes) {
            return new Cost(1, 0, line.at(bytes));
        }

        static Cost write(DeviceCosts.Line line, double bytes) {
            return new Cost(0, 1, line.at(bytes));
        }

        static Cost time(double nanos) {
            return new Cost(0, 0, nanos);
        }

        Cost plus(Cost other) {
            return new Cost(reads + other.reads, writes + other.writes, nanos + other.nanos);
        }

        Cost times(double factor) {
            return new Cost(reads * factor, writes * factor, nanos * factor);
        }
    }

    /** The shape that the tree settles into. Sizes are in bytes. */
    private final class Tree {
        final double entry = workload.entryBytes() + ENTRY_OVERHEAD;
        final double data = entry * (double) workload.entries();
        final double base;
        final double room;
        final double segment;
        final double leaves;
        final double fanout;
        final boolean hasFilters;
        final double queued;
        final double internalMisses;
        final double leafMisses;

        Tree(int leafSize, int segmentSize, long queueBytes) {
            base = Math.max(entry, UTILIZATION * 0.75 * leafSize);
            room = Math.max(0, Math.min(leafSize, Math.max(BLOCK, base * 4 / 3 + BLOCK / 2.0)) - base);
            segment = Math.max(entry, segmentSize);
            leaves = Math.max(1, data / base);
            double allowed = (base + room) * Math.min(1.0 / 24, (double) memory.filters() / (leaves * (base + room)));
            hasFilters = allowed * Byte.SIZE >= 3 * room / entry;
            double filters = hasFilters ? Math.min(allowed, (1.25 * base + room) / entry) : 0;
            double inParent = LEAF_ENTRY + SEGMENT_ENTRY * Math.ceil(base / segment) + filters;
            fanout = Math.max(3, UTILIZATION * nodeSize / inParent);

            double queue = workload.insertRatio() == 0 ? 0 : QUEUE_FILL * (double) queueBytes;
            queued = Math.max(1, queue / QUEUE_SLACK / (workload.entryBytes() + OperationQueue.OVERHEAD));
            double cache = Math.max(0, (double) memory.shared() - queue - leaves * (base + room) / (4 * BLOCK));
            double internal = leaves * inParent;
            internalMisses = Math.max(0, 1 - cache / internal);
            leafMisses = Math.max(0, 1 - Math.max(0, cache - internal) / (leaves * (base + room / 2)));
        }

        Cost search() {
            double withRuns = workload.insertRatio() == 0 ? 0 : 1 - 1 / (appendsBetweenShrinks() + 1);
            double runs = meanRuns();
            double inRuns = withRuns * runs / (base + runs);
            Cost ofBase = Cost.read(device.read(), segment);
            Cost ofRuns = Cost.read(device.read(), runs);
            Cost leaf = hasFilters
                    ? ofBase.times(1 - inRuns).plus(ofRuns.times(inRuns))
                    : ofBase.plus(Cost.read(device.batchedRead(), runs).times(withRuns));
            Cost path = Cost.read(device.read(), UTILIZATION * nodeSize).times(internalMisses);
            return leaf.times(leafMisses).plus(path).times(Math.max(0, 1 - queued / (double) workload.entries()));
        }

        Cost insert() {
            // It checks the earlier runs. The undo image goes to the log, where it costs only its bytes.
            Cost append = Cost.read(device.batchedRead(), BLOCK / 2.0 + meanRuns())
                    .times(leafMisses)
                    .plus(Cost.write(device.batchedWrite(), BLOCK + run()))
                    .plus(Cost.time(device.batchedWrite().perByte() * BLOCK / 2));
            Cost shrink = Cost.read(device.batchedRead(), base + room)
                    .times(leafMisses)
                    .plus(Cost.write(device.batchedWrite(), base + BLOCK / 2.0));
            double shrinks = 1 / (appendsBetweenShrinks() + 1);
            Cost leaf = append.times(1 - shrinks).plus(shrink.times(shrinks)).times(unjoined() / sharing(leaves));

            double node = UTILIZATION * nodeSize;
            Cost parent = Cost.read(device.batchedRead(), node)
                    .times(internalMisses)
                    .plus(Cost.write(device.batchedWrite(), node));
            Cost parents = parent.times(1 / Math.min(entriesAFlush(), sharing(leaves / fanout)));
            return leaf.plus(parents).plus(Cost.time(SYNCS_A_FLUSH * device.sync() / entriesAFlush()));
        }

        /** Formula 8, for a level of so many nodes: the entries that each one visited is brought. */
        double sharing(double nodes) {
            double each = 2 * queued / Math.max(1, nodes);
            return each / -Math.expm1(-each);
        }

        /** The halves of a split lie together, so leaves of one block often share a request with a neighbour. */
        double unjoined() {
            return base + room > BLOCK ? 1 : 1 + Math.expm1(-2 * queued / leaves) / 2;
        }

        double run() {
            return sharing(leaves) * entry + Long.BYTES;
        }

        double meanRuns() {
            return Math.min(room, appendsBetweenShrinks() * run()) / 2;
        }

        double appendsBetweenShrinks() {
            return Math.max(0, Math.min(Shape.MAX_APPENDS, room / run() - 0.5));
        }

        /** A quarter of a flush's memory is for its entries, and the rest for what it holds back of each leaf. */
        double entriesAFlush() {
            double byEntries = (double) memory.flush() / 4 / (workload.entryBytes() + OperationQueue.OVERHEAD);
            double byLeaves = (double) memory.flush() * 3 / 4 / (BLOCK + run()) * sharing(leaves);
            return Math.max(1, Math.min(Math.min(bcnt, queued), Math.min(byEntries, byLeaves)));
        }
    }
}
