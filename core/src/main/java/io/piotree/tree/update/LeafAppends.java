package io.piotree.tree.update;

import io.piotree.entry.Keys;
import io.piotree.recovery.Operation.Kind;
import io.piotree.recovery.UndoImage;
import io.piotree.storage.Counter;
import io.piotree.storage.DataFile;
import io.piotree.tree.node.AppendedRuns;
import io.piotree.tree.node.Filter;
import io.piotree.tree.node.Leaf;
import io.piotree.tree.node.NodeCache;
import io.piotree.tree.node.NodeReader;
import io.piotree.tree.node.NodeRef;
import io.piotree.tree.node.Run;
import io.piotree.tree.node.SegmentRef;
import io.piotree.tree.node.Stamp;
import io.piotree.tree.search.Visit;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;

/**
 * The runs that one flush appends to leaves where they lie.
 *
 * <p>A run that starts inside a tear unit shares it with live bytes, which power loss could turn to garbage. So the
 * runs are held back until the images of those bytes are in the log. A run that starts on a fresh unit is the same
 * case with nothing shared: it needs no image.
 *
 * <p>All that an append depends on is checked first: the bytes that it writes again, and the earlier runs, with which
 * it will share a checksum.
 */
public final class LeafAppends {
    @SuppressWarnings("ArrayRecordComponent") // Never compared or hashed.
    private record Write(long position, byte[] bytes) {}

    /**
     * The end of a leaf: the live bytes in the tear unit where its next run starts, and all its runs so far; as they
     * are stored.
     */
    @SuppressWarnings("ArrayRecordComponent") // Never compared or hashed.
    record Tail(byte[] shared, byte[] runs) {}

    private final NodeReader nodes;
    private final NodeWriter writer;
    private final DataFile data;
    private final List<Write> held = new ArrayList<>();
    private final List<UndoImage> images = new ArrayList<>();

    public LeafAppends(NodeReader nodes, NodeWriter writer) {
        this.nodes = nodes;
        this.writer = writer;
        this.data = writer.data();
    }

    public List<UndoImage> undoImages() {
        return images;
    }

    /** Starts to write the runs. Their undo images must be durable. */
    public void write() throws IOException {
        data.setAtRisk(images);
        for (Write write : held) {
            writer.writes().write(write.position(), write.bytes());
        }
        held.clear();
    }

    /** Whether the leaf can take its entries as a run, or must be shrunk. Only that frees an outside value. */
    boolean fits(Visit visit) {
        Leaf leaf = new Leaf(visit.ref);
        return leaf.appendsLeft() > 0
                && startOf(visit) + gap() + Run.length(visit.entries, visit.from, visit.to) <= capacityOf(visit.ref)
                && visit.count(Kind.DELETE) <= leaf.deletesLeft()
                && !leaf.mayLoseValueTo(visit.entries, visit.from, visit.to);
    }

    /** The live bytes in the tear unit where the next run starts: the paper's last leaf segment. */
    int sharedBytes(Visit visit) {
        return startOf(visit) % data.tearUnit();
    }

    /** Starts to read the ends of these leaves, in batches. */
    Tails readTails(List<Visit> leaves) {
        return new Tails(leaves);
    }

    /** Prepares a leaf's run, and returns its new entry. Its first run sets what its filter is for. */
    NodeRef prepare(Visit visit, Tail tail, int prefixLength) {
        byte[] shared = tail.shared();
        Leaf leaf = new Leaf(visit.ref);
        SegmentRef runs = leaf.runs();
        int start = startOf(visit);
        byte[] run = Run.encode(visit.entries, visit.from, visit.to, start + gap() - runs.offset(), runs.length());
        byte[] stored = AppendedRuns.encrypt(run, data.encryption());
        long position = data.positionOf(runs.block()) + start - shared.length;
        held.add(new Write(position, withRun(shared, shared.length, stored)));
        if (shared.length > 0) {
            images.add(new UndoImage(position, shared));
        }
        writer.counters().add(shared.length == 0 ? Counter.ALIGNED_APPENDS : Counter.PACKED_APPENDS, 1);

        int room = Math.min(leaf.appendsLeft() * stored.length, capacityOf(visit.ref) - start);
        Leaf ready = leaf.hasRuns()
                ? leaf
                : leaf.withRunsFilter(
                        Filter.itemsOf(visit.entries, visit.from, visit.to, prefixLength) * room / stored.length,
                        prefixLength);
        NodeRef ref = Stamp.renew(ready.withRun(visit.entries, visit.from, visit.to, run, start + stored.length));
        NodeCache cache = nodes.cache();
        if (leaf.hasRuns()
                ? cache.has(runs) || cache.hasRoomFor(runs.length() + run.length)
                : cache.hasRoomFor(run.length)) {
            byte[] earlier = leaf.hasRuns() ? nodes.decrypt(runs, tail.runs()) : Keys.LEAST;
            cache.put(new Leaf(ref).runs(), withRun(earlier, start + gap() - runs.offset(), run));
        }
        return ref;
    }

    /** What is left before each run for its {@linkplain AppendedRuns encryption}. */
    private int gap() {
        return data.encryption().overhead();
    }

    private int capacityOf(NodeRef ref) {
        return Math.min(ref.blocks() * data.blockSize(), writer.shape().longestLeaf());
    }

    private int startOf(Visit visit) {
        int runLength = gap() + Run.estimate(visit.entries, visit.from, visit.to);
        return writer.shape().appendAt(visit.ref.length(), runLength, capacityOf(visit.ref), data.tearUnit());
    }

    private static byte[] withRun(byte[] before, int start, byte[] run) {
        byte[] bytes = Arrays.copyOf(before, start + run.length);
        System.arraycopy(run, 0, bytes, start, run.length);
        return bytes;
    }

    /** Leaves' tails, in the order asked for. */
    final class Tails implements AutoCloseable {
        private record Wanted(int shared, int segments, boolean hasRuns) {}

        private final Deque<Wanted> tails = new ArrayDeque<>();
        private final NodeReader.Segments read;

        private Tails(List<Visit> leaves) {
            List<SegmentRef> refs = new ArrayList<>();
            for (Visit visit : leaves) {
                Leaf leaf = new Leaf(visit.ref);
                int shared = sharedBytes(visit);
                int sharedFrom = visit.ref.length() - shared;
                int first = refs.size();
                if (sharedFrom < leaf.baseLength()) {
                    leaf.segmentsAndFilter().stream()
                            .filter(part -> part.offset() + part.length() > sharedFrom)
                            .forEach(refs::add);
                } else if (leaf.hasRuns()) {
                    refs.add(leaf.runs());
                }
                tails.addLast(new Wanted(shared, refs.size() - first, leaf.hasRuns()));
            }
            read = nodes.stream(refs, NodeReader.Keep.STORED);
        }

        Tail next() throws IOException {
            Wanted tail = tails.removeFirst();
            byte[] shared = new byte[tail.shared()];
            byte[] segment = Keys.LEAST;
            for (int left = tail.segments(); left > 0; left--) {
                // Each segment comes in at the end, and pushes the earlier bytes towards the start.
                segment = read.next().bytes();
                int part = Math.min(segment.length, shared.length);
                System.arraycopy(shared, part, shared, 0, shared.length - part);
                System.arraycopy(segment, segment.length - part, shared, shared.length - part, part);
            }
            return new Tail(shared, tail.hasRuns() ? segment : Keys.LEAST);
        }

        @Override
        public void close() {
            read.close();
        }
    }
}
