package io.piotree.tree.check;

import io.piotree.entry.Bounds;
import io.piotree.entry.Entry;
import io.piotree.entry.EntryCursor;
import io.piotree.entry.Keys;
import io.piotree.io.DamagedFileException;
import io.piotree.recovery.Operation.Kind;
import io.piotree.storage.DataFile;
import io.piotree.storage.DataReader;
import io.piotree.storage.Extent;
import io.piotree.storage.OutsideValue;
import io.piotree.tree.node.Buffer;
import io.piotree.tree.node.Child;
import io.piotree.tree.node.Filter;
import io.piotree.tree.node.InternalNode;
import io.piotree.tree.node.Leaf;
import io.piotree.tree.node.Lifetime;
import io.piotree.tree.node.NodeCache;
import io.piotree.tree.node.NodeReader;
import io.piotree.tree.node.NodeRef;
import io.piotree.tree.node.Root;
import io.piotree.tree.node.Run;
import io.piotree.tree.node.Segment;
import io.piotree.tree.node.SegmentRef;
import io.piotree.tree.node.Sought;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads whole trees from the disk, never the cache, and checks their checksums, structure and order. */
public final class TreeVerifier {
    private final DataReader reader;
    private final DataFile data;
    private final long fileBytes;
    private final NodeReader nodes;
    private final BitSet reached = new BitSet();

    private boolean readsValues = true;

    public TreeVerifier(DataReader reader) throws IOException {
        this.reader = reader;
        this.data = reader.data();
        this.fileBytes = data.size();
        // A cache with no capacity.
        this.nodes = new NodeReader(reader, NodeCache.none());
    }

    /** For a caller that only wants to know what is reached. */
    public TreeVerifier sparingValues() {
        readsValues = false;
        return this;
    }

    public void verify(Root root) throws IOException {
        if (root.ref().has(NodeRef.IS_BUFFER)) {
            verifyBuffer(root.ref(), Keys.LEAST, null);
        } else if (root.level() == 0
                && new Leaf(root.ref()).filter() == null
                && !root.ref().has(NodeRef.FORMAT_1)) {
            // Only a buffer's run has no filter of its own. It has been detached, and waits to be freed.
            verifyRuns(root.asChildren(), null);
        } else {
            verify(root.asChildren(), null, root.level());
        }
    }

    /** The blocks that the trees so far reach. No two of their extents overlap. */
    public BitSet reached() {
        return reached;
    }

    private void verify(List<Child> siblings, byte @Nullable [] high, int level) throws IOException {
        try (NodeReader.Segments read =
                level == 0 ? streamLeaves(siblings) : nodes.streamNodes(Child.refsOf(siblings), level)) {
            for (int i = 0; i < siblings.size(); i++) {
                Child child = siblings.get(i);
                reach(child.ref().extent());
                byte[] next = Child.endOf(siblings, i, high);
                if (level > 0) {
                    verifyInternal(new InternalNode(onlyRun(read.next(), child)), child, next, level);
                } else {
                    verifyLeaf(read, child, next, false);
                }
            }
        }
    }

    private void verifyInternal(InternalNode node, Child self, byte @Nullable [] high, int level) throws IOException {
        List<Child> children = node.children(self.fence());
        for (int i = 0; i < children.size(); i++) {
            byte[] fence = children.get(i).fence();
            boolean inside = (i == 0 || Arrays.compareUnsigned(fence, self.fence()) > 0)
                    && (high == null || Arrays.compareUnsigned(fence, high) < 0);
            require(inside, self, "a fence lies outside its node's range");
            NodeRef child = children.get(i).ref();
            require(
                    child.isPossible(level - 1, data.blockSize()) && !child.has(NodeRef.IS_BUFFER),
                    self,
                    "an entry refers to an impossible child");
            requireInherited(child, self);
        }
        NodeRef buffer = self.ref().buffer();
        if (buffer != null) {
            requireInherited(buffer, self);
            verifyBuffer(buffer, self.fence(), high);
        }
        verify(children, high, level - 1);
    }

    private void verifyBuffer(NodeRef list, byte[] low, byte @Nullable [] high) throws IOException {
        Child self = new Child(low, list, false);
        reach(list.extent());
        Buffer buffer = new Buffer(onlyRun(nodes.read(list.segment()), self));
        require(buffer.isPossible(data.blockSize()), self, "a buffer lists an impossible run");
        List<Child> runs = buffer.runs().stream()
                .map(run -> new Child(low, run.ref(), false))
                .toList();
        for (Child run : runs) {
            requireInherited(run.ref(), self);
        }
        verifyRuns(runs, high);
    }

