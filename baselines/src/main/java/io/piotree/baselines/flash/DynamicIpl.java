package io.piotree.baselines.flash;

import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Dynamic in-page logging, with the paper's invariants:
 *
 * <ul>
 *   <li>B.a. A block's log area starts right after its regular nodes, and holds its ghost nodes.
 *   <li>B.b. The root has a block to itself. Any other block holds consecutive children of one parent.
 *   <li>B.c. A block is at least half full, unless it holds the root or its children.
 *   <li>B.d. A new node starts in the block of the node that it split from. A block with too many splits in half.
 * </ul>
 */
final class DynamicIpl extends InPageLogging {
    DynamicIpl(Blocks blocks, Layout layout) {
        super(blocks, layout);
        if (blocks.slots < 4 || layout.options.fanout() < blocks.slots) {
            throw new IllegalArgumentException("d-IPL needs a block to hold from 4 nodes to the fanout, "
                    + layout.options.fanout() + ", and it holds " + blocks.slots);
        }
    }

    @Override
    int logSlot(int regularNodes) {
        return regularNodes;
    }

    @Override
    public int createRoot(SortedNode root) {
        int id = newId(new IplBlock(blocks, List.of(nodeCount()), List.of(root), logSlot(1)));
        pool.put(id, frame(id, root));
        return id;
    }

    @Override
    public Split split(int id) {
        // Both may write a sector and so cleanse the block, which must come before the ghost joins it.
        LogSector leftSector = sectorWithRoom(id, Integer.BYTES);
        pool.makeRoom();

        SortedNode left = read(id);
        int cut = left.isLeaf() ? left.count() / 2 : blockBoundary(left);
        IplBlock block = home(id);
        int ghost = newId(block);
        block.members.add(block.members.indexOf(id) + 1, ghost);
        Frame right = frame(ghost, left.splitOff(cut));
        pool.put(ghost, right);

        if (block.members.size() > maxNodes) {
            splitBlock(block);
        } else if (block.freeSectors() < 2) {
            cleanse(block);
        } else {
            // Rule 3: both sectors go to one log area now, so no cleansing can come between them.
            leftSector.add(LogSector.SPLIT, cut, SortedNode.pointerTo(ghost));
            right.sector().add(LogSector.GHOST, id, LogSector.NO_PAYLOAD);
            block.append(id, leftSector);
            block.append(ghost, right.sector());
        }
        return new Split(right.node().key(0), ghost);
    }

    private void splitBlock(IplBlock block) {
        List<Integer> members = block.members;
        int half = members.size() / 2;
        rewrite(block, List.of(members.subList(0, half), members.subList(half, members.size())));
    }

    /** The cut nearest the middle that parts no block's nodes (B.b). A full node's children fill more than a block. */
    private int blockBoundary(SortedNode parent) {
        return IntStream.range(1, parent.count())
                .filter(i -> home(parent.child(i)).block()
                        != home(parent.child(i - 1)).block())
                .boxed()
                .min(Comparator.comparingInt(i -> Math.abs(2 * i - parent.count())))
                .orElseThrow();
    }
}
