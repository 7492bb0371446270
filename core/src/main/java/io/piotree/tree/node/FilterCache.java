package io.piotree.tree.node;

import io.piotree.cache.Credit;
import io.piotree.cache.Item;
import io.piotree.cache.Lane;
import io.piotree.cache.SlabCache;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * One store's cached filters of leaves' bases. A filter counts as used only when it has saved a read, so where all the
 * keys that are looked for are present, filters take no memory. Where they cannot all be cached whole, each is cached
 * with as many slices as fit: the first saves half of the reads, and each further one half as many. Safe across
 * threads.
 */
public final class FilterCache {
    /** What an item takes beside its bytes, in the cache's slab and index. */
    private static final int ITEM_BYTES = 32;
    /** The rest is for the slack of the slabs. */
    private static final double SHARE = 0.9;

    private final SlabCache cache;
    private final int owner;
    private final LongSupplier dataBytes;
    private final Credit credit = new Credit(4);

    /** {@code dataBytes} gives the size of all the leaves that share the cache. */
    FilterCache(SlabCache cache, int owner, LongSupplier dataBytes) {
        this.cache = cache;
        this.owner = owner;
        this.dataBytes = dataBytes;
    }

    /** False only if the leaf's base surely lacks the key. It reads nothing. */
    public boolean baseMayHold(Leaf leaf, long hash) {
        int stamp = cache.stamp();
        Item item = itemOf(leaf);
        int length = item == null ? 0 : item.length();
        if (item == null || !item.hasLength(length)) {
            return leaf.inlineFilterMayHold(hash);
        } else if (Filter.mayHold(item.bytes(), item.start(), length, hash) || !cache.isStill(stamp)) {
            return true;
        }
        cache.find(owner, keyOf(leaf), credit);
        return false;
    }

    /** Whether to read the filter of a leaf whose base has just been searched in vain. */
    public boolean wantsAfterMiss(Leaf leaf) {
        int fitting = slicesThatFit(leaf);
        return leaf.filter() != null
                && (fitting > 0 ? slicesOf(leaf) < fitting : slicesOf(leaf) == 0 && credit.admits());
    }

    /** Whether to read a neighbour's in the same batch, as far as such guesses have paid. */
    public boolean wantsBeside(Leaf leaf) {
        return slicesOf(leaf) < slicesThatFit(leaf) && credit.spend();
    }

    public boolean hasRoomFor(byte[] filter) {
        return cache.hasRoomFor(filter.length);
    }

    /** Takes the filter whole. */
    public void put(Leaf leaf, byte[] filter) {
        int fitting = slicesThatFit(leaf);
        // With none, only the few that are in demand will stay, and those may as well be whole.
        byte[] kept = fitting > 0 && fitting < filter[0] ? Filter.thinned(filter, fitting) : filter;
        cache.put(Lane.FILTERS, owner, keyOf(leaf), leaf.filterChecksum(), kept);
    }

    /** How many slices every leaf could have cached, if all were like this one. */
    private int slicesThatFit(Leaf leaf) {
        SegmentRef filter = leaf.filter();
        if (filter == null) {
            return 0;
        }
        double part = (double) leaf.ref().length() / (double) Math.max(1, dataBytes.getAsLong());
        double room = SHARE * part * (double) cache.roomBesideNodes() - ITEM_BYTES;
        return (int) Math.max(0, Math.min(Filter.WHOLE, room / filter.length() * Filter.WHOLE));
    }

    /** It may be wrong if it races with a change. */
    private int slicesOf(Leaf leaf) {
        Item item = itemOf(leaf);
        return item == null || !item.hasLength(Math.max(1, item.length()))
                ? 0
                : item.bytes().get(item.start());
    }

    private @Nullable Item itemOf(Leaf leaf) {
        Item item = cache.peek(owner, keyOf(leaf));
        return item != null && item.check() == leaf.filterChecksum() ? item : null;
    }

    private static long keyOf(Leaf leaf) {
        return NodeCache.keyOf(leaf.ref().block(), SegmentRef.FILTER);
    }
}
