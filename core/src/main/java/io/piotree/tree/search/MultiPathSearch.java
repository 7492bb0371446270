package io.piotree.tree.search;

import static java.util.Objects.requireNonNull;

import io.piotree.entry.Bounds;
import io.piotree.entry.Entry;
import io.piotree.entry.EntryList;
import io.piotree.entry.Keys;
import io.piotree.recovery.Operation.Kind;
import io.piotree.tree.node.Buffer;
import io.piotree.tree.node.FilterCache;
import io.piotree.tree.node.InternalNode;
import io.piotree.tree.node.Leaf;
import io.piotree.tree.node.NodeCache.Answer;
import io.piotree.tree.node.NodeReader;
import io.piotree.tree.node.NodeRef;
import io.piotree.tree.node.Root;
import io.piotree.tree.node.SegmentRef;
import io.piotree.tree.node.Sought;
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
    private record Key(int index, byte[] bytes) {}

    /** How many batches of leaves are in flight while the next batch's paths are followed. */
    private static final int AHEAD = 2;

    private final NodeReader nodes;
    private final Root root;
    private final BufferCosts costs;
    private final Results results;
    private final Entry found = new Entry();
    private final Deque<LeafProbes> inFlight = new ArrayDeque<>();
    private int added;

    /** Keys whose paths leave the cache above their leaves. They wait for each other, as that stalls the rest. */
    private final List<Key> unplaced = new ArrayList<>();

    private final List<Places> absent = new ArrayList<>();
    /** For the next batch. */
    private List<Probe> probes = new ArrayList<>();

    public MultiPathSearch(NodeReader nodes, Root root, BufferCosts costs, Results results) {
        this.nodes = nodes;
        this.root = root;
        this.costs = costs;
        this.results = results;
    }

    /** The search for one key: one read a level, on the calling thread. Shows its entry, or returns false. */
    public static boolean find(NodeReader nodes, Root root, BufferCosts costs, byte[] key, Entry found)
            throws IOException {
        Places places = Places.of(nodes, root, key);
        boolean present = find(nodes, places, found);
        places.charge(costs);
        return present;
    }

    /** Shows the key's entry and returns true only if its value lies outside. It reads no leaf that has no such key. */
    public static boolean findOutside(NodeReader nodes, Root root, byte[] key, Entry found) throws IOException {
        NodeRef ref = root.ref();
        int level = root.level();
        for (; level > 1 && ref.has(NodeRef.VALUES); level--) {
            ref = nodes.childFor(ref, key);
        }
        Places places = ref.has(NodeRef.VALUES) ? Places.of(nodes, new Root(ref, level), key) : null;
        return places != null
                && places.mayHoldOutsideValue()
                && find(nodes, places, found)
                && found.kind() == Kind.PUT_OUTSIDE;
    }

    /** About how many bytes of the file the key's entry takes, going by its leaf's; or 0 if it has none. */
    public static long spaceOf(NodeReader nodes, Root root, byte[] key) throws IOException {
        Places places = Places.of(nodes, root, key);
        Entry found = new Entry();
        boolean present = find(nodes, places, found) && found.kind() != Kind.DELETE;
        return present
                ? nodes.reader().data().positionOf(places.leaf.ref().blocks())
                        / Math.max(1, places.leaf.keys(nodes.reader().data().encryption()))
                : 0;
    }

    private static boolean find(NodeReader nodes, Places places, Entry found) throws IOException {
        FilterCache filters = nodes.cache().filters();
        for (SegmentRef segment = places.next(filters); segment != null; segment = places.next(filters)) {
            if (nodes.find(segment, places.key, found)) {
                return true;
            }
        }
        if (places.hasReachedBase()) {
            FilterLoads.after(nodes, List.of(places));
        }
        return false;
    }

    /** The keys that belong in each leaf that these keys lead to, in order. It reads no leaf. */
    public static List<Bounds> leavesOf(NodeReader nodes, Root root, EntryList keys) throws IOException {
        return descendToLeaves(nodes, root, keys).stream()
                .map(leaf -> new Bounds(leaf.fence(), leaf.end(), false))
                .toList();
    }

    /**
     * Takes a key, which must stay as it is. Results may come during any call, up to {@link #finish}. Once a key has
     * {@linkplain #hasMissed missed} the cache, the rest share most reads if they come in ascending order.
     */
    public void add(byte[] bytes) throws IOException {
        Places places = Places.ifCached(nodes.cache(), root, bytes);
        if (places == null) {
            unplaced.add(new Key(added++, bytes));
        } else {
            search(added++, places);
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
        FilterLoads.after(nodes, absent);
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
        List<Visit> leaves = descendToLeaves(nodes, root, keys);
        List<Visit> parents = leaves.stream()
                .map(leaf -> requireNonNull(leaf.parent))
                .distinct()
                .toList();
        List<Buffer> buffers =
                nodes.buffersOf(parents.stream().map(parent -> parent.ref).toList());
        int nth = 0;
        for (Visit leaf : leaves) {
            nth += parents.get(nth) == leaf.parent ? 0 : 1;
            for (Key key : unplaced.subList(leaf.from, leaf.to)) {
                long hash = Keys.hash(key.bytes(), 0, key.bytes().length);
                List<Leaf> runs = buffers.get(nth).runsThatMayHold(Sought.ofKey(hash));
                search(key.index(), new Places(key.bytes(), hash, parents.get(nth).ref, runs, new Leaf(leaf.ref)));
            }
        }
        unplaced.clear();
    }

    private void finishBatch() throws IOException {
        try (LeafProbes batch = inFlight.removeFirst()) {
            for (Probe missed : batch.finish(results, costs)) {
                search(missed.index(), missed.places());
            }
        }
    }

    /** Searches a key's next segments as far as they are cached, and has the first that is not read. */
    private void search(int index, Places places) throws IOException {
        FilterCache filters = nodes.cache().filters();
        for (SegmentRef segment = places.next(filters); segment != null; segment = places.next(filters)) {
            Answer answer = nodes.findCached(segment, places.key, found);
            if (answer == Answer.NOT_CACHED) {
                probes.add(new Probe(index, places, segment));
                return;
            } else if (answer == Answer.FOUND) {
                places.charge(costs);
                results.found(index, found);
                return;
            }
        }
        places.charge(costs);
        if (places.hasReachedBase()) {
            absent.add(places);
        }
    }

    private static List<Visit> descendToLeaves(NodeReader nodes, Root root, EntryList keys) throws IOException {
        List<Visit> visits = List.of(Visit.of(root, keys));
        for (int level = root.level(); level > 0; level--) {
            visits = descend(nodes, visits);
        }
        return visits;
    }

    /** Reads one level of internal nodes, and returns the children that the keys lead to, in order. */
    public static List<Visit> descend(NodeReader nodes, List<Visit> visits) throws IOException {
        read(nodes, visits);
        List<Visit> children = new ArrayList<>();
        visits.forEach(visit -> children.addAll(visit.children()));
        return children;
    }

    /** Reads internal nodes, in batches. */
    public static void read(NodeReader nodes, List<Visit> visits) throws IOException {
        List<SegmentRef> refs = new ArrayList<>(visits.size());
        visits.forEach(visit -> refs.add(visit.ref.segment()));
        try (NodeReader.Segments read = nodes.stream(refs, NodeReader.Keep.ALWAYS)) {
            for (Visit visit : visits) {
                visit.read(new InternalNode(read.next()));
            }
        }
    }
}
