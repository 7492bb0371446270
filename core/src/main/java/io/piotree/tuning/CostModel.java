package io.piotree.tuning;

import io.piotree.opq.OperationQueue;
import io.piotree.tree.node.Buffer;
import io.piotree.tree.node.Filter;
import io.piotree.tree.node.Shape;
import io.piotree.tree.search.BufferCosts;
import io.piotree.tree.update.Buffering;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * The paper's formulas 8 to 10, adapted to this tree, in the steady state of uniformly random operations.
 *
 * <ul>
 *   <li>A search reads one segment of its leaf, so the paper's Pr(L) grows with the segment and not the leaf. It also
 *       reads the appended runs if the key is there, and a buffer's runs where their filters err.
 *   <li>The sweep brings a leaf twice the entries of the paper's G, and leaves that get none are not visited.
 *   <li>A visit is an append, with its undo image, or now and then a shrink, which the paper leaves out.
 *   <li>Where a sweep brings the leaves too little, it adds a run to their parent's buffer. One sweep in several then
 *       pushes that down, and brings the leaves what all of them would have.
 *   <li>Internal nodes are copied on write, and have only the memory that the OPQ is not using.
 *   <li>Nothing is compressed.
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

    private static final int LEAF_ENTRY = 44;
    private static final int SEGMENT_ENTRY = 13;
    /** A whole filter's bytes for each key, and the part of the other keys that it lets through. */
    private static final double FILTER_BYTES = 1.26;

    private static final double FILTER_ERRORS = 0.008;
    /** How much of its limits a buffer reaches, on average. */
    private static final double BUFFER_FILL = (1 + Buffering.LEAST_PART) / 2;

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
        final double queued;
        /** How many runs a buffer takes before it is pushed down. */
        final double bufferedRuns;

        final double internalMisses;
        final double leafMisses;

        Tree(int leafSize, int segmentSize, long queueBytes) {
            base = Math.max(entry, UTILIZATION * 0.75 * leafSize);
            segment = Math.max(entry, segmentSize);
            leaves = Math.max(1, data / base);
            double queue = workload.insertRatio() == 0 ? 0 : QUEUE_FILL * (double) queueBytes;
            queued = Math.max(1, queue / QUEUE_SLACK / (workload.entryBytes() + OperationQueue.OVERHEAD));
            double runsFilter = workload.insertRatio() == 0 ? 0 : base / 3 / entry * Filter.FOR_RUNS / Filter.WHOLE;
            double inParent = LEAF_ENTRY + SEGMENT_ENTRY * Math.ceil(base / segment) + FILTER_BYTES * runsFilter;
            fanout = Math.max(3, UTILIZATION * nodeSize / inParent);
            bufferedRuns = bufferedRuns();
            boolean hasRoom = bufferedRuns == 0 || run() < base / 8;
            room = hasRoom ? Math.max(0, Math.min(leafSize, Math.max(BLOCK, base * 4 / 3 + BLOCK / 2.0)) - base) : 0;

            double cache = Math.max(0, (double) memory.shared() - queue - leaves * (base + room) / (4 * BLOCK));
            double internal = leaves * (inParent + meanList() / fanout);
            internalMisses = Math.max(0, 1 - cache / internal);
            double buffered = bufferedRuns * queued * entry;
            leafMisses = Math.max(0, 1 - Math.max(0, cache - internal) / (leaves * (base + room / 2) + buffered));
        }

        /** As {@link Buffering} decides, unless the searches pay for a pushdown sooner. */
        double bufferedRuns() {
            double ratio = workload.insertRatio();
            double brought = sharing(leaves / fanout);
            if (ratio == 0
                    || brought / sharing(leaves) < Buffering.FEWEST_LEAVES
                    || sharing(leaves) * entry >= base / Buffering.ENOUGH_BYTES) {
                return 0;
            }
            double byBytes = Math.min(fanout * base, (double) memory.flush() / 2) / (brought * entry);
            double most = Math.min(Math.min(Buffer.MAX_RUNS, byBytes), Buffering.LONGEST_LIST / inList());
            double searches = brought * (1 - ratio) / ratio;
            return Math.max(
                    0, Math.min(BUFFER_FILL * most - 0.5, BufferCosts.PUSHDOWN / (searches * BufferCosts.LOOKUP)));
        }

        Cost search() {
            double withRuns = workload.insertRatio() == 0 ? 0 : 1 - 1 / (appendsBetweenShrinks() + 1);
            double runs = meanRuns();
            double inRuns = withRuns * runs / (base + runs);
            Cost ofBase = Cost.read(device.read(), segment);
            Cost leaf = ofBase.times(1 - inRuns + FILTER_ERRORS * bufferedRuns / 2)
                    .plus(Cost.read(device.read(), runs).times(inRuns));
            Cost path = Cost.read(device.read(), UTILIZATION * nodeSize)
                    .plus(Cost.read(device.read(), meanList()).times(bufferedRuns / (bufferedRuns + 1)))
                    .times(internalMisses);
            return leaf.times(leafMisses).plus(path).times(Math.max(0, 1 - queued / (double) workload.entries()));
        }

        Cost insert() {
            double node = UTILIZATION * nodeSize;
            Cost readParent = Cost.read(device.batchedRead(), node).times(internalMisses);
            double run = sharing(leaves / fanout) * entry + BLOCK / 2.0;
            // The run is written with the list, and read back once.
            Cost buffer = Cost.read(device.batchedRead(), meanList())
                    .times(internalMisses)
                    .plus(Cost.write(device.batchedWrite(), run))
                    .plus(Cost.write(device.batchedWrite(), Math.max(BLOCK, meanList())))
                    .plus(Cost.read(device.batchedRead(), run).times(leafMisses));
            Cost parent = buffer.times(bufferedRuns)
                    .plus(Cost.write(device.batchedWrite(), node))
                    .times(1 / (bufferedRuns + 1))
                    .plus(readParent);
            return leaf().times(unjoined() / brought())
                    .plus(parent.times(1 / Math.min(entriesAFlush(), sharing(leaves / fanout))))
                    .plus(Cost.time(SYNCS_A_FLUSH * device.sync() / entriesAFlush()));
        }

        /** One visit. */
        Cost leaf() {
            // It checks the earlier runs. The undo image goes to the log, where it costs only its bytes.
            Cost append = Cost.read(device.batchedRead(), BLOCK / 2.0 + meanRuns())
                    .times(leafMisses)
                    .plus(Cost.write(device.batchedWrite(), BLOCK + run()))
                    .plus(Cost.time(device.batchedWrite().perByte() * BLOCK / 2));
            Cost shrink = Cost.read(device.batchedRead(), base + room)
                    .times(leafMisses)
                    .plus(Cost.write(device.batchedWrite(), base + BLOCK / 2.0));
            double shrinks = 1 / (appendsBetweenShrinks() + 1);
            return append.times(1 - shrinks).plus(shrink.times(shrinks));
        }

        /** Formula 8, for a level of so many nodes: the entries that each one visited is brought. */
        double sharing(double nodes) {
            double each = 2 * queued / Math.max(1, nodes);
            return each / -Math.expm1(-each);
        }

        /** What a leaf is brought at a visit, through its parent's buffer or not. */
        double brought() {
            return sharing(leaves / (bufferedRuns + 1));
        }

        /** The halves of a split lie together, so leaves of one block often share a request with a neighbour. */
        double unjoined() {
            return base + room > BLOCK ? 1 : 1 + Math.expm1(-2 * queued / leaves) / 2;
        }

        double run() {
            return brought() * entry + Long.BYTES;
        }

        /** What one of a buffer's runs adds to its list. */
        double inList() {
            return LEAF_ENTRY + sharing(leaves / fanout) * (FILTER_BYTES + SEGMENT_ENTRY * entry / segment);
        }

        double meanList() {
            return bufferedRuns * inList() / 2;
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
            double byLeaves = (double) memory.flush() * 3 / 4 / (BLOCK + run()) * brought();
            return Math.max(1, Math.min(Math.min(bcnt, queued), Math.min(byEntries, byLeaves)));
        }
    }
}
