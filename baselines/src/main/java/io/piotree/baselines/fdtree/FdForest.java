package io.piotree.baselines.fdtree;

import io.piotree.baselines.index.Forest;
import io.piotree.baselines.page.PageFile;
import io.piotree.baselines.pool.BufferPool;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * FD-trees in one budget, which sets the size of their levels. The head trees may take three quarters of it: a page of
 * the head is as good to a search as one in the pool, and spares merges too. When they are full the largest is merged.
 *
 * <p>A <i>deamortized</i> merge is spread over the writes that follow, which go to a second head tree meanwhile.
 */
public final class FdForest implements Forest {
    private static final int MIN_HEAD_PAGES = 2;

    /** With each write a merge passes so many times its share of cells, and so ends before the second head is full. */
    private static final int HASTE = 4;

    private final RunSpace space;
    private final int k;
    private final boolean deamortized;
    private final long headLimit;
    private final List<FdTree> trees = new ArrayList<>();
    private long headPages;
    private @Nullable FdTree merging;

    public FdForest(PageFile file, long memory, int k) {
        this(file, memory, k, Integer.MAX_VALUE, false);
    }

    /** The head trees have at most {@code mostHeadPages} between them. */
    public FdForest(PageFile file, long memory, int k, int mostHeadPages, boolean deamortized) {
        this.k = k;
        this.deamortized = deamortized;
        headLimit = Math.min(mostHeadPages, headPagesIn(memory, file.pageSize(), deamortized));
        space = new RunSpace(file, memory, this::headBytes);
    }

    /** The most that the head trees can have in a budget. */
    public static long headPagesIn(long memory, int pageSize, boolean deamortized) {
        long pages = memory * 3 / 4 / (pageSize + BufferPool.FRAME_OVERHEAD);
        // The full heads, as much again of writes, and the new fences are then all in memory at once.
        return deamortized ? pages * 2 / 5 : pages;
    }

    @Override
    public FdTree plant() {
        if (headLimit / MIN_HEAD_PAGES <= trees.size()) {
            throw new IllegalStateException("the memory budget has room for the heads of only " + trees.size()
                    + " FD-trees: raise it, or lower the node size");
        }
        FdTree tree = new FdTree(this, space);
        trees.add(tree);
        headsGrew(1);
        makeRoom();
        return tree;
    }

    @Override
    public void flush() {
        finishMerge();
        for (FdTree tree : trees) {
            if (tree.head().hasEntries()) {
                startMerge(tree, false);
            }
        }
    }

    @Override
    public long memoryBytes() {
        return headBytes() + space.memoryBytes();
    }

    void afterWrite(boolean headGrew) {
        Merge merge = merge();
        if (merge != null) {
            // Each further merge of a cascade has half as long.
            advanceMerge((1 + HASTE * merge.pages / headLimit) << merge.level);
        }
        if (headGrew) {
            headPages++;
        }
        if (headGrew || merge != null) {
            makeRoom();
        }
    }

    void finishMerge() {
        while (merging != null) {
            advanceMerge(Long.MAX_VALUE);
        }
    }

    void headsGrew(int pages) {
        headPages += pages;
    }

    // The largest head is above its share, and a merge leaves it at half of that, so this ends.
    void makeRoom() {
        if (headPages > 2 * headLimit) {
            finishMerge();
        }
        while (headPages > headLimit && merging == null) {
            startMerge(
                    Collections.max(
                            trees, Comparator.comparingInt(tree -> tree.head().pages())),
                    deamortized);
        }
        space.pool.trim();
    }

    private void startMerge(FdTree tree, boolean gradual) {
        tree.startMerge(gradual);
        merging = tree;
        if (!gradual) {
            finishMerge();
        }
    }

    private void advanceMerge(long cells) {
        if (merging != null) {
            merging.advanceMerge(cells);
            merging = merging.merge() == null ? null : merging;
        }
    }

    private @Nullable Merge merge() {
        return merging == null ? null : merging.merge();
    }

    private long headBytes() {
        Merge merge = merge();
        return (headPages + (merge == null ? 0 : merge.headPages()))
                * (space.file.pageSize() + BufferPool.FRAME_OVERHEAD);
    }

    /** The pages that a level may have. */
    double capacity(int level) {
        return (double) headLimit / trees.size() * Math.pow(k, level);
    }

    /** Whether the last of these levels is over its capacity, or its fences take over half of one above. */
    boolean isOverfull(List<Level> levels) {
        int last = levels.size() - 1;
        return IntStream.rangeClosed(0, last).anyMatch(i -> levels.get(i).pages() > capacity(i) / (i < last ? 2 : 1));
    }
}
