package io.piotree.cache;

import static java.util.Objects.requireNonNull;

import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The slabs of one {@link Lane}, oldest first. Items are appended to the last. Guarded by the cache's lock. */
final class SlabQueue {
    /** How many slabs are compared to find one that is worth cleaning. */
    private static final int SAMPLE = 32;

    private final NavigableMap<Long, CacheSlab> bySerial = new TreeMap<>();
    private long hand;

    /** Null if the last is closed. */
    @Nullable
    CacheSlab open;

    // The sums over its slabs.
    long resident;
    long dead;

    void add(CacheSlab slab) {
        bySerial.put(slab.serial, slab);
        resident += slab.resident;
        open = slab;
    }

    void remove(CacheSlab slab) {
        bySerial.remove(slab.serial);
        resident -= slab.resident;
        dead -= slab.dead();
    }

    /** The serial of its oldest slab, or more than any. */
    long oldest() {
        return bySerial.isEmpty() ? Long.MAX_VALUE : bySerial.firstKey();
    }

    int size() {
        return bySerial.size();
    }

    /** The oldest slab that is younger than the one with this serial, or null. The first serial is 1. */
    @Nullable
    CacheSlab after(long serial) {
        Map.Entry<Long, CacheSlab> next = bySerial.higherEntry(serial);
        return next == null ? null : next.getValue();
    }

    /** The next in an endless round of them. There must be one. */
    CacheSlab nextInRound() {
        CacheSlab next = after(hand);
        next = next != null ? next : requireNonNull(after(0));
        hand = next.serial;
        return next;
    }

    /** Of some of the slabs, the one with most dead bytes. There must be one. */
    CacheSlab dirtiest() {
        // Items mostly die in the order that they came.
        CacheSlab dirtiest = requireNonNull(after(0));
        for (int i = 0; i < Math.min(SAMPLE, size()); i++) {
            CacheSlab next = nextInRound();
            dirtiest = next.dead() > dirtiest.dead() ? next : dirtiest;
        }
        return dirtiest;
    }
}
