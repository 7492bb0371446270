package io.piotree.tree.update;

import io.piotree.compress.Compressor;
import io.piotree.entry.Entry;
import io.piotree.entry.EntryCursor;
import io.piotree.entry.EntryList;
import io.piotree.io.Alignment;
import io.piotree.recovery.Operation;
import io.piotree.recovery.Operation.Kind;
import io.piotree.storage.Allocation;
import io.piotree.storage.Counter;
import io.piotree.storage.Counters;
import io.piotree.storage.DataFile;
import io.piotree.storage.DataReader;
import io.piotree.storage.Extent;
import io.piotree.storage.OutsideValue;
import io.piotree.storage.SpaceChange;
import io.piotree.storage.WriteStream;
import io.piotree.tree.node.Buffer;
import io.piotree.tree.node.Child;
import io.piotree.tree.node.Lifetime;
import io.piotree.tree.node.NodeCache;
import io.piotree.tree.node.NodeRef;
import io.piotree.tree.node.Run;
import io.piotree.tree.node.Shape;
import io.piotree.tree.node.Splits;
import io.piotree.tree.search.Helpers;
import io.piotree.tree.search.Visit;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Writes fresh nodes for one flush or load, and keeps account of the space that it takes and frees. */
public final class NodeWriter implements AutoCloseable {
    private final DataFile data;
    private final Shape shape;
    private final NodeCache cache;
    private final Counters counters;
    private final Allocation space;
    private final WriteStream writes;
    private final Compressor compressor;
    private final List<Extent> freed = new ArrayList<>();
    private long horizon;
    private @Nullable NodeWriter adopted;

    public NodeWriter(
            DataFile data, Shape shape, NodeCache cache, Counters counters, Allocation space, Helpers helpers) {
        this.compressor = new Compressor(shape.compresses(), helpers::offer);
        this.data = data;
        this.shape = shape;
        this.cache = cache;
        this.counters = counters;
        this.space = space;
        this.writes = new WriteStream(data);
    }

    /** Has the leaves that it shrinks lose what had expired by then. Returns itself. */
    public NodeWriter dropping(long expiredBy) {
        horizon = expiredBy;
        return this;
    }

    long horizon() {
        return horizon;
    }

    /** Returns once all that was written can be read back. */
    public void finish() throws IOException {
        writes.finish();
    }

    /** Has another's writes be kept if its own are. */
    public void adopt(NodeWriter other) {
        adopted = other;
    }

    /** What the writes so far do to the trees' space. Closing no longer gives it back. */
    public SpaceChange keep() {
        SpaceChange change = new SpaceChange(new ArrayList<>(space.extents()), freed);
        space.keep();
        if (adopted != null) {
            SpaceChange other = adopted.keep();
            change.taken().addAll(other.taken());
            change.freed().addAll(other.freed());
        }
        return change;
    }

    @Override
    public void close() {
        writes.abandon();
        space.extents().forEach(cache::forgetWithin);
        space.close();
    }

    public LeafWriter leaves() {
        return new LeafWriter(this);
    }

