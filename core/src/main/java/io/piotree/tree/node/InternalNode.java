package io.piotree.tree.node;

import io.piotree.entry.Bounds;
import io.piotree.entry.Keys;
import java.util.ArrayList;
import java.util.List;

/**
 * One run, whose keys are fences and whose values are {@link NodeRef}s. A child has the keys from its fence up to the
 * next. The first child has all below that too, so its own fence means nothing.
 */
public final class InternalNode {
    private final byte[] bytes;
    private final Run run;

    public InternalNode(Segment segment) {
        this(segment.newestRun());
    }

    /** It may be a slice, which then stands for a node with only those children. */
    InternalNode(Run run) {
        this.bytes = run.bytes();
        this.run = run;
    }

    public int size() {
        return run.count();
    }

    public NodeRef child(int index) {
        return new NodeRef(bytes, run.valueAt(index), run.valueEnd(index));
    }

    public NodeRef childFor(byte[] key) {
        return child(run.floor(key, 0, key.length));
    }

    public Run fences() {
        return run;
    }

    /** Whether a key that does not belong before this child belongs in it. */
    public boolean reaches(int index, byte[] key, int keyOffset, int keyLength) {
        return index + 1 == size() || run.compare(index + 1, key, keyOffset, keyLength) > 0;
    }

    /** The keys that belong in these children, both included, as far as this node can tell. */
    public Bounds keysOf(int first, int last) {
        return new Bounds(
                first == 0 ? Keys.LEAST : run.key(first), last + 1 == size() ? null : run.key(last + 1), false);
    }

    /** All the children, given the node's own fence. */
    public List<Child> children(byte[] fence) {
        List<Child> children = new ArrayList<>(size());
        for (int i = 0; i < size(); i++) {
            children.add(new Child(i == 0 ? fence : run.key(i), child(i), false));
        }
        return children;
    }
}
