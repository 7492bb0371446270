package io.piotree.baselines.flash;

import java.util.ArrayList;
import java.util.List;

/** A block that takes nodes in the order they come, and remembers whose each slot is. */
record LogBlock(int block, List<Integer> ids) {
    LogBlock(int block) {
        this(block, new ArrayList<>());
    }

    /** Gives the next slot to a node. */
    Blocks.Address claim(int id) {
        ids.add(id);
        return new Blocks.Address(block, ids.size() - 1);
    }

    int used() {
        return ids.size();
    }
}
