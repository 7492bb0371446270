package io.piotree.baselines.fdtree;

import io.piotree.baselines.page.Cell;
import io.piotree.baselines.page.Page;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** The FD-tree's level 0: a B+-tree of two levels, in memory, which takes every write. */
final class HeadTree implements Level {
    /** Fences fill their pages as random inserts would, or the first inserts would double the tree's size. */
    private static final double FENCE_FILL = 0.7;

    private static final Page SPENT = new Page(Cell.EMPTY);

    private final int pageSize;
    private final List<Page> leaves = new ArrayList<>();
    private boolean hasEntries;

    HeadTree(int pageSize) {
        this.pageSize = pageSize;
    }

    /** One with no run below it. Its fence leads nowhere, but lets every page start with one. */
    static HeadTree empty(int pageSize) {
        HeadTree head = new HeadTree(pageSize);
        head.addFence(Cell.pointer(Cell.Tag.EXTERNAL_FENCE, Cell.EMPTY, 0));
        return head;
    }

    /** Takes the fences in ascending order, the first with the least of all keys, before any other use. */
    void addFence(Cell fence) {
        if (leaves.isEmpty() || page(pages() - 1).used() + Page.sizeOf(fence) > FENCE_FILL * pageSize) {
            leaves.add(new Page(pageSize, 0));
        }
        page(pages() - 1).append(fence);
    }

    boolean hasEntries() {
        return hasEntries;
    }

    /** Adds an entry or a filter, in place of any of its key. Returns whether the tree grew by a page. */
    boolean put(Cell cell) {
        hasEntries = true;
        int ordinal = locate(cell.key(), true);
        Page leaf = page(ordinal);
        if (leaf.put(cell)) {
            return false;
        }
        List<Cell> cells = leaf.cellsWith(cell);
        int cut = Cell.middle(cells);
        leaf.fill(0, cells.subList(0, cut));
        Page right = new Page(pageSize, 0);
        if (!cells.get(cut).tag().isFence()) {
            byte[] key = Cell.separator(cells.get(cut - 1).key(), cells.get(cut).key());
            right.append(Cell.pointer(Cell.Tag.INTERNAL_FENCE, key, Level.pointerBefore(leaf, cut)));
        }
        cells.subList(cut, cells.size()).forEach(right::append);
        leaves.add(ordinal + 1, right);
        return true;
    }

    /** The last page that starts below the key, or at it if that is allowed. Null is above all keys. */
    int locate(byte @Nullable [] key, boolean inclusive) {
        int low = 0;
        int high = pages() - 1;
        while (low < high) {
            int middle = (low + high + 1) >>> 1;
            if (key == null || page(middle).compare(0, key) < (inclusive ? 1 : 0)) {
                low = middle;
            } else {
                high = middle - 1;
            }
        }
        return low;
    }

    @Override
    public int pages() {
        return leaves.size();
    }

    @Override
    public Page page(int ordinal) {
        return leaves.get(ordinal);
    }

    @Override
    public IntFunction<Page> forScan(boolean descending) {
        return this::page;
    }

    /** Lets go of each page, which makes room for the head that the merge is building. */
    @Override
    public IntFunction<Page> forMerge() {
        return ordinal -> leaves.set(ordinal, SPENT);
    }

    @Override
    public void free() {
        leaves.clear();
    }
}
