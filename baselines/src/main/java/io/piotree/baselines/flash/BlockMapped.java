package io.piotree.baselines.flash;

import java.util.HashMap;
import java.util.Map;
import java.util.Objects;

/** What FAST and FMAX share: a logical block of consecutive ids has a data block, with a fixed slot for each. */
abstract class BlockMapped extends Translation {
    private final Map<Integer, Integer> dataBlocks = new HashMap<>();

    BlockMapped(Blocks blocks) {
        super(blocks);
    }

    /** Stores a node whose slot in the data block is written, or lies below one that is. */
    abstract void overwrite(int id, byte[] node);

    @Override
    final void write(int id, byte[] node) {
        int data = dataBlocks.computeIfAbsent(logicalBlock(id), unused -> blocks.take());
        if (offset(id) >= blocks.nextSlot(data)) {
            place(id, new Blocks.Address(data, offset(id)), node);
        } else {
            overwrite(id, node);
        }
    }

    final int logicalBlock(int id) {
        return id / blocks.slots;
    }

    final int offset(int id) {
        return id % blocks.slots;
    }

    /**
     * Fills the rest of {@code target} with a logical block's newest copies, and makes it the data block. That is a
     * full merge if the target is erased, a switch merge if it is full, and otherwise a partial merge.
     */
    final void merge(int logical, int target) {
        for (int slot = blocks.nextSlot(target); slot < blocks.slots; slot++) {
            int id = logical * blocks.slots + slot;
            if (newest.containsKey(id)) {
                move(id, new Blocks.Address(target, slot));
            }
        }
        blocks.release(Objects.requireNonNull(dataBlocks.put(logical, target)));
    }
}
