package io.piotree.tree.node;

import io.piotree.cache.Credit;
import io.piotree.cache.Item;
import io.piotree.cache.Lane;
import io.piotree.cache.SlabCache;
import io.piotree.entry.Bounds;
import io.piotree.entry.Bytes;
import io.piotree.entry.Entry;
import io.piotree.storage.Extent;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One store's cached segments, by their place, and inflated. A hit must match the parent's checksum, but other bytes
 * can have that too, so a place must be forgotten before it is reused. Safe across threads.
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
    private static final int BYTES_A_MISS = 1024;
    /** About a tenth of a second's work. */
    private static final int MOST_FORGOTTEN_SINGLY = 1 << 15;

    private final SlabCache budgeted;
    private final @Nullable SlabCache spare;
    private final int owner;
    private final Credit credit = new Credit(4);

    private final FilterCache filters;
    /** Not guarded: it only scatters the choice of what is admitted. */
    private int misses;

    /** The owner is the store's number in the caches. {@code dataBytes} gives the size of all that they serve. */
    public NodeCache(SlabCache budgeted, @Nullable SlabCache spare, int owner, LongSupplier dataBytes) {
        this.budgeted = budgeted;
        this.spare = spare;
        this.owner = owner;
        this.filters = new FilterCache(budgeted, owner, dataBytes);
    }

    /** One that keeps nothing. */
    public static NodeCache none() {
        return new NodeCache(SlabCache.within(0, () -> 0), null, 0, () -> 0);
    }

    public FilterCache filters() {
        return filters;
    }

    /** A copy of the segment. */
    public byte @Nullable [] get(SegmentRef ref) {
        byte[] copy = fromBudget(ref);
        return copy != null ? copy : promote(ref, fromSpare(ref));
    }

    /** The same, of one that will not be wanted again. */
    byte @Nullable [] getOnce(SegmentRef ref) {
        byte[] copy = fromBudget(ref);
        return copy != null ? copy : fromSpare(ref);
    }

    private byte @Nullable [] fromBudget(SegmentRef ref) {
        int stamp;
        byte[] copy;
        do {
            stamp = budgeted.stamp();
            Item item = budgeted.find(owner, keyOf(ref), credit);
            int length = lengthOf(item, ref);
            copy = item == null || length == 0 ? null : item.copy(0, length);
        } while (!budgeted.isStill(stamp));
        return copy;
    }

    /** Whether it is likely to be cached. Asking is not a use. */
    public boolean has(SegmentRef ref) {
        return lengthOf(budgeted.peek(owner, keyOf(ref)), ref) > 0
                || (spare != null && lengthOf(spare.peek(owner, keyOf(ref)), ref) > 0);
    }

    /** The child of an internal node in which the key belongs, or null if the node is not cached. */
    public @Nullable NodeRef childFor(SegmentRef node, byte[] key) {
        int stamp;
        int length;
        byte[] entry;
        do {
            stamp = budgeted.stamp();
            Item item = budgeted.find(owner, keyOf(node), credit);
            length = lengthOf(item, node);
            entry = item != null && isNarrow(length) ? CachedRuns.floorValue(item, length, key) : null;
        } while (!budgeted.isStill(stamp));
        if (entry != null) {
            return new NodeRef(entry);
        }
        byte[] copy = copyOf(node, length);
        return copy == null ? null : new InternalNode(new Segment(copy)).childFor(key);
    }

    /** An internal node, or as much of it as a walk needs to start; or null if it is not cached. */
    @Nullable
    InternalNode startOf(SegmentRef node, Bounds walk) {
        int stamp;
        int length;
        Run slice;
        do {
            stamp = budgeted.stamp();
            Item item = budgeted.find(owner, keyOf(node), credit);
            length = lengthOf(item, node);
            slice = item != null && isNarrow(length) ? CachedRuns.startOf(item, length, walk) : null;
        } while (!budgeted.isStill(stamp));
        if (slice != null) {
            return new InternalNode(slice);
        }
        byte[] copy = copyOf(node, length);
        return copy == null ? null : new InternalNode(new Segment(copy));
    }

    /** As {@link Segment#addCursors}, but it returns false if the segment is not cached. */
    boolean addCursors(SegmentRef ref, Bounds bounds, List<Run.Cursor> cursors) {
        int before = cursors.size();
        while (true) {
            int stamp = budgeted.stamp();
            Item item = budgeted.find(owner, keyOf(ref), credit);
            int length = lengthOf(item, ref);
            boolean added = item != null && isNarrow(length) && CachedRuns.addCursors(item, length, bounds, cursors);
            boolean sound = budgeted.isStill(stamp);
            if (added && sound) {
                return true;
            }
            cursors.subList(before, cursors.size()).clear();
            if (sound) {
                byte[] copy = copyOf(ref, length);
                if (copy != null) {
                    new Segment(copy).addCursors(bounds, cursors);
                }
                return copy != null;
            }
        }
    }

    /** As {@link Buffer#runsThatMayHold}, or null if the buffer's list is not cached. */
    public @Nullable List<Leaf> runsThatMayHold(SegmentRef buffer, Sought sought) {
        int stamp;
        int length;
        List<Leaf> runs;
        do {
            stamp = budgeted.stamp();
            Item item = budgeted.find(owner, keyOf(buffer), credit);
            length = lengthOf(item, buffer);
            runs = item != null && isNarrow(length) ? CachedRuns.runsThatMayHold(item, length, sought) : null;
        } while (!budgeted.isStill(stamp));
        byte[] copy = runs == null ? copyOf(buffer, length) : null;
        return copy == null ? runs : new Buffer(new Segment(copy)).runsThatMayHold(sought);
    }

    /**
     * As {@link Segment#find}. Unless the key is found, {@code found} may show anything. A segment that is about to be
     * replaced is not {@code worthPromoting} from spare memory.
     */
    public Answer find(SegmentRef ref, byte[] key, Entry found, boolean worthPromoting) {
        int stamp;
        int length;
        Answer answer;
        do {
            stamp = budgeted.stamp();
            Item item = budgeted.find(owner, keyOf(ref), credit);
            length = lengthOf(item, ref);
            answer = item != null && isNarrow(length) ? CachedRuns.find(item, length, key, found) : Answer.NOT_CACHED;
        } while (!budgeted.isStill(stamp));
        if (answer != Answer.NOT_CACHED) {
            return answer;
        }
        byte[] wide = length > Run.LONGEST_NARROW ? fromBudget(ref) : null;
        if (wide == null) {
            return findInSpare(ref, key, found, worthPromoting);
        }
        return new Segment(wide).find(key, 0, key.length, found) ? Answer.FOUND : Answer.ABSENT;
    }

    private Answer findInSpare(SegmentRef ref, byte[] key, Entry found, boolean worthPromoting) {
        Item item = spare == null ? null : spare.find(owner, keyOf(ref), credit);
        int length = wholeLengthOf(item, ref) - Integer.BYTES;
        if (item == null || length <= 0 || !copyIsSealed(item, ref, found.room(length), length)) {
            return Answer.NOT_CACHED;
        }
        byte[] copy = found.room(length);
        if (worthPromoting && isToBePromoted(ref, length)) {
            putInBudget(ref, Arrays.copyOf(copy, length));
        }
        return Segment.find(copy, length, key, 0, key.length, found) ? Answer.FOUND : Answer.ABSENT;
    }

    public void put(SegmentRef ref, byte[] segment) {
        putInSpare(ref, segment);
        if (spare == null || ref.isInternal()) {
            putInBudget(ref, segment);
        }
    }

    /** Offers a segment that a caller needed. Where spare memory is short, the budget works as if there were none. */
    void admit(SegmentRef ref, byte[] segment) {
        putInSpare(ref, segment);
        if (isWorthItsRoom(ref, segment.length)) {
            putInBudget(ref, segment);
        }
    }

    private boolean isWorthItsRoom(SegmentRef ref, int length) {
        if (budgeted.isFullOfNodes()) {
            // One would only displace another. So a long one waits for more misses, as it must save more to pay.
            return ref.isInternal() && Math.floorMod((++misses * 0x9e3779b9) >>> 8, length) < BYTES_A_MISS;
        }
        return ref.isInternal()
                || ((spare == null || spare.hasLost()) && (budgeted.hasRoomFor(length) || credit.admits()));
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
        extents.forEach(extent -> forgetAt(extent.block()));
    }

    /** The same, for any extent that may start at one of these blocks. */
    public void forget(BitSet starts) {
        if (starts.cardinality() > MOST_FORGOTTEN_SINGLY) {
            forgetEveryPlace();
        } else {
            starts.stream().forEach(this::forgetAt);
        }
    }

    /** It empties spare memory for all its stores, since a walk of that stops at a page that the kernel has taken. */
    public void forgetEveryPlace() {
        budgeted.removeAll(owner);
        if (spare != null) {
            spare.clear();
        }
    }

    /** The same, for all that start in a stretch which was written in vain. */
    public void forgetWithin(Extent stretch) {
        IntStream.range(stretch.block(), stretch.end()).forEach(this::forgetAt);
    }

    private void forgetAt(int block) {
        caches().forEach(cache -> cache.remove(owner, keyOf(block, 0), SegmentRef.INDEXES));
    }

    public void forgetAll() {
        caches().forEach(cache -> cache.removeAll(owner));
    }

    /** For a segment that could not be searched where it lies, and has this length within the budget. */
    private byte @Nullable [] copyOf(SegmentRef ref, int lengthInBudget) {
        return lengthInBudget > Run.LONGEST_NARROW ? get(ref) : promote(ref, fromSpare(ref));
    }

    private byte @Nullable [] fromSpare(SegmentRef ref) {
        Item item = spare == null ? null : spare.find(owner, keyOf(ref), credit);
        int length = wholeLengthOf(item, ref) - Integer.BYTES;
        if (item == null || length <= 0) {
            return null;
        }
        byte[] copy = new byte[length];
        return copyIsSealed(item, ref, copy, length) ? copy : null;
    }

    private static boolean copyIsSealed(Item item, SegmentRef ref, byte[] into, int length) {
        item.bytes().get(item.start(), into, 0, length);
        return item.bytes().getInt(item.start() + length) == sealOf(ref, into, length);
    }

    private byte @Nullable [] promote(SegmentRef ref, byte @Nullable [] copy) {
        if (copy != null && isToBePromoted(ref, copy.length)) {
            putInBudget(ref, copy);
        }
        return copy;
    }

    /** Within the budget it is quicker to search, so some are copied there too: those in demand, soonest. */
    private boolean isToBePromoted(SegmentRef ref, int length) {
        boolean chosen =
                ref.isInternal() ? credit.admits() : ThreadLocalRandom.current().nextInt(HITS_A_PROMOTION) == 0;
        return chosen || budgeted.hasRoomFor(length);
    }

    private void putInSpare(SegmentRef ref, byte[] segment) {
        if (spare != null) {
            byte[] seal = new byte[Integer.BYTES];
            Bytes.putInt(seal, 0, sealOf(ref, segment, segment.length));
            spare.put(laneOf(ref), owner, keyOf(ref), ref.checksum(), segment, seal);
        }
    }

    /** The parent's checksum may be of other bytes. It is mixed in so that no other item can pass for this one. */
    private static int sealOf(SegmentRef ref, byte[] segment, int length) {
        return Bytes.checksum(segment, 0, length) + ref.checksum();
    }

    private void putInBudget(SegmentRef ref, byte[] segment) {
        budgeted.put(laneOf(ref), owner, keyOf(ref), ref.checksum(), segment, Hints.of(ref, segment));
    }

    private List<SlabCache> caches() {
        return spare == null ? List.of(budgeted) : List.of(budgeted, spare);
    }

    /** The length of the segment that an item within the budget holds, or 0 if it is not this segment's. */
    private static int lengthOf(@Nullable Item item, SegmentRef ref) {
        return Hints.lengthWithout(ref, wholeLengthOf(item, ref));
    }

    private static int wholeLengthOf(@Nullable Item item, SegmentRef ref) {
        int length = item == null ? 0 : item.length();
        return item != null && item.check() == ref.checksum() && item.hasLength(length) ? length : 0;
    }

    private static boolean isNarrow(int length) {
        return length > 0 && length <= Run.LONGEST_NARROW;
    }

    private static Lane laneOf(SegmentRef ref) {
        return ref.isInternal() ? Lane.NODES : ref.index() == SegmentRef.APPENDED ? Lane.RUNS : Lane.SEGMENTS;
    }

    private static long keyOf(SegmentRef ref) {
        return keyOf(ref.block(), ref.index());
    }

    static long keyOf(int block, int index) {
        return (long) block * SegmentRef.INDEXES + index;
    }
}
