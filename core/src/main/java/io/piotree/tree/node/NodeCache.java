package io.piotree.tree.node;

import io.piotree.cache.Credit;
import io.piotree.cache.Item;
import io.piotree.cache.Lane;
import io.piotree.cache.SlabCache;
import io.piotree.entry.Entry;
import io.piotree.storage.Extent;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * One store's cached segments, by their place. A hit must match the parent's length and checksum, so an item that has
 * gone stale is merely useless. Safe across threads.
 *
 * <p>Those within the budget are searched where they lie. Spare memory, if there is any, gets every segment, and is
 * trusted no more than the disk: a segment is copied out of it and checked.
 */
public final class NodeCache {
    /** What a search of a cached segment came to. */
    public enum Answer {
        FOUND,
        ABSENT,
        NOT_CACHED
    }

    private static final int HITS_A_PROMOTION = 64;

    private final SlabCache budgeted;
    private final @Nullable SlabCache spare;
    private final int owner;
    private final Credit credit = new Credit(4);

    /** The owner is the store's number in the caches. */
    public NodeCache(SlabCache budgeted, @Nullable SlabCache spare, int owner) {
        this.budgeted = budgeted;
        this.spare = spare;
        this.owner = owner;
    }

    /** One that keeps nothing. */
    public static NodeCache none() {
        return new NodeCache(SlabCache.within(0, () -> 0), null, 0);
    }

    /** A copy of the segment. */
    public byte @Nullable [] get(SegmentRef ref) {
        int stamp;
        byte[] copy;
        do {
            stamp = budgeted.stamp();
            Item item = inBudget(ref);
            copy = item == null ? null : item.copy(0, ref.length());
        } while (!budgeted.isStill(stamp));
        return copy != null ? copy : fromSpare(ref);
    }

    /** Whether it is likely to be cached. Asking is not a use. */
    public boolean has(SegmentRef ref) {
        return matching(budgeted.peek(owner, keyOf(ref)), ref, Hints.bytesFor(ref)) != null
                || (spare != null && matching(spare.peek(owner, keyOf(ref)), ref, 0) != null);
    }

    /** The child of an internal node in which the key belongs, or null if the node is not cached. */
    public @Nullable NodeRef childFor(SegmentRef node, byte[] key) {
        int stamp;
        byte[] entry;
        do {
            stamp = budgeted.stamp();
            Item item = inBudget(node);
            entry = item == null ? null : CachedRuns.floorValue(item, node, key);
        } while (!budgeted.isStill(stamp));
        if (entry != null) {
            return new NodeRef(entry);
        }
        byte[] copy = fromSpare(node);
        return copy == null ? null : new InternalNode(new Segment(copy)).childFor(key);
    }

    /** As {@link Segment#find}. Unless the key is found, {@code found} may show anything. */
    public Answer find(SegmentRef ref, byte[] key, Entry found) {
        int stamp;
        Answer answer;
        do {
            stamp = budgeted.stamp();
            Item item = inBudget(ref);
            answer = item == null ? Answer.NOT_CACHED : CachedRuns.find(item, ref, key, found);
        } while (!budgeted.isStill(stamp));
        byte[] copy = answer == Answer.NOT_CACHED ? fromSpare(ref) : null;
        if (copy == null) {
            return answer;
        }
        return new Segment(copy).find(key, 0, key.length, found) ? Answer.FOUND : Answer.ABSENT;
    }

    public void put(SegmentRef ref, byte[] segment) {
        if (spare != null) {
            spare.put(laneOf(ref), owner, keyOf(ref), ref.checksum(), segment);
        }
        if (spare == null || ref.index() == SegmentRef.INTERNAL) {
            putInBudget(ref, segment);
        }
    }

    /** Offers a segment that a caller needed. Where spare memory is short, the budget works as if there were none. */
    void admit(SegmentRef ref, byte[] segment) {
        if (spare != null) {
            spare.put(laneOf(ref), owner, keyOf(ref), ref.checksum(), segment);
        }
        if (ref.index() == SegmentRef.INTERNAL
                || ((spare == null || spare.hasLost()) && (budgeted.hasRoomFor(segment.length) || credit.admits()))) {
            putInBudget(ref, segment);
        }
    }

    /** Notes that the segment has had to be read. */
    public void missed(SegmentRef ref) {
        budgeted.missed(owner, keyOf(ref));
    }

    /** Its part of the memory that the budget's cache takes. */
    public long bytes() {
        return budgeted.bytesOf(owner);
    }

    public long spareBytes() {
        return spare == null ? 0 : spare.bytesOf(owner);
    }

    /** Whether a segment of this length would displace nothing. */
    public boolean hasRoomFor(int length) {
        return spare != null || budgeted.hasRoomFor(length);
    }

    /** Drops the segments of extents that are about to be reused. */
    public void forget(List<Extent> extents) {
        for (Extent extent : extents) {
            caches().forEach(cache -> cache.remove(owner, keyOf(extent.block(), 0), SegmentRef.INDEXES));
        }
    }

    /** Drops those that lie anywhere in extents which have been given up. They would be kept before any leaf. */
    public void forgetInternalNodes(List<Extent> extents) {
        if (extents.isEmpty()) {
            return;
        }
        NavigableMap<Integer, Extent> byStart = new TreeMap<>();
        extents.forEach(extent -> byStart.put(extent.block(), extent));
        budgeted.removeIf(Lane.NODES, owner, item -> {
            int block = (int) (item.key() / SegmentRef.INDEXES);
            Map.Entry<Integer, Extent> before = byStart.floorEntry(block);
            return before != null && block < before.getValue().end();
        });
    }

    public void forgetAll() {
        caches().forEach(cache -> cache.removeAll(owner));
    }

    /** Within the budget it is quicker to search, so some are copied there too: those in demand, soonest. */
    private byte @Nullable [] fromSpare(SegmentRef ref) {
        Item item = spare == null ? null : matching(spare.find(owner, keyOf(ref), credit), ref, 0);
        byte[] copy = item == null ? null : item.copy(0, ref.length());
        if (copy == null || !Segment.isIntact(copy, ref.checksum())) {
            return null;
        }
        boolean chosen = ref.index() == SegmentRef.INTERNAL
                ? credit.admits()
                : ThreadLocalRandom.current().nextInt(HITS_A_PROMOTION) == 0;
        if (chosen || budgeted.hasRoomFor(copy.length)) {
            putInBudget(ref, copy);
        }
        return copy;
    }

    private void putInBudget(SegmentRef ref, byte[] segment) {
        budgeted.put(laneOf(ref), owner, keyOf(ref), ref.checksum(), segment, Hints.of(ref, segment));
    }

    private @Nullable Item inBudget(SegmentRef ref) {
        return matching(budgeted.find(owner, keyOf(ref), credit), ref, Hints.bytesFor(ref));
    }

    private List<SlabCache> caches() {
        return spare == null ? List.of(budgeted) : List.of(budgeted, spare);
    }

    private static @Nullable Item matching(@Nullable Item item, SegmentRef ref, int hintBytes) {
        return item != null && item.check() == ref.checksum() && item.hasLength(ref.length() + hintBytes) ? item : null;
    }

    private static Lane laneOf(SegmentRef ref) {
        return switch (ref.index()) {
            case SegmentRef.INTERNAL -> Lane.NODES;
            case SegmentRef.APPENDED -> Lane.RUNS;
            default -> Lane.SEGMENTS;
        };
    }

    private static long keyOf(SegmentRef ref) {
        return keyOf(ref.block(), ref.index());
    }

    private static long keyOf(int block, int index) {
        return (long) block * SegmentRef.INDEXES + index;
    }
}
