package io.piotree.baselines.fdtree;

import io.piotree.baselines.page.Cell;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Rebuilds the levels above a new run, which hold only fences, as that run is written. */
final class FenceLevels implements Consumer<Cell> {
    private final HeadTree head;
    // From the top down.
    private final List<RunWriter> writers = new ArrayList<>();
    private final Consumer<Cell> lowest;

    /** For a run that will be level {@code depth}. */
    FenceLevels(RunSpace space, int depth) {
        head = new HeadTree(space.file.pageSize());
        Consumer<Cell> above = head::addFence;
        for (int level = 1; level < depth; level++) {
            RunWriter writer = new RunWriter(space, space.file::write, above);
            writers.add(writer);
            above = writer::add;
        }
        lowest = above;
    }

    /** Takes the run's next external fence. */
    @Override
    public void accept(Cell fence) {
        lowest.accept(fence);
    }

    int headPages() {
        return head.pages();
    }

    /** The head tree, the levels of fences, and the run. */
    List<Level> over(SortedRun run) {
        List<Level> levels = new ArrayList<>(List.of(head));
        writers.forEach(writer -> levels.add(writer.finish()));
        levels.add(run);
        return levels;
    }
}
