package io.piotree.engine.version;

import io.piotree.storage.Extent;
import io.piotree.storage.SpaceMap;
import io.piotree.tree.node.NodeCache;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Extents that flushes have freed, each held until no pinned version can reach it. Guarded by the flush lock. */
public final class RetiredSpace {
    /** How many flushes an epoch outlives before its reader counts as long-lived. */
    private static final int LONG_LIVED = 4;

    private final SpaceMap space;
    private final NodeCache cache;
    /** Oldest first. */
    private final List<PastEpoch> epochs = new ArrayList<>();

    public RetiredSpace(SpaceMap space, NodeCache cache) {
        this.space = space;
        this.cache = cache;
    }

    /** Takes the extents freed by the flush that ended this epoch. That flush's end is durable. */
    public void retire(Epoch epoch, List<Extent> freed) {
        epoch.close();
        epochs.add(new PastEpoch(epoch, new ArrayList<>(freed)));
        reclaim();
        BitSet held = null;
        for (PastEpoch past : epochs) {
            if (++past.age == LONG_LIVED) {
                held = held == null ? space.held() : held;
                past.reachable = held;
            }
        }
    }

    /** Releases what only epochs with no readers left were holding. */
    public void reclaim() {
        List<Extent> released = new ArrayList<>();
        for (int i = epochs.size() - 1; i >= 0; i--) {
            if (epochs.get(i).epoch.isOver()) {
                for (Extent extent : epochs.remove(i).waiting) {
                    int older = i - 1;
                    while (older >= 0 && !epochs.get(older).mayReach(extent)) {
                        older--;
                    }
                    (older >= 0 ? epochs.get(older).waiting : released).add(extent);
                }
            }
        }
        cache.forget(released);
        space.release(released);
    }

    public List<Extent> extents() {
        return epochs.stream().flatMap(past -> past.waiting.stream()).toList();
    }

    private static final class PastEpoch {
        final Epoch epoch;
        /** The extents for which this is the latest epoch that may still reach them. */
        final List<Extent> waiting;

        int age;
        /** At least every block that it reaches. Without this a paused reader would hold all later flushes' space. */
        @Nullable
        BitSet reachable;

        PastEpoch(Epoch epoch, List<Extent> waiting) {
            this.epoch = epoch;
            this.waiting = waiting;
        }

        boolean mayReach(Extent extent) {
            return reachable == null
                    || !reachable.get(extent.block(), extent.end()).isEmpty();
        }
    }
}
