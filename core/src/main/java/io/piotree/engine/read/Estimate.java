package io.piotree.engine.read;

import io.piotree.engine.version.Version;
import io.piotree.entry.Bounds;
import io.piotree.entry.Entry;
import io.piotree.entry.EntryCursor;
import io.piotree.entry.Keys;
import io.piotree.entry.Tag;
import io.piotree.opq.QueuedRanges;
import io.piotree.tree.node.NodeReader;
import io.piotree.tree.node.Resolver;
import io.piotree.tree.node.Root;
import io.piotree.tree.node.UnmergedException;
import io.piotree.tree.search.BufferCosts;
import io.piotree.tree.search.LeafSample;
import io.piotree.tree.search.MultiPathSearch;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** About how many entries a range holds, and how many bytes of keys and values. */
public final class Estimate {
    /** Between this many and twice as many of the queued keys are looked up. */
    private static final int SAMPLED_KEYS = 256;

    private final Resolver resolver;

    /** The sampled keys that have operands queued. Only a lookup can tell their size. */
    private final Set<byte[]> merged = new TreeSet<>(Arrays::compareUnsigned);

    private double count;
    private double bytes;

    /** The leaves' entries, plus the queued puts, less the leaves' entries that queued operations replace. */
    Estimate(Lookup lookup, Version version, int tree, Bounds range) throws IOException {
        this.resolver = lookup.resolverOf(version.tree(tree));
        NodeReader nodes = lookup.nodes();
        Root root = version.tree(tree).root();
        if (range.isEmpty()) {
            return;
        }
        List<byte[]> sample = new ArrayList<>();
        int stride = addQueued(version.queued(tree, range), sample);
        for (byte[] key : sample) {
            if (merged.contains(key)) {
                addMerged(lookup, version, tree, key, stride);
            }
        }
        if (root != null) {
            QueuedRanges deleted = version.tree(tree).ranges();
            for (Bounds rest = range, gap; rest != null && (gap = deleted.firstGap(rest)) != null; ) {
                LeafSample.walk(nodes, root, gap, (entry, weight) -> add(entry, entry.keyLength(), weight));
                rest = rest.after(gap);
            }
            sample.removeIf(deleted::hides);
            try (MultiPathSearch search = new MultiPathSearch(
                    nodes, root, BufferCosts.IGNORED, (nth, found) -> add(found, sample.get(nth).length, -stride))) {
                for (byte[] key : sample) {
                    search.add(key);
                }
                search.finish();
            }
        }
    }

    public long count() {
        return Math.max(0, Math.round(count));
    }

    public long bytes() {
        return Math.max(0, Math.round(bytes));
    }

    /** Fills the sample with evenly spaced keys, and returns how many each stands for. */
    private int addQueued(EntryCursor queue, List<byte[]> sample) throws IOException {
        int stride = 1;
        int seen = 0;
        for (Entry entry = queue.next(); entry != null; entry = queue.next()) {
            if (!entry.isOperands()) {
                add(entry, entry.keyLength(), 1);
            } else if (seen % stride == 0) {
                merged.add(entry.key());
            }
            if (seen++ % stride == 0) {
                sample.add(entry.key());
            }
            if (sample.size() > 2 * SAMPLED_KEYS) {
                for (int i = 0; i <= SAMPLED_KEYS; i++) {
                    sample.set(i, sample.get(2 * i));
                }
                sample.subList(SAMPLED_KEYS + 1, sample.size()).clear();
                stride *= 2;
            }
        }
        return stride;
    }

    private void addMerged(Lookup lookup, Version version, int tree, byte[] key, double weight) throws IOException {
        byte[] value;
        try {
            value = lookup.get(version, tree, key, null);
        } catch (UnmergedException e) {
            value = Keys.LEAST;
        }
        if (value != null) {
            count += weight;
            bytes += weight * (key.length + value.length);
        }
    }

    private void add(Entry entry, int keyLength, double weight) throws IOException {
        if (resolver.isLive(entry)) {
            count += weight;
            bytes += weight
                    * (keyLength
                            + (entry.holds() == Tag.Holds.VALUE
                                    ? resolver.values().lengthOf(entry)
                                    : mergedLengthOf(entry)));
        }
    }

    private int mergedLengthOf(Entry history) throws IOException {
        byte[] value = resolver.historyOf(history).value();
        return value == null ? 0 : value.length;
    }
}
