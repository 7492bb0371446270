package io.piotree.tree.search;

import io.piotree.entry.Bounds;
import io.piotree.entry.Entry;
import io.piotree.entry.EntryList;
import io.piotree.entry.Keys;
import io.piotree.recovery.Operation.Kind;
import io.piotree.tree.node.InternalNode;
import io.piotree.tree.node.Leaf;
import io.piotree.tree.node.NodeCache.Answer;
import io.piotree.tree.node.NodeReader;
import io.piotree.tree.node.NodeRef;
import io.piotree.tree.node.Root;
import io.piotree.tree.node.Segment;
import io.piotree.tree.node.SegmentRef;
import io.piotree.tree.search.LeafProbes.Probe;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;

/**
 * The paper's MPSearch: it follows PioMax keys down the tree together, so each level's reads are in flight at once. The
 * cache answers what it can at once, and the next keys' paths are followed while the device fetches the leaves of the
 * last.
 */
public final class MultiPathSearch implements AutoCloseable {
    /** Takes each key that a leaf has an entry for, by how many were added before it. */
    public interface Results {
        /** The entry shows a kind and a value, and is valid only during the call. */
        void found(int keyIndex, Entry entry) throws IOException;
    }

    @SuppressWarnings("ArrayRecordComponent") // Never compared or hashed.
    record Key(int index, byte[] bytes, long hash) {}

    /** How many batches of leaves are in flight while the next batch's paths are followed. */
    private static final int AHEAD = 2;

    private final NodeReader nodes;
    private final Root root;
    private final Results results;
    private final Entry found = new Entry();
    private final Deque<LeafProbes> inFlight = new ArrayDeque<>();
    private int added;

    /** Keys whose paths leave the cache above their leaves. They wait for each other, as that stalls the rest. */
    private final List<Key> unplaced = new ArrayList<>();

    /** For the next batch. */
    private List<Probe> probes = new ArrayList<>();

    public MultiPathSearch(NodeReader nodes, Root root, Results results) {
        this.nodes = nodes;
        this.root = root;
        this.results = results;
    }

    /** The search for one key: one read a level, on the calling thread. Shows its entry, or returns false. */
    public static boolean find(NodeReader nodes, Root root, byte[] key, Entry found) throws IOException {
        NodeRef ref = root.ref();
        for (int level = root.level(); level > 0; level--) {
            ref = nodes.childFor(ref, key);
        }
        Leaf leaf = new Leaf(ref);
        long hash = Keys.hash(key, 0, key.length);
        if (leaf.hasRuns() && !leaf.hasRunsFilter() && !nodes.cache().has(leaf.runs())) {
            return findInBoth(nodes, leaf, key, found);
        }
        return (leaf.runsMayHold(hash) && nodes.find(leaf.runs(), key, found))
                || (leaf.baseMayHold(hash) && nodes.find(leaf.baseFor(key, 0, key.length), key, found));
    }

    /** Shows the key's entry and returns true only if its value lies outside. It reads no leaf that has no such key. */
    public static boolean findOutside(NodeReader nodes, Root root, byte[] key, Entry found) throws IOException {
        NodeRef ref = root.ref();
        for (int level = root.level(); level > 0; level--) {
            if (!ref.mayReachOutsideValues(level)) {
                return false;
            }
            ref = nodes.childFor(ref, key);
        }
        Leaf leaf = new Leaf(ref);
        long hash = Keys.hash(key, 0, key.length);
        return leaf.mayHoldOutsideValue(hash)
                && leaf.baseMayHold(hash)
                && nodes.find(leaf.baseFor(key, 0, key.length), key, found)
                && found.kind() == Kind.PUT_OUTSIDE;
    }

    /** The keys that belong in each leaf that these keys lead to, in order. It reads no leaf. */
    public static List<Bounds> leavesOf(NodeReader nodes, Root root, EntryList keys) throws IOException {
        return descendToLeaves(nodes, root, keys).stream()
                .map(leaf -> new Bounds(leaf.fence(), leaf.end(), false))
                .toList();
    }

    // With no filter to choose between them, the runs and the base are read in one batch.
    private static boolean findInBoth(NodeReader nodes, Leaf leaf, byte[] key, Entry found) throws IOException {
        List<SegmentRef> both = List.of(leaf.runs(), leaf.baseFor(key, 0, key.length));
        try (NodeReader.Segments read = nodes.stream(both, NodeReader.Keep.ALWAYS)) {
            Segment runs = read.next();
            return runs.find(key, 0, key.length, found) || read.next().find(key, 0, key.length, found);
        }
    }

