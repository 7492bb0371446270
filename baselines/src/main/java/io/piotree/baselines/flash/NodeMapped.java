package io.piotree.baselines.flash;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;

/** Writes each node to the next erased slot, and frees the block with the fewest live nodes when blocks run out. */
final class NodeMapped extends Translation {
    private final List<LogBlock> filled = new ArrayList<>();

    /** The newest copies in each block. */
    private final int[] live;

    private LogBlock open;

    NodeMapped(Blocks blocks) {
        super(blocks);
        live = new int[blocks.chip.spec().blocks()];
        open = new LogBlock(blocks.take());
    }

    @Override
    void write(int id, byte[] node) {
        trim(id);
        if (open.used() == blocks.slots) {
            filled.add(open);
            open = new LogBlock(blocks.take());
            if (blocks.freeCount() == 0) {
                collect();
            }
        }
        place(id, claim(id), node);
    }

    @Override
    void trim(int id) {
        Blocks.Address old = newest.remove(id);
        if (old != null) {
            live[old.block()]--;
        }
    }

    private Blocks.Address claim(int id) {
        live[open.block()]++;
        return open.claim(id);
    }

    /** Moves the victim's live nodes to the block that was just opened. */
    private void collect() {
        LogBlock victim = Collections.min(filled, Comparator.comparingInt(block -> live[block.block()]));
        if (live[victim.block()] == blocks.slots) {
            throw blocks.full();
        }
        for (int slot = 0; slot < victim.used(); slot++) {
            int id = victim.ids().get(slot);
            if (isNewest(id, victim.block(), slot)) {
                move(id, claim(id));
            }
        }
        live[victim.block()] = 0;
        filled.remove(victim);
        blocks.release(victim.block());
    }
}
