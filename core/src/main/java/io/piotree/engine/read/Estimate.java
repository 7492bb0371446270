package io.piotree.engine.read;

import io.piotree.engine.version.Version;
import io.piotree.entry.Bounds;
import io.piotree.entry.Entry;
import io.piotree.entry.EntryCursor;
import io.piotree.opq.QueuedRanges;
import io.piotree.recovery.Operation.Kind;
import io.piotree.tree.node.NodeReader;
import io.piotree.tree.node.Root;
import io.piotree.tree.node.ValueReader;
import io.piotree.tree.search.BufferCosts;
import io.piotree.tree.search.LeafSample;
import io.piotree.tree.search.MultiPathSearch;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** About how many entries a range holds, and how many bytes of keys and values. */
public final class Estimate {
    /** Between this many and twice as many of the queued keys are looked up. */
    private static final int SAMPLED_KEYS = 256;

    private final ValueReader values;
    private double count;
    private double bytes;

    /** The leaves' entries, plus the queued puts, less the leaves' entries that queued operations replace. */
    Estimate(NodeReader nodes, ValueReader values, Version version, int tree, Bounds range) throws IOException {
        this.values = values;
        Root root = version.tree(tree).root();
        if (range.isEmpty()) {
            return;
        }
        List<byte[]> sample = new ArrayList<>();
        int stride = addQueued(version.queued(tree, range), sample);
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
            add(entry, entry.keyLength(), 1);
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

    private void add(Entry entry, int keyLength, double weight) throws IOException {
        if (entry.kind() != Kind.DELETE) {
            count += weight;
            bytes += weight * (keyLength + values.lengthOf(entry));
        }
    }
}
