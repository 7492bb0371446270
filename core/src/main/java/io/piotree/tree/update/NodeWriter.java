package io.piotree.tree.update;

import io.piotree.entry.Entry;
import io.piotree.entry.EntryList;
import io.piotree.io.Alignment;
import io.piotree.recovery.Operation;
import io.piotree.recovery.Operation.Kind;
import io.piotree.storage.Allocation;
import io.piotree.storage.Counters;
import io.piotree.storage.DataFile;
import io.piotree.storage.DataReader;
import io.piotree.storage.Extent;
import io.piotree.storage.OutsideValue;
import io.piotree.storage.SpaceChange;
import io.piotree.storage.WriteStream;
import io.piotree.tree.node.Base;
import io.piotree.tree.node.Child;
import io.piotree.tree.node.Filter;
import io.piotree.tree.node.FilterSizes;
import io.piotree.tree.node.Leaf;
import io.piotree.tree.node.NodeCache;
import io.piotree.tree.node.NodeRef;
import io.piotree.tree.node.Run;
import io.piotree.tree.node.Shape;
import io.piotree.tree.node.Splits;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntPredicate;

/** Writes fresh nodes for one flush or load, and keeps account of the space that it takes and frees. */
public final class NodeWriter implements AutoCloseable {
    private final DataFile data;
    private final Shape shape;
    private final FilterSizes filters;
    private final NodeCache cache;
    private final Counters counters;
    private final Allocation space;
    private final WriteStream writes;
    private final List<Extent> freed = new ArrayList<>();

    public NodeWriter(
            DataFile data, Shape shape, FilterSizes filters, NodeCache cache, Counters counters, Allocation space) {
        this.data = data;
        this.shape = shape;
        this.filters = filters;
        this.cache = cache;
        this.counters = counters;
        this.space = space;
        this.writes = new WriteStream(data);
    }

    /** Returns once all that was written can be read back. */
    public void finish() throws IOException {
        writes.finish();
    }

    /** What the writes so far do to the trees' space. Closing no longer gives it back. */
    public SpaceChange keep() {
        SpaceChange change = new SpaceChange(new ArrayList<>(space.extents()), freed);
        space.keep();
        return change;
    }

    @Override
    public void close() {
        writes.abandon();
        cache.forgetInternalNodes(space.extents());
        space.close();
    }

    /**
     * Writes entries as leaves; none if there are no entries.
     *
     * @param ascending whether later keys are likely to be greater than all of these
     * @param hot whether to cache them even if that displaces others
     */
    public List<Child> writeLeaves(EntryList entries, byte[] fence, boolean ascending, boolean hot) throws IOException {
        int size = shape.splitSize(0);
        List<Integer> ends = ascending ? Splits.full(entries, size, 1) : Splits.even(entries, size, 1);
        return writeLeaves(entries, fence, ends, to -> !ascending || to == entries.size(), hot);
    }

    /** Writes entries as full leaves, with no room for runs. */
    List<Child> writeFullLeaves(EntryList entries, byte[] fence) throws IOException {
        return writeLeaves(entries, fence, Splits.full(entries, fullSize(0), 1), to -> false, false);
    }

    /** Writes the leaves that end at these indexes, next to each other as far as the free space allows. */
    List<Child> writeLeaves(EntryList entries, byte[] fence, List<Integer> ends, IntPredicate withRoom, boolean hot)
            throws IOException {
        List<NewLeaf> leaves = new ArrayList<>();
        int from = 0;
        for (int to : ends) {
            leaves.add(
                    new NewLeaf(entries, from, to, withRoom.test(to), from == 0 ? fence : entries.fenceBefore(from)));
            from = to;
        }
        List<Child> written = new ArrayList<>();
        for (int first = 0, end; first < leaves.size(); first = end) {
            int blocks = leaves.get(first).blocks();
            for (end = first + 1;
                    end < leaves.size()
                            && blocks + leaves.get(end).blocks() <= data.unit().bytes() / data.blockSize();
                    end++) {
                blocks += leaves.get(end).blocks();
            }
            // With no hole for all, they fill smaller ones: a longer file would cost more than a scan gains.
            Extent group = end - first > 1 ? space.takeHole(blocks) : null;
            int next = group == null ? 0 : group.block();
            for (NewLeaf leaf : leaves.subList(first, end)) {
                written.add(
                        leaf.writeTo(group == null ? space.take(leaf.blocks()) : new Extent(next, leaf.blocks()), hot));
                next += leaf.blocks();
            }
        }
        return written;
    }

    /** Writes the internal nodes, at this level, that list these children; none if there are no children. */
    public List<Child> writeParents(List<Child> children, byte[] fence, int level) throws IOException {
        EntryList entries = new EntryList();
        for (Child child : children) {
            entries.add(
                    Kind.PUT,
                    entries.size() == 0 ? fence : child.fence(),
                    child.ref().encoded());
        }
        List<Child> written = new ArrayList<>();
        int from = 0;
        for (int to : Splits.even(entries, shape.splitSize(level), Shape.MIN_FANOUT)) {
            written.add(new Child(entries.key(from), writeParent(entries, from, to, level), false));
            from = to;
        }
        return written;
    }

