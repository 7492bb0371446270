package io.piotree.tree.update;

import io.piotree.entry.EntryList;
import io.piotree.entry.Keys;
import io.piotree.recovery.Operation.Kind;
import io.piotree.storage.Extent;
import io.piotree.tree.node.Base;
import io.piotree.tree.node.Filter;
import io.piotree.tree.node.Leaf;
import io.piotree.tree.node.Lifetime;
import io.piotree.tree.node.NodeCache;
import io.piotree.tree.node.NodeRef;
import io.piotree.tree.node.Run;
import io.piotree.tree.node.Shape;
import io.piotree.tree.node.Stamp;
import java.io.IOException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A leaf, or a buffer's run, whose bytes are known, but not yet its place. */
final class NewLeaf {
    private final NodeWriter writer;
    private final Base base;
    private final int room;
    private final Function<Extent, NodeRef> entry;

    private NewLeaf(NodeWriter writer, Base base, int room, Function<Extent, NodeRef> entry) {
        this.writer = writer;
        this.base = base;
        this.room = room;
        this.entry = entry;
    }

    static NewLeaf of(NodeWriter writer, EntryList entries, int from, int to, boolean withRoom) {
        Shape shape = writer.shape();
        Base base = new Base(
                entries,
                from,
                to,
                shape.segmentSize(),
                writer.compressor(),
                writer.data().encryption(),
                Filter.of(entries, from, to));
        // Fewer than its entries, so deletes never leave a leaf empty without shrinking it away.
        int deletes = Math.min((to - from) / 4, Shape.MANY_DELETES - 1);
        int room = withRoom ? shape.roomFor(base.length(), writer.data().tearUnit()) : base.length();
        byte[] values = valuesFilter(entries, from, to);
        Lifetime lifetime = Lifetime.of(entries, from, to);
        return new NewLeaf(
                writer,
                base,
                room,
                extent -> Leaf.describe(extent, base, Keys.LEAST, values, Shape.MAX_APPENDS, deletes)
                        .withLifetime(lifetime));
    }

    /** Every lookup under the parent probes its filter, which is therefore kept in the buffer's list. */
    static NewLeaf forBuffer(
            NodeWriter writer, EntryList entries, int from, int to, int prefixLength, @Nullable Lifetime lifetime) {
        int evenly = Run.estimate(entries, from, to) / Leaf.MAX_SEGMENTS;
        int segmentSize = Math.max(writer.shape().segmentSize(), Integer.highestOneBit(2 * evenly));
        Base base = new Base(
                entries,
                from,
                to,
                segmentSize,
                writer.compressor(),
                writer.data().encryption(),
                Keys.LEAST);
        byte[] filter = Filter.of(entries, from, to, prefixLength);
        byte[] values = valuesFilter(entries, from, to);
        return new NewLeaf(
                writer,
                base,
                base.length(),
                extent -> Leaf.describeRun(extent, base, filter, prefixLength, values)
                        .withLifetime(lifetime));
    }

    private static byte[] valuesFilter(EntryList entries, int from, int to) {
        int values = entries.count(Kind.PUT_OUTSIDE, from, to);
        byte[] filter = values == 0 ? Keys.LEAST : Filter.forKeys(values, Filter.FOR_VALUES);
        for (int i = from; values > 0 && i < to; i++) {
            if (entries.kind(i) == Kind.PUT_OUTSIDE) {
                Filter.addAll(filter, 0, filter.length, entries, i, i + 1);
            }
        }
        return filter;
    }

    int length() {
        return base.length();
    }

    int blocks() {
        return writer.data().blocksFor(room);
    }

    /** If it is {@code hot}, it is cached even if that displaces others. */
    NodeRef writeTo(Extent extent, boolean hot) throws IOException {
        // Unwritten room would cut the file into thousands of the file system's extents, which slows every request.
        writer.write(extent, base.toArray(writer.space().touch(extent) ? room : base.length()));
        Leaf leaf = new Leaf(Stamp.renew(entry.apply(extent)));
        NodeCache cache = writer.cache();
        if (hot || cache.hasRoomFor(base.length())) {
            for (int i = 0; i < base.pieces().size(); i++) {
                cache.put(leaf.base(i), base.pieces().get(i).bytes());
            }
        }
        if (base.filter().length > 0 && cache.filters().hasRoomFor(base.filter())) {
            cache.filters().put(leaf, base.filter());
        }
        return leaf.ref();
    }
}
