package io.piotree.baselines.btree;

import io.piotree.baselines.index.Forest;
import io.piotree.baselines.page.PageFile;
import io.piotree.baselines.pool.BufferPool;
import io.piotree.baselines.pool.InPlaceNodes;
import io.piotree.baselines.pool.NodeStore;

/**
 * B+-trees or B-link trees, updated in place through one pool, which has the whole budget but for the buffers of its
 * reads.
 */
public final class BTreeForest implements Forest {
    private static final int MAX_PARTITIONS = 16;
    private static final int PAGES_PER_PARTITION = 64;

    private final PageFile file;
    private final NodeStore nodes;
    private final BufferPool pool;
    private final boolean concurrent;

    public BTreeForest(PageFile file, long memory, boolean concurrent) {
        this.file = file;
        this.concurrent = concurrent;
        nodes = new InPlaceNodes(file);
        long affordable = Math.max(1, memory / file.pageSize() / PAGES_PER_PARTITION);
        int partitions = concurrent ? (int) Math.min(MAX_PARTITIONS, affordable) : 1;
        pool = new BufferPool(nodes, file.pageSize(), partitions, () -> memory - file.loneBufferBytes());
    }

    @Override
    public BLinkTree plant() {
        return concurrent ? new BLinkTree(pool, nodes, file) : new BPlusTree(pool, nodes, file);
    }

    @Override
    public void flush() {
        pool.flush();
    }

    @Override
    public long memoryBytes() {
        return pool.bytes() + file.loneBufferBytes();
    }
}
