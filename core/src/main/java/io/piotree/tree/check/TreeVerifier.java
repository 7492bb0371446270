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
import io.piotree.tree.node.Child;
import io.piotree.tree.node.InternalNode;
import io.piotree.tree.node.Leaf;
import io.piotree.tree.node.NodeCache;
import io.piotree.tree.node.NodeReader;
import io.piotree.tree.node.Root;
import io.piotree.tree.node.Run;
import io.piotree.tree.node.Segment;
import io.piotree.tree.node.SegmentRef;
import java.io.IOException;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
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
        verify(root.asChildren(), null, root.level());
    }

    /** The blocks that the trees so far reach. No two of their extents overlap. */
    public BitSet reached() {
        return reached;
    }

    private void verify(List<Child> siblings, byte @Nullable [] high, int level) throws IOException {
        try (NodeReader.Segments read = nodes.streamNodes(Child.refsOf(siblings), level)) {
            for (int i = 0; i < siblings.size(); i++) {
                Child child = siblings.get(i);
                reach(child.ref().extent());
                byte[] next = Child.endOf(siblings, i, high);
                if (level > 0) {
                    verifyInternal(new InternalNode(onlyRun(read.next(), child)), child, next, level);
                } else {
                    verifyLeaf(read, child, next);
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
            require(
                    children.get(i).ref().isPossible(level - 1, data.blockSize()),
                    self,
                    "an entry refers to an impossible child");
            require(
                    self.ref().mayReachOutsideValues(level)
                            || !children.get(i).ref().mayReachOutsideValues(level - 1),
                    self,
                    "its entry denies the outside values that lie beneath it");
        }
        verify(children, high, level - 1);
    }

    private void verifyLeaf(NodeReader.Segments read, Child self, byte @Nullable [] high) throws IOException {
        Leaf leaf = new Leaf(self.ref());
        for (SegmentRef ref : leaf.segments()) {
            boolean base = ref.index() != SegmentRef.APPENDED;
            for (Run run : (base ? onlyRun(read.next(), self) : read.next()).runs()) {
                requireSound(run, self);
                EntryCursor entries = run.cursor(Bounds.ALL);
                for (Entry entry = entries.next(); entry != null; entry = entries.next()) {
                    boolean inside =
                            entry.compareKey(self.fence()) >= 0 && (high == null || entry.compareKey(high) < 0);
                    require(inside, self, "a key lies outside its leaf's range");
                    verifyEntry(entry, ref, leaf, self);
                }
            }
        }
    }

    private void verifyEntry(Entry entry, SegmentRef segment, Leaf leaf, Child self) throws IOException {
        byte[] key = entry.key();
        long hash = Keys.hash(key, 0, key.length);
        if (segment.index() == SegmentRef.APPENDED) {
            require(leaf.runsMayHold(hash), self, "a filter denies a key that its leaf's runs hold");
        } else {
            require(leaf.baseMayHold(hash), self, "a filter denies a key that its leaf's base holds");
            require(leaf.baseFor(key, 0, key.length).equals(segment), self, "a key lies outside its segment's range");
            require(entry.outlivesShrinks(), self, "a leaf's base holds a delete");
        }
        if (entry.kind() == Kind.PUT_OUTSIDE) {
            require(leaf.mayHoldOutsideValues(), self, "runs may hide an outside value");
            require(leaf.mayHoldOutsideValue(hash), self, "a filter denies an outside value that its leaf holds");
            OutsideValue value = OutsideValue.decode(entry.value(), data);
            reach(value.extent(data));
            if (readsValues) {
                value.verify(reader);
            }
        }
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