    private void verifyRuns(List<Child> runs, byte @Nullable [] high) throws IOException {
        try (NodeReader.Segments read = streamLeaves(runs)) {
            for (Child run : runs) {
                reach(run.ref().extent());
                verifyLeaf(read, run, high, true);
            }
        }
    }

    /** Each leaf's filter comes first, so that its keys can be checked against it. */
    private NodeReader.Segments streamLeaves(List<Child> leaves) {
        List<SegmentRef> refs = new ArrayList<>();
        for (Child child : leaves) {
            Leaf leaf = new Leaf(child.ref());
            Stream.ofNullable(leaf.filter()).forEach(refs::add);
            refs.addAll(leaf.segments());
        }
        return nodes.stream(refs, NodeReader.Keep.NEVER);
    }

    private void verifyLeaf(NodeReader.Segments read, Child self, byte @Nullable [] high, boolean inBuffer)
            throws IOException {
        Leaf leaf = new Leaf(self.ref());
        byte[] filter =
                leaf.filter() == null ? leaf.inlineFilter() : read.next().bytes();
        require(leaf.filter() == null || Filter.isWhole(filter), self, "a leaf's filter is not whole");
        for (SegmentRef ref : leaf.segments()) {
            for (Run run : (ref.isOfBase() ? onlyRun(read.next(), self) : read.next()).runs()) {
                requireSound(run, self);
                EntryCursor entries = run.cursor(Bounds.ALL);
                for (Entry entry = entries.next(); entry != null; entry = entries.next()) {
                    boolean inside =
                            entry.compareKey(self.fence()) >= 0 && (high == null || entry.compareKey(high) < 0);
                    require(inside, self, "a key lies outside its leaf's range");
                    require(
                            inBuffer || !ref.isOfBase() || entry.outlivesShrinks(),
                            self,
                            "a leaf's base holds a delete");
                    verifyEntry(entry, ref, filter, self);
                }
            }
        }
    }

    private void verifyEntry(Entry entry, SegmentRef segment, byte[] filter, Child self) throws IOException {
        Leaf leaf = new Leaf(self.ref());
        byte[] key = entry.key();
        long hash = Keys.hash(key, 0, key.length);
        if (segment.isOfBase()) {
            require(
                    Filter.mayHold(filter, 0, filter.length, hash) && leaf.inlineFilterMayHold(hash),
                    self,
                    "a filter denies a key that its leaf's base holds");
            require(leaf.baseFor(key).equals(segment), self, "a key lies outside its segment's range");
        } else {
            require(leaf.runsMayHold(hash), self, "a filter denies a key that its leaf's runs hold");
        }
        require(!entry.isOperands(), self, "a leaf holds operands that depend on an older entry");
        require(
                entry.isDelete() || Lifetime.allows(self.ref().lifetime(), entry.expiry()),
                self,
                "its entry denies when a key expires");
        Sought alone = Sought.ofRange(Bounds.only(key));
        require(
                segment.isOfBase() ? leaf.inlineFilterMayHold(alone) : leaf.runsMayHold(alone),
                self,
                "a filter denies the prefix of a key that its runs hold");
        if (entry.kind() == Kind.PUT_OUTSIDE) {
            require(leaf.mayHoldOutsideValue(hash), self, "a filter denies an outside value that its leaf holds");
            OutsideValue value = OutsideValue.decode(entry.value(), data);
            reach(value.extent(data));
            if (readsValues) {
                value.verify(reader);
            }
        }
    }

    private void requireInherited(NodeRef child, Child parent) throws DamagedFileException {
        require((child.inherited() & ~parent.ref().inherited()) == 0, parent, "its entry denies what lies beneath it");
        Lifetime below = child.lifetime();
        Lifetime above = parent.ref().lifetime();
        require(
                above == null ? below == null : above.equals(Lifetime.of(above, below)),
                parent,
                "its entry denies when what lies beneath it expires");
    }

    private Segment onlyRun(Segment segment, Child node) throws DamagedFileException {
        require(segment.runs().size() == 1, node, "a segment that takes no runs has several");
        requireSound(segment.newestRun(), node);
        return segment;
    }

    private void requireSound(Run run, Child node) throws DamagedFileException {
        String problem = run.problem();
        require(problem == null, node, String.valueOf(problem));
    }

    private void reach(Extent extent) throws DamagedFileException {
        if (data.positionOf(extent.end()) > fileBytes) {
            throw data.damage(extent.block(), "the file ends before this extent does");
        }
        int next = reached.get(extent.block(), extent.end()).nextSetBit(0);
        if (next >= 0) {
            throw data.damage(extent.block() + next, "two extents share this block");
        }
        reached.set(extent.block(), extent.end());
    }

    private void require(boolean holds, Child node, String problem) throws DamagedFileException {
        if (!holds) {
            throw data.damage(node.ref().block(), problem);
        }
    }
}
