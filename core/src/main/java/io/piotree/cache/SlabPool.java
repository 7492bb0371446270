package io.piotree.cache;

import static java.util.Objects.requireNonNull;

import io.piotree.io.Alignment;
import io.piotree.io.os.Pages;
import io.piotree.io.os.Slab;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * Numbers a cache's slabs, and keeps those that are not in use. Any thread may call {@link #itemAt}; all else is under
 * the cache's lock.
 */
final class SlabPool {
    /** For an item that is too long for the usual slab. */
    private static final int LARGE = Alignment.up(Item.sizeFor(Item.MAX_LENGTH), Pages.SIZE);

    private static final int SLABS_A_MAPPING = 64;
    private static final int MOST_SLABS = 1 << 21;

    private final int usualLength;

    // Both by number, from 1, so that no address is 0.
    private final List<@Nullable CacheSlab> all = new ArrayList<>(Collections.nCopies(1, null));
    private volatile AtomicReferenceArray<@Nullable ByteBuffer> buffers = new AtomicReferenceArray<>(0);

    /** Of the usual length, and still in memory: that is slow to touch again once it has been given back. */
    private final Deque<CacheSlab> warm = new ArrayDeque<>();

    private final Deque<CacheSlab> cold = new ArrayDeque<>();
    private final Deque<CacheSlab> coldAndLarge = new ArrayDeque<>();
    private long warmBytes;

    SlabPool(int usualLength) {
        this.usualLength = usualLength;
    }

    /** Null, or any bytes at all, if the address is stale. */
    @Nullable
    Item itemAt(long address) {
        AtomicReferenceArray<@Nullable ByteBuffer> known = buffers;
        int number = CacheSlab.numberOf(address);
        ByteBuffer bytes = number < known.length() ? known.get(number) : null;
        return bytes == null ? null : new Item(bytes, CacheSlab.offsetOf(address));
    }

    CacheSlab slabAt(long address) {
        return requireNonNull(all.get(CacheSlab.numberOf(address)));
    }

    /**
     * An empty slab with room for an item of this size.
     *
     * @param huge whether to take all of its memory at once, if that makes a huge page
     */
    CacheSlab take(int size, boolean huge) {
        Deque<CacheSlab> from = size > usualLength ? coldAndLarge : warm.isEmpty() ? cold : warm;
        if (from.isEmpty()) {
            map(from, size > usualLength ? LARGE : usualLength);
        }
        CacheSlab slab = from.getLast();
        buffers.set(slab.number, slab.memory.bytes());
        from.removeLast();
        warmBytes -= slab.resident;
        if (huge && usualLength == Slab.HUGE) {
            slab.memory.preferHugePages();
            slab.resident = usualLength;
        }
        return slab;
    }

    /** No reader can find its items any longer. */
    void put(CacheSlab slab) {
        slab.used = 0;
        slab.items = 0;
        slab.live = 0;
        if (slab.memory.length() == usualLength) {
            warm.addLast(slab);
            warmBytes += slab.resident;
        } else {
            coldAndLarge.addLast(cooled(slab));
        }
    }

    long warmBytes() {
        return warmBytes;
    }

    /** Gives back unused slabs until they take no more than this. */
    void trimTo(long bytes) {
        while (warmBytes > bytes) {
            warmBytes -= warm.getFirst().resident;
            cold.addLast(cooled(warm.removeFirst()));
        }
    }

    private CacheSlab cooled(CacheSlab slab) {
        buffers.set(slab.number, null);
        slab.memory.giveBack();
        slab.resident = 0;
        return slab;
    }

    private void map(Deque<CacheSlab> into, int length) {
        int count = Math.min(SLABS_A_MAPPING, Math.max(4, all.size()));
        if (all.size() + count > MOST_SLABS) {
            throw new OutOfMemoryError("a cache has no more numbers for its slabs");
        }
        if (all.size() + count > buffers.length()) {
            AtomicReferenceArray<@Nullable ByteBuffer> longer = new AtomicReferenceArray<>(2 * (all.size() + count));
            for (int number = 0; number < buffers.length(); number++) {
                longer.set(number, buffers.get(number));
            }
            buffers = longer;
        }
        for (Slab memory : Slab.several(count, length)) {
            CacheSlab slab = new CacheSlab(all.size(), memory);
            all.add(slab);
            into.addFirst(slab);
        }
    }
}
