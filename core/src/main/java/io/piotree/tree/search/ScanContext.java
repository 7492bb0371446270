package io.piotree.tree.search;

import io.piotree.tree.node.NodeReader;

/** What all the levels of one scan read with. */
public record ScanContext(NodeReader nodes, Helpers helpers, ScanMemory memory) {
    /** For a scan that has no helper, and whose memory is counted some other way. */
    public ScanContext(NodeReader nodes) {
        this(nodes, new Helpers(null), ScanMemory.UNCOUNTED);
    }
}
