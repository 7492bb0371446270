package io.piotree.tree.search;

import static java.util.Objects.requireNonNull;

import io.piotree.tree.node.FilterCache;
import io.piotree.tree.node.InternalNode;
import io.piotree.tree.node.Leaf;
import io.piotree.tree.node.NodeCache;
import io.piotree.tree.node.NodeReader;
import io.piotree.tree.node.NodeRef;
import io.piotree.tree.node.Segment;
import io.piotree.tree.node.SegmentRef;
import java.io.IOException;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Brings filters into the cache, once lookups have searched their leaves' bases in vain. Those of the leaves' siblings
 * come in the same batch, at a third of the price.
 */
final class FilterLoads {
    private FilterLoads() {}

    static void after(NodeReader nodes, List<Places> inVain) {
        FilterCache filters = nodes.cache().filters();
        Map<Integer, Leaf> wanted = new LinkedHashMap<>();
        Set<Integer> parents = new HashSet<>();
        for (Places places : inVain) {
            if (places.hasReachedBase() && filters.wantsAfterMiss(places.leaf)) {
                wanted.put(places.leaf.ref().block(), places.leaf);
                if (places.parent != null && parents.add(places.parent.block())) {
                    addSiblings(nodes.cache(), places.parent, wanted);
                }
            }
        }
        if (!wanted.isEmpty()) {
            load(nodes, wanted.values());
        }
    }

    private static void addSiblings(NodeCache cache, NodeRef parent, Map<Integer, Leaf> wanted) {
        byte[] bytes = cache.get(parent.segment());
        InternalNode node = bytes == null ? null : new InternalNode(new Segment(bytes));
        for (int i = 0; node != null && i < node.size(); i++) {
            Leaf leaf = new Leaf(node.child(i));
            if (!wanted.containsKey(leaf.ref().block()) && cache.filters().wantsBeside(leaf)) {
                wanted.put(leaf.ref().block(), leaf);
            }
        }
    }

    private static void load(NodeReader nodes, Collection<Leaf> leaves) {
        List<SegmentRef> refs =
                leaves.stream().map(leaf -> requireNonNull(leaf.filter())).toList();
        try (NodeReader.Segments read = nodes.stream(refs, NodeReader.Keep.STORED)) {
            for (Leaf leaf : leaves) {
                try {
                    nodes.cache()
                            .filters()
                            .put(
                                    leaf,
                                    nodes.decrypt(
                                            requireNonNull(leaf.filter()),
                                            read.next().bytes()));
                } catch (IOException e) {
                    // The lookup has its answer, and later ones can do without the filter.
                }
            }
        }
    }
}
