package io.piotree.tree.search;

import io.piotree.entry.Entry;
import io.piotree.tree.node.NodeReader;
import io.piotree.tree.node.Segment;
import io.piotree.tree.node.SegmentRef;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The last level of MPSearch: keys, each with the next segment in which it is to be looked for. The reads are in
 * flight from when this is made.
 */
final class LeafProbes implements AutoCloseable {
    /** {@code index} is how many keys came before this one. */
    record Probe(int index, Places places, SegmentRef segment) {}

    private final Map<SegmentRef, List<Probe>> bySegment = new LinkedHashMap<>();
    private final NodeReader.Segments read;

    LeafProbes(NodeReader nodes, List<Probe> probes) {
        for (Probe probe : probes) {
            bySegment
                    .computeIfAbsent(probe.segment(), segment -> new ArrayList<>(1))
                    .add(probe);
        }
        read = nodes.stream(List.copyOf(bySegment.keySet()), NodeReader.Keep.ALWAYS);
    }

    /** Waits for the segments and searches them. Returns the probes that found nothing. */
    List<Probe> finish(MultiPathSearch.Results results, BufferCosts costs) throws IOException {
        List<Probe> missed = new ArrayList<>();
        Entry found = new Entry();
        for (List<Probe> probes : bySegment.values()) {
            Segment segment = read.next();
            for (Probe probe : probes) {
                byte[] key = probe.places().key;
                if (segment.find(key, 0, key.length, found)) {
                    probe.places().charge(costs);
                    results.found(probe.index(), found);
                } else {
                    missed.add(probe);
                }
            }
        }
        return missed;
    }

    @Override
    public void close() {
        read.close();
    }
}
