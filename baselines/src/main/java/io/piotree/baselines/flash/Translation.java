package io.piotree.baselines.flash;

import java.util.HashMap;
import java.util.Map;
import java.util.Objects;

/**
 * A flash translation layer: it makes nodes rewritable by moving them. Nodes are written whole and aligned, so mapping
 * nodes costs the same reads, programs and erases as mapping their pages would.
 */
abstract class Translation {
    final Blocks blocks;

    /** Where the newest copy of each node lies. It is in memory, so finding a node costs no read. */
    final Map<Integer, Blocks.Address> newest = new HashMap<>();

    Translation(Blocks blocks) {
        this.blocks = blocks;
    }

    abstract void write(int id, byte[] node);

    final byte[] read(int id) {
        return blocks.read(address(id));
    }

    /** Programs a page of a node again where it lies. Only ones may have become zeros. */
    final void reprogram(int id, byte[] node, int page) {
        blocks.program(address(id), node, page);
    }

    /** Marks a node's copy as garbage. */
    void trim(int id) {
        newest.remove(id);
    }

    final void place(int id, Blocks.Address to, byte[] node) {
        blocks.write(to, node);
        newest.put(id, to);
    }

    final void move(int id, Blocks.Address to) {
        blocks.copy(address(id), to);
        newest.put(id, to);
    }

    final boolean isNewest(int id, int block, int slot) {
        return new Blocks.Address(block, slot).equals(newest.get(id));
    }

    private Blocks.Address address(int id) {
        return Objects.requireNonNull(newest.get(id), "a node that was never written");
    }
}
