package io.piotree.baselines.flash;

import java.util.List;

/**
 * Plain in-page logging. The log area is a block's last slot, and a new node goes to the newest block.
 *
 * <p>The halves of a split may therefore be cleansed apart, so a split is logged physically, a record for each entry
 * on each side: the frequent log overflow. The first log sector also puts a block's empty slots out of reach until it
 * is cleansed: page evaporation.
 */
final class PlainIpl extends InPageLogging {
    PlainIpl(Blocks blocks, Layout layout) {
        super(blocks, layout);
    }

    @Override
    int logSlot(int regularNodes) {
        return maxNodes;
    }

    @Override
    public int createRoot(SortedNode root) {
        return create(root);
    }

    @Override
    public Split split(int id) {
        SortedNode left = read(id);
        SortedNode right = left.tail(left.count() / 2);
        for (int i = right.count() - 1; i >= 0; i--) {
            remove(id, right.key(i));
        }
        return new Split(right.key(0), create(right));
    }

    private int create(SortedNode node) {
        pool.makeRoom(); // First, since an eviction may cleanse the block.
        IplBlock block = nodeCount() % maxNodes == 0
                ? new IplBlock(blocks, List.of(), List.of(), maxNodes)
                : home(nodeCount() - 1);
        int id = newId(block);
        block.members.add(id);
        Frame frame = frame(id, SortedNode.empty(layout, node.kind()));
        frame.sector().add(LogSector.CREATE, node.kind(), LogSector.NO_PAYLOAD);
        pool.put(id, frame);
        for (int i = 0; i < node.count(); i++) {
            put(id, node.key(i), node.payload(i));
        }
        return id;
    }
}