    /** Writes a parent's entries as one more run of its buffer, and returns the entry for its new list. */
    NodeRef addToBuffer(Buffer buffer, Visit parent, int prefixLength) throws IOException {
        EntryList entries = parent.entries;
        long leaves = IntStream.range(0, parent.node().size())
                .mapToLong(i -> parent.node().child(i).length())
                .sum();
        boolean isSmall = buffer.bytes() + parent.bytes() < leaves / Lifetime.LEAST_PART;
        NewLeaf run = NewLeaf.forBuffer(
                this,
                entries,
                parent.from,
                parent.to,
                prefixLength,
                Lifetime.ofRun(entries, parent.from, parent.to, isSmall));
        counters.add(Counter.BUFFERED_RUNS, 1);
        EntryList list = buffer.with(run.writeTo(space.take(run.blocks()), false), entries, parent.from, parent.to);
        return writeInternal(list, 0, list.size(), NodeRef.IS_BUFFER);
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
            written.add(new Child(entries.key(from), writeParent(entries, from, to), false));
            from = to;
        }
        return written;
    }

    NodeRef writeParent(EntryList entries, int from, int to) throws IOException {
        return writeInternal(entries, from, to, 0);
    }

    private NodeRef writeInternal(EntryList entries, int from, int to, int ownFlags) throws IOException {
        int flags = ownFlags;
        Lifetime lifetime = null;
        for (int i = from; i < to; i++) {
            NodeRef child =
                    new NodeRef(entries.array(), entries.offset(i) + entries.keyLength(i), entries.offset(i + 1));
            flags |= child.inherited();
            lifetime = i == from ? child.lifetime() : Lifetime.of(lifetime, child.lifetime());
        }
        byte[] bytes = Run.encode(entries, from, to, 0, 0);
        byte[] stored = data.encryption().encrypt(bytes);
        Extent extent = space.take(data.blocksFor(stored.length));
        write(extent, stored);
        NodeRef ref = NodeRef.encode(
                new byte[NodeRef.BYTES], extent, flags, stored.length, Run.chain(0, bytes, 0, bytes.length));
        cache.put(ref.segment(), bytes);
        return ref.withLifetime(lifetime);
    }

    /** Adds a put to a list for this writer's leaves. A long value, wherever it lies, is copied to fresh space. */
    public void copy(Entry put, EntryList into) throws IOException {
        if (!put.isOutside() && put.valueLength() <= Operation.MAX_INLINE_VALUE) {
            into.add(put);
        } else {
            addOutside(
                    put,
                    put.isOutside()
                            ? OutsideValue.decode(put.value(), data).read(DataReader.forFlushes(data))
                            : put.payloadToRead(),
                    into);
        }
    }

    private void addOutside(Entry put, byte[] payload, EntryList into) throws IOException {
        into.add(Kind.PUT_OUTSIDE, put.key(), put.tagged(writeValue(payload).encode()));
    }

    /** The same entries, with the values that do not belong in a leaf moved to fresh space. */
    public EntryList withValuesOutside(EntryList entries) throws IOException {
        boolean wholeBlocks = areMostlyWholeBlocks(entries);
        IntPredicate goesOutside = i -> entries.valueLength(i) > Operation.MAX_INLINE_VALUE
                || (wholeBlocks && fillsBlocks(entries.payloadLength(i)));
        if (IntStream.range(0, entries.size()).noneMatch(goesOutside)) {
            return entries;
        }
        EntryList moved = new EntryList();
        EntryCursor all = entries.cursor(0, entries.size());
        for (Entry entry = all.next(); entry != null; entry = all.next()) {
            if (goesOutside.test(moved.size())) {
                addOutside(entry, entry.payload(), moved);
            } else {
                moved.add(entry);
            }
        }
        return moved;
    }

    /**
     * A leaf saves such values no room, unless they compress, and writes them again at each shrink. A few among others
     * stay there all the same, since they would make their neighbours' writes look for dead values.
     */
    private boolean areMostlyWholeBlocks(EntryList entries) {
        int[] whole = IntStream.range(0, entries.size())
                .filter(i -> fillsBlocks(entries.payloadLength(i)))
                .toArray();
        return IntStream.of(whole).map(entries::valueLength).sum() > entries.offset(entries.size()) / 4 * 3
                && compressor.compress(entries.value(whole[0])) == null;
    }

    private boolean fillsBlocks(int length) {
        int padded = Alignment.up(length + data.encryption().overhead(), data.blockSize());
        return length > padded - padded / 8 && length <= Operation.MAX_INLINE_VALUE;
    }

    /** Starts to write bytes as an outside value that is not compressed. */
    public OutsideValue writeAsIs(byte[] value) throws IOException {
        return OutsideValue.write(value, false, data, space, writes);
    }

    OutsideValue writeValue(byte[] value) throws IOException {
        return OutsideValue.write(value, shape.compresses(), data, space, writes);
    }

    public void free(Extent extent) {
        freed.add(extent);
    }

    public void freeValue(byte[] reference) throws IOException {
        free(OutsideValue.decode(reference, data).extent(data));
    }

    /** The size to which nodes of this level are filled when no more entries are expected. */
    int fullSize(int level) {
        int splitSize = shape.splitSize(level);
        int wholeBlocks = Alignment.down(splitSize, data.blockSize());
        int full = wholeBlocks > 0 ? wholeBlocks : splitSize;
        // Its segments and its filter lengthen a leaf a little, which should not cost it another block.
        return level == 0 ? full - full / 24 : full;
    }

    public DataFile data() {
        return data;
    }

    Shape shape() {
        return shape;
    }

    Compressor compressor() {
        return compressor;
    }

    NodeCache cache() {
        return cache;
    }

    Allocation space() {
        return space;
    }

    Counters counters() {
        return counters;
    }

    WriteStream writes() {
        return writes;
    }

    void write(Extent extent, byte[] bytes) throws IOException {
        writes.write(data.positionOf(extent.block()), bytes);
    }
}