    NodeRef writeParent(EntryList entries, int from, int to, int level) throws IOException {
        boolean values = false;
        for (int i = from; i < to; i++) {
            values |= new NodeRef(entries.array(), entries.offset(i) + entries.keyLength(i), entries.offset(i + 1))
                    .mayReachOutsideValues(level - 1);
        }
        byte[] bytes = Run.encode(entries, from, to, 0, 0);
        Extent extent = space.take(data.blocksFor(bytes.length));
        write(extent, bytes);
        byte[] entry = new byte[values ? NodeRef.BYTES : NodeRef.BYTES + 1];
        NodeRef ref = NodeRef.encode(entry, extent, bytes.length, Run.chain(0, bytes, 0, bytes.length));
        cache.put(ref.segment(), bytes);
        return ref;
    }

    /** Adds a put to a list for this writer's leaves. A long value, wherever it lies, is copied to fresh space. */
    public void copy(Entry put, EntryList into) throws IOException {
        if (put.kind() == Kind.PUT && put.valueLength() <= Operation.MAX_INLINE_VALUE) {
            into.add(put);
        } else {
            byte[] value = put.kind() == Kind.PUT
                    ? put.value()
                    : OutsideValue.decode(put.value(), data).read(DataReader.forFlushes(data));
            into.add(Kind.PUT_OUTSIDE, put.key(), writeValue(value).encode());
        }
    }

    OutsideValue writeValue(byte[] value) throws IOException {
        return OutsideValue.write(value, data, space, writes);
    }

    public void free(Extent extent) {
        freed.add(extent);
    }

    void freeValue(byte[] reference) throws IOException {
        free(OutsideValue.decode(reference, data).extent(data));
    }

    /** The size to which nodes of this level are filled when no more entries are expected. */
    int fullSize(int level) {
        int splitSize = shape.splitSize(level);
        int wholeBlocks = Alignment.down(splitSize, data.blockSize());
        int full = wholeBlocks > 0 ? wholeBlocks : splitSize;
        // Cutting a leaf into segments lengthens it a little, which must not cost it another block.
        return level == 0 ? full - full / 32 : full;
    }

    public DataFile data() {
        return data;
    }

    Shape shape() {
        return shape;
    }

    FilterSizes filters() {
        return filters;
    }

    Counters counters() {
        return counters;
    }

    WriteStream writes() {
        return writes;
    }

    private void write(Extent extent, byte[] bytes) throws IOException {
        writes.write(data.positionOf(extent.block()), bytes);
    }

    /** A leaf whose size is known, but not yet its place. */
    private final class NewLeaf {
        private final byte[] fence;
        private final Base base;
        private final int appends;
        private final int deletes;
        private final int room;
        private final byte[] filter;
        private final byte[] valuesFilter;

        NewLeaf(EntryList entries, int from, int to, boolean withRoom, byte[] fence) {
            this.fence = fence;
            base = new Base(entries, from, to, shape.segmentSize());
            // A run could hide an outside value, whose space only a shrink frees. So such a leaf takes no runs.
            int values = entries.count(Kind.PUT_OUTSIDE, from, to);
            appends = values == 0 ? Shape.MAX_APPENDS : 0;
            // Fewer than its entries, so deletes never leave a leaf empty without shrinking it away.
            deletes = Math.min((to - from) / 4, Shape.MANY_DELETES - 1);
            room = withRoom && appends > 0 ? shape.roomFor(base.length(), data.tearUnit()) : base.length();
            filter = new byte[filters.forBase(to - from, base.length(), room)];
            Filter.addAll(filter, 0, filter.length, entries, from, to);
            valuesFilter = new byte[FilterSizes.forOutsideValues(values, to - from, base.length())];
            for (int i = from; valuesFilter.length > 0 && i < to; i++) {
                if (entries.kind(i) == Kind.PUT_OUTSIDE) {
                    Filter.addAll(valuesFilter, 0, valuesFilter.length, entries, i, i + 1);
                }
            }
        }

        int blocks() {
            return data.blocksFor(room);
        }

        Child writeTo(Extent extent, boolean hot) throws IOException {
            // Unwritten room would cut the file into thousands of the file system's extents, which slows every request.
            write(extent, base.toArray(space.touch(extent) ? room : base.length()));
            Leaf leaf = new Leaf(Leaf.describe(extent, base, filter, valuesFilter, appends, deletes));
            if (hot || cache.hasRoomFor(base.length())) {
                for (int i = 0; i < base.pieces().size(); i++) {
                    cache.put(leaf.base(i), base.pieces().get(i).bytes());
                }
            }
            return new Child(fence, leaf.ref(), false);
        }
    }
}
