package io.piotree.engine.version;

import io.piotree.storage.Extent;
import io.piotree.storage.SpaceMap;
import io.piotree.tree.node.NodeCache;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Extents that flushes have freed, each held until no pinned version can reach it, here or in a follower. Guarded by
 * the flush lock.
 */
public final class RetiredSpace {
    /** How many flushes an epoch outlives before its reader counts as long-lived. */
    private static final int LONG_LIVED = 4;

    private final SpaceMap space;
    private final NodeCache cache;
    private final Followers followers;
    /** Oldest first. */
    private final List<PastEpoch> epochs = new ArrayList<>();

    private final Set<Extent> stretches = new HashSet<>();

    /** The least bookmark that a follower with the latest roots may have. At first, that is any. */
    private long bookmark;

    private volatile boolean awaitsFollowers;

    /** Takes the journal's bookmark, as the store opens. */
    public RetiredSpace(SpaceMap space, NodeCache cache, Followers followers, long opened) {
        this.space = space;
        this.cache = cache;
        this.followers = followers;
        // Nothing says what the roots that an earlier writer showed them reach, so it may be any block.
        if (followers.hold(0, opened)) {
            Epoch earlier = new Epoch();
            earlier.close();
            PastEpoch past = new PastEpoch(earlier, 0, opened, new ArrayList<>(space.holdTheRest()));
            epochs.add(past);
            awaitsFollowers = true;
        }
    }

    /**
     * Takes the extents freed by the flush that ended this epoch. That flush's end is durable, and has left the journal
     * with this bookmark.
     */
    public void retire(Epoch epoch, long next, List<Extent> freed) {
        epoch.close();
        epochs.add(new PastEpoch(epoch, bookmark, next, new ArrayList<>(freed)));
        bookmark = next;
        reclaim();
        BitSet held = null;
        for (PastEpoch past : epochs) {
            if (++past.age == LONG_LIVED) {
                held = held == null ? space.held() : held;
                past.reachable = held;
            }
        }
    }

    /**
     * The same after a recovery, which knows only the stretches that are no longer needed, and not the nodes in them.
     */
    public void retireStretches(Epoch epoch, long next, List<Extent> freed) {
        stretches.addAll(freed);
        retire(epoch, next, freed);
    }

    /** Releases what only epochs with no readers left were holding. */
    public void reclaim() {
        reclaim(space.isShort());
    }

    /** The same, as if no follower had any. A writer's room comes before their snapshots. */
    public void dismissFollowers() {
        reclaim(true);
    }

    /** Whether it holds some for followers alone, who tell nobody when they let go. Any thread may ask. */
    public boolean awaitsFollowers() {
        return awaitsFollowers;
    }

    private void reclaim(boolean dismissing) {
        List<Extent> released = new ArrayList<>();
        boolean awaits = false;
        for (int i = epochs.size() - 1; i >= 0; i--) {
            PastEpoch past = epochs.get(i);
            if (!past.epoch.isOver()) {
                continue;
            }
            boolean isFollowed = followers.hold(past.from, past.to);
            if (isFollowed && dismissing) {
                followers.dismissBelow(bookmark);
            }
            if (isFollowed && !dismissing) {
                awaits = true;
            } else {
                for (Extent extent : epochs.remove(i).waiting) {
                    int older = i - 1;
                    while (older >= 0 && !epochs.get(older).mayReach(extent)) {
                        older--;
                    }
                    (older >= 0 ? epochs.get(older).waiting : released).add(extent);
                }
            }
        }
        awaitsFollowers = awaits;
        cache.forget(released);
        if (!stretches.isEmpty()) {
            released.stream().filter(stretches::remove).forEach(cache::forgetWithin);
        }
        space.release(released);
    }

    public Followers followers() {
        return followers;
    }

    public List<Extent> extents() {
        return epochs.stream().flatMap(past -> past.waiting.stream()).toList();
    }

    private static final class PastEpoch {
        final Epoch epoch;
        // The bookmarks of its followers.
        final long from;
        final long to;
        /** The extents for which this is the latest epoch that may still reach them. */
        final List<Extent> waiting;

        int age;
        /** At least every block that it reaches. Without this a paused reader would hold all later flushes' space. */
        @Nullable
        BitSet reachable;

        PastEpoch(Epoch epoch, long from, long to, List<Extent> waiting) {
            this.from = from;
            this.to = to;
            this.epoch = epoch;
            this.waiting = waiting;
        }

        boolean mayReach(Extent extent) {
            return reachable == null
                    || !reachable.get(extent.block(), extent.end()).isEmpty();
        }
    }
}
