package io.piotree.baselines.fdtree;

import static java.util.Objects.requireNonNull;

import io.piotree.baselines.index.Index;
import io.piotree.baselines.page.Cell;
import io.piotree.baselines.page.Page;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Li, He, Yang, Luo and Yi's FD-tree: a head tree above sorted runs, each up to k times the one before. Fences lead a
 * search to one page of each level, and all writing is by sequential merges.
 *
 * <p>Keys are unique here, so a newer entry hides an older one, as a filter entry does. A filter stays until it reaches
 * the last level, since it cannot know how many versions lie below.
 */
final class FdTree implements Index {
    private final FdForest forest;
    private final RunSpace space;
    // The head tree first. Never empty.
    private List<Level> levels;

    private @Nullable Merge merge;
    /** Takes the writes while a gradual merge reads the head tree. */
    private @Nullable HeadTree incoming;

    FdTree(FdForest forest, RunSpace space) {
        this.forest = forest;
        this.space = space;
        levels = List.of(HeadTree.empty(space.file.pageSize()));
    }

    List<Level> levels() {
        return levels;
    }

    HeadTree head() {
        return (HeadTree) levels.get(0);
    }

    @Override
    public byte @Nullable [] get(byte[] key) {
        Page newest = incoming == null ? null : incoming.page(incoming.locate(key, true));
        int found = newest == null ? -1 : newest.find(key);
        if (newest != null && found >= 0) {
            return valueOf(newest, found);
        }
        int ordinal = head().locate(key, true);
        for (int level = 0; ; level++) {
            Page page = levels.get(level).page(ordinal);
            int slot = page.find(key);
            if (slot >= 0) {
                return valueOf(page, slot);
            }
            if (level == levels.size() - 1) {
                return null;
            }
            ordinal = Level.pointerBefore(page, ~slot);
        }
    }

    @Override
    public void put(byte[] key, byte[] value) {
        write(Cell.entry(key, value));
    }

    @Override
    public void delete(byte[] key) {
        write(Cell.filter(key));
    }

    @Override
    public void scan(byte[] low, byte @Nullable [] high, boolean descending, Visitor visitor) {
        new LevelScan(incoming, head(), levels, low, high, descending).run(visitor);
    }

    @Override
    public Loader loader() {
        return new FdLoader(forest, space, loaded -> {
            forest.finishMerge();
            replace(levels.size(), loaded);
            forest.makeRoom();
        });
    }

    /** Starts to merge the head tree into the first run. If that is {@code gradual}, writes go on meanwhile. */
    void startMerge(boolean gradual) {
        if (gradual) {
            incoming = HeadTree.empty(space.file.pageSize());
            forest.headsGrew(1);
        }
        merge = new Merge(space, levels, 0, gradual);
    }

    /** The merge under way, if there is one. */
    @Nullable
    Merge merge() {
        return merge;
    }

    /** Goes on with the merge. If it ends, and has overfilled its run, that is merged next. */
    void advanceMerge(long cells) {
        Merge running = requireNonNull(merge);
        if (!running.advance(cells)) {
            return;
        }
        int next = running.level + 1;
        replace(Math.min(next + 1, levels.size()), running.finish());
        merge = forest.isOverfull(levels.subList(0, next + 1)) ? new Merge(space, levels, next, false) : null;
        if (merge == null && incoming != null) {
            takeIn(incoming);
            incoming = null;
        }
    }

    private void takeIn(HeadTree written) {
        forest.headsGrew(-written.pages());
        for (LevelCursor cell = LevelCursor.forMerge(written); cell.valid(); cell.advance()) {
            if (!cell.tag().isFence() && head().put(cell.page.cell(cell.slot))) {
                forest.headsGrew(1);
            }
        }
    }

    private void write(Cell cell) {
        forest.afterWrite((incoming == null ? head() : incoming).put(cell));
    }

    private static byte @Nullable [] valueOf(Page page, int slot) {
        return page.tag(slot) == Cell.Tag.FILTER ? null : page.value(slot);
    }

    private void replace(int count, List<Level> upper) {
        forest.headsGrew(upper.get(0).pages() - head().pages());
        levels.subList(0, count).forEach(Level::free);
        levels = Stream.concat(upper.stream(), levels.stream().skip(count)).toList();
    }
}
