package io.piotree.tree.search;

import io.piotree.tree.node.NodeRef;

/** Hears what reads have spent on a parent's buffer, beyond what they would have if it had been pushed down. */
public interface BufferCosts {
    /** The unit is about what it takes to probe a few filters. */
    int READ = 32;

    /** About what it costs to rewrite a parent's leaves. */
    int PUSHDOWN = 512 * READ;
    /** What a lookup spends on the filters of a buffer that is half full. */
    int LOOKUP = 2;

    /** Only a run's first segment is a read that the leaves would have spared a scan, and it shares a batch. */
    static int ofScan(int runsRead) {
        return LOOKUP + runsRead * READ / 2;
    }

    BufferCosts IGNORED = (parent, key, cost) -> {};

    /** Takes a key that belongs under the parent, and that it may not keep. */
    void add(NodeRef parent, byte[] key, int cost);
}
