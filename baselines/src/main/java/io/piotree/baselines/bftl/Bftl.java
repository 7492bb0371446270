package io.piotree.baselines.bftl;

import io.piotree.baselines.btree.BPlusTree;
import io.piotree.baselines.index.Forest;
import io.piotree.baselines.page.Cell;
import io.piotree.baselines.page.Page;
import io.piotree.baselines.page.PageFile;
import io.piotree.baselines.pool.BufferPool;
import io.piotree.baselines.pool.NodeStore;
import java.util.Collection;

/**
 * Wu, Kuo and Chang's BFTL: a layer under an ordinary B+-tree, which turns its small changes into index units and never
 * overwrites a sector. A node is its first sector, with the units of each later one on its list applied in turn.
 *
 * <p>A change that would make a list longer than C compacts the node instead. The tree has just read it, so it stays
 * in the pool and is written whole, to a fresh sector, when it leaves. The pool has whatever the table and the
 * reservation buffer leave of the budget.
 */
public final class Bftl implements Forest, NodeStore {
    final TranslationTable table;
    private final PageFile file;
    private final int c;
    private final long memory;
    private final long reservationLimit;
    private final ReservationBuffer reservation;
    private final BufferPool pool;

    public Bftl(PageFile file, long memory, int c) {
        this.file = file;
        this.c = c;
        this.memory = memory;
        reservationLimit = memory / 16;
        table = new TranslationTable(c, memory - reservationLimit);
        reservation = new ReservationBuffer(file.pageSize());
        pool = new BufferPool(this, file.pageSize(), 1, this::spareMemory);
    }

    @Override
    public BPlusTree plant() {
        return new BPlusTree(pool, this, file);
    }

    @Override
    public void flush() {
        pool.flush();
        commit();
    }

    @Override
    public long memoryBytes() {
        return memory - spareMemory() + pool.bytes();
    }

    @Override
    public int allocate() {
        return table.newNode();
    }

    @Override
    public void free(int node) {
        reservation.drop(node);
        table.freeNode(node);
    }

    @Override
    public Page read(int node) {
        int[] sectors = table.list(node);
        Page page = file.read(sectors[0]);
        for (int i = 1; i < sectors.length; i++) {
            apply(ReservationBuffer.unitsIn(file.read(sectors[i]), node), page);
        }
        apply(reservation.unitsOf(node), page);
        return page;
    }

    @Override
    public void write(int node, Page page) {
        file.write(place(node), page);
    }

    @Override
    public int place(int node) {
        int sector = table.newSector();
        reservation.drop(node);
        table.clear(node);
        table.append(node, sector);
        return sector;
    }

    @Override
    public boolean record(int node, Cell change) {
        if (table.length(node) == c || !reservation.add(node, change)) {
            return false;
        }
        if (reservation.bytes() >= reservationLimit) {
            commit();
        }
        return true;
    }

    private void commit() {
        for (ReservationBuffer.Sector packed : reservation.drain()) {
            int sector = table.newSector();
            file.write(sector, packed.page());
            packed.nodes().forEach(node -> table.append(node, sector));
        }
    }

    private long spareMemory() {
        return table.spareBytes() + reservationLimit - reservation.bytes() - file.loneBufferBytes();
    }

    // All removals come first, since only the state after the last unit is sure to fit.
    private static void apply(Collection<Cell> units, Page node) {
        for (Cell unit : units) {
            int slot = node.find(unit.key());
            if (slot >= 0) {
                node.remove(slot);
            }
        }
        for (Cell unit : units) {
            if (unit.tag() == Cell.Tag.ENTRY && !node.put(unit)) {
                throw new IllegalStateException("a node's index units do not fit in it");
            }
        }
    }
}
