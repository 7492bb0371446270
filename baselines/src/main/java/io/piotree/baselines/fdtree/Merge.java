package io.piotree.baselines.fdtree;

import io.piotree.baselines.page.Cell;
import io.piotree.baselines.page.SequentialWriter;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Merges one level of an FD-tree into the next, a cell at a time. The levels above it hold only fences. */
final class Merge {
    final int level;
    /** Of both inputs. */
    final long pages;

    private final RunSpace space;
    private final boolean intoLast;
    private final FenceLevels fences;
    private final SequentialWriter out;
    private final RunWriter writer;
    private final LevelCursor newer;
    /** Null if the next level is yet to be made. */
    private final @Nullable LevelCursor older;

    /** Unless it is {@code searched} meanwhile, a head tree is used up as the merge goes. */
    Merge(RunSpace space, List<Level> levels, int level, boolean searched) {
        this.space = space;
        this.level = level;
        Level upper = levels.get(level);
        Level lower = level + 1 < levels.size() ? levels.get(level + 1) : null;
        pages = upper.pages() + (lower == null ? 0L : lower.pages());
        intoLast = level + 2 >= levels.size();
        fences = new FenceLevels(space, level + 1);
        out = space.borrowWriter();
        writer = new RunWriter(space, out::write, fences);
        newer = LevelCursor.fromStart(upper, searched && level == 0 ? upper.forScan(false) : upper.forMerge());
        older = lower == null ? null : LevelCursor.forMerge(lower);
    }

    /** Passes so many cells. Returns whether none is left. */
    boolean advance(long cells) {
        for (long left = cells; left > 0; left--) {
            if (older != null && older.valid()) {
                passOne(older);
            } else if (newer.valid()) {
                carryDown();
            } else {
                return true;
            }
        }
        return false;
    }

    /** The pages of the head tree that it is building. */
    int headPages() {
        return fences.headPages();
    }

    /** What replaces the levels down to the lower of its two. */
    List<Level> finish() {
        SortedRun run = writer.finish();
        space.giveBack(out);
        return fences.over(run);
    }

    private void passOne(LevelCursor old) {
        Cell.Tag tag = old.tag();
        if (tag == Cell.Tag.INTERNAL_FENCE) {
            old.advance();
            return;
        }
        int order = newer.valid() ? newer.compare(old) : 1;
        if (order > 0 || (order == 0 && tag.isFence())) {
            writer.add(old.page, old.slot);
            old.advance();
        } else if (order == 0 && !newer.tag().isFence()) {
            old.advance();
        } else {
            carryDown();
        }
    }

    // The upper level's fences point into the run that is being replaced.
    private void carryDown() {
        if (newer.tag() == Cell.Tag.ENTRY || (newer.tag() == Cell.Tag.FILTER && !intoLast)) {
            writer.add(newer.page, newer.slot);
        }
        newer.advance();
    }
}
