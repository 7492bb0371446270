package io.piotree.tree.search;

import io.piotree.tree.node.NodeReader;
import org.jspecify.annotations.Nullable;

/** What all the levels of one scan read with, and its first segment if that has been found already. */
public record ScanContext(
        NodeReader nodes,
        Helpers helpers,
        ScanMemory memory,
        @Nullable FirstSegment first) {
    /** For a scan that has no helper, and whose memory is counted some other way. */
    public ScanContext(NodeReader nodes) {
        this(nodes, new Helpers(null), ScanMemory.UNCOUNTED, null);
    }
}