    /**
     * Takes a key, which must stay as it is. Results may come during any call, up to {@link #finish}. Once a key has
     * {@linkplain #hasMissed missed} the cache, the rest share most reads if they come in ascending order.
     */
    public void add(byte[] bytes) throws IOException {
        Key key = new Key(added++, bytes, Keys.hash(bytes, 0, bytes.length));
        NodeRef ref = root.ref();
        for (int level = root.level(); level > 0 && ref != null; level--) {
            ref = nodes.cache().childFor(ref.segment(), bytes);
        }
        if (ref == null) {
            unplaced.add(key);
        } else {
            searchLeaf(key, new Leaf(ref));
        }
        int pioMax = nodes.reader().data().pioMax();
        if (unplaced.size() >= pioMax) {
            findLeaves();
        }
        if (probes.size() >= pioMax) {
            startBatch();
            if (inFlight.size() > AHEAD) {
                finishBatch();
            }
        }
    }

    /** Whether some key waits for the disk. */
    public boolean hasMissed() {
        return !unplaced.isEmpty() || !probes.isEmpty() || !inFlight.isEmpty();
    }

    public void finish() throws IOException {
        if (!unplaced.isEmpty()) {
            findLeaves();
        }
        startBatch();
        while (!inFlight.isEmpty()) {
            finishBatch();
            // Keys that a filter sent to the runs in vain are few, so they wait for each other.
            if (inFlight.size() <= 1) {
                startBatch();
            }
        }
    }

    /** Waits out what is in flight. */
    @Override
    public void close() {
        inFlight.forEach(LeafProbes::close);
    }

    private void startBatch() {
        if (!probes.isEmpty()) {
            inFlight.addLast(new LeafProbes(nodes, probes));
            probes = new ArrayList<>();
        }
    }

    private void findLeaves() throws IOException {
        unplaced.sort(Comparator.comparing(Key::bytes, Arrays::compareUnsigned));
        EntryList keys = new EntryList();
        unplaced.forEach(key -> keys.add(Kind.PUT, key.bytes(), Keys.LEAST));
        for (Visit leaf : descendToLeaves(nodes, root, keys)) {
            for (Key key : unplaced.subList(leaf.from, leaf.to)) {
                searchLeaf(key, new Leaf(leaf.ref));
            }
        }
        unplaced.clear();
    }

    private void finishBatch() throws IOException {
        try (LeafProbes batch = inFlight.removeFirst()) {
            for (Probe missed : batch.finish(results)) {
                if (missed.segment().index() == SegmentRef.APPENDED) {
                    searchBase(missed.key(), missed.leaf());
                }
            }
        }
    }

    private void searchLeaf(Key key, Leaf leaf) throws IOException {
        if (!leaf.runsMayHold(key.hash()) || search(key, leaf, leaf.runs()) == Answer.ABSENT) {
            searchBase(key, leaf);
        }
    }

    private void searchBase(Key key, Leaf leaf) throws IOException {
        if (leaf.baseMayHold(key.hash())) {
            search(key, leaf, leaf.baseFor(key.bytes(), 0, key.bytes().length));
        }
    }

    /** Searches a segment if it is cached, and otherwise has it read. */
    private Answer search(Key key, Leaf leaf, SegmentRef segment) throws IOException {
        Answer answer = nodes.findCached(segment, key.bytes(), found);
        if (answer == Answer.FOUND) {
            results.found(key.index(), found);
        } else if (answer == Answer.NOT_CACHED) {
            probes.add(new Probe(key, leaf, segment));
        }
        return answer;
    }

    private static List<Visit> descendToLeaves(NodeReader nodes, Root root, EntryList keys) throws IOException {
        List<Visit> visits = List.of(new Visit(root.ref(), 0, keys.size(), null, 0));
        for (int level = root.level(); level > 0; level--) {
            visits = descend(nodes, visits, keys);
        }
        return visits;
    }

    /** Reads one level of internal nodes, and returns the children that the keys lead to, in order. */
    public static List<Visit> descend(NodeReader nodes, List<Visit> visits, EntryList keys) throws IOException {
        List<SegmentRef> refs = new ArrayList<>(visits.size());
        visits.forEach(visit -> refs.add(visit.ref.segment()));
        List<Visit> children = new ArrayList<>();
        byte[] bytes = keys.array();
        try (NodeReader.Segments read = nodes.stream(refs, NodeReader.Keep.ALWAYS)) {
            for (Visit visit : visits) {
                InternalNode node = new InternalNode(read.next());
                visit.setNode(node);
                for (int from = visit.from, to; from < visit.to; from = to) {
                    int index = node.fences().floor(bytes, keys.offset(from), keys.keyLength(from));
                    to = from + 1;
                    while (to < visit.to && node.reaches(index, bytes, keys.offset(to), keys.keyLength(to))) {
                        to++;
                    }
                    children.add(new Visit(node.child(index), from, to, visit, index));
                }
            }
        }
        return children;
    }
}
