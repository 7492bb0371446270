package io.piotree.baselines.fdtree;

import io.piotree.baselines.page.Cell;
import io.piotree.baselines.page.Page;
import io.piotree.baselines.page.Position;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** Walks the cells of one level of an FD-tree, fences included. */
final class LevelCursor extends Position {
    private final IntFunction<Page> source;
    private final int pages;
    private final int step;
    private int ordinal;
    private boolean valid = true;

    private LevelCursor(IntFunction<Page> source, int pages, int ordinal, boolean descending) {
        this.source = source;
        this.pages = pages;
        this.ordinal = ordinal;
        step = descending ? -1 : 1;
        page = source.apply(ordinal);
    }

    /** At the first cell. See {@link Level#forMerge}. */
    static LevelCursor forMerge(Level level) {
        return fromStart(level, level.forMerge());
    }

    static LevelCursor fromStart(Level level, IntFunction<Page> pages) {
        LevelCursor cursor = new LevelCursor(pages, level.pages(), 0, false);
        cursor.seek(Cell.EMPTY);
        return cursor;
    }

    /** On a page, but at no cell until it {@linkplain #seek seeks}. */
    static LevelCursor forScan(Level level, int ordinal, boolean descending) {
        return new LevelCursor(level.forScan(descending), level.pages(), ordinal, descending);
    }

    /** Goes to the first cell at or above the key; or, if it descends, to the last one below. */
    void seek(byte @Nullable [] key) {
        slot = page.countBelow(key) - (step > 0 ? 1 : 0);
        advance();
    }

    boolean valid() {
        return valid;
    }

    Cell.Tag tag() {
        return page.tag(slot);
    }

    /** Negative if this one's cell comes first in their direction. */
    int compare(LevelCursor other) {
        return step * page.compare(slot, other.page, other.slot);
    }

    /** Whether it is outside a range that has this far bound. */
    boolean isPast(byte @Nullable [] end) {
        return end != null && (page.compare(slot, end) < 0) != (step > 0);
    }

    void advance() {
        slot += step;
        if (slot < 0 || slot >= page.count()) {
            ordinal += step;
            valid = ordinal >= 0 && ordinal < pages;
            if (valid) {
                page = source.apply(ordinal);
                slot = step > 0 ? 0 : page.count() - 1;
            }
        }
    }
}
