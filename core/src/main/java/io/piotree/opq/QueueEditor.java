package io.piotree.opq;

import io.piotree.entry.Fold;
import io.piotree.slab.Slabs;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What the one thread that changes the queues brings to each change: their memory, and the count of it. A change lasts
 * until its queues are {@linkplain #publish shown to readers}.
 */
public final class QueueEditor {
    /** Fences are on the heap. Longer ones count for so much that they take at most {@link #MOST_FENCE_BYTES} of it. */
    private static final int SHORT_FENCE = 256;

    private static final int MOST_FENCE_BYTES = 8 << 20;

    /** A flush or a read holds all of a key's operands on the heap, so a key that has more than this is flushed. */
    public static final long LONG_CHAIN = Runtime.getRuntime().maxMemory() / 32;

    private final Slabs slabs;
    private final long fenceWeight;
    private final int speriod;
    private final int pageBytes;
    private final List<Page> retired = new ArrayList<>();
    private long change;
    private long lsn = Long.MAX_VALUE;
    private long grownBy;
    private boolean roomy;
    private @Nullable Fold fold;
    private long flushLsn;
    private boolean mirrors;
    private boolean hasSplitFold;
    private volatile boolean hasLongChain;

    /**
     * Sets how pages are kept.
     *
     * @param speriod how many entries a page's append region takes before it is sorted
     * @param pageBytes the size at which a page is compacted or split, at most 8 KiB
     * @param queueBytes the most that the queues may come to
     */
    public QueueEditor(Slabs slabs, int speriod, int pageBytes, long queueBytes) {
        this.fenceWeight = Math.max(1, queueBytes / MOST_FENCE_BYTES);
        this.slabs = slabs;
        this.speriod = speriod;
        this.pageBytes = pageBytes;
    }

    /** Says whether the queues have memory to spare. Then pages that split get their full size at once. */
    public void setRoomy(boolean hasRoom) {
        roomy = hasRoom;
    }

    /** For a follower's queues. A change then goes on through any number of {@link #begin}s. */
    public void mirror() {
        mirrors = true;
    }

    /** Takes the merger of the tree whose queue is changed next. */
    public void foldWith(@Nullable Fold merger) {
        if (fold != merger) {
            fold = merger;
        }
    }

    /** A flush is about to take what was logged before this LSN, which is the latest. */
    public void beginFlush(long before) {
        flushLsn = before;
    }

    /** How many have been published. */
    public long change() {
        return change;
    }

    /**
     * Starts on the latest queues, which readers see at this LSN. If a change has failed, they still have the pages
     * that it let go of, and what it appended must hide nothing.
     */
    public void begin(long latest) {
        lsn = latest;
        grownBy = 0;
        if (!mirrors) {
            retired.clear();
        }
    }

    /** The memory that the queues have gained since {@link #begin}. */
    public long grownBy() {
        return grownBy;
    }

    /** Ends a change, and hands over the pages that only earlier queues have. */
    public void publish(Consumer<Page> whenRetired) {
        change++;
        if (!retired.isEmpty()) {
            retired.forEach(whenRetired);
            retired.clear();
        }
    }

    long lsn() {
        return lsn;
    }

    /** Whether a chain has become long since the last call. Any thread may ask. */
    public boolean takeLongChain() {
        boolean has = hasLongChain;
        if (has) {
            hasLongChain = false;
        }
        return has;
    }

    void noteChain(long bytes) {
        if (bytes > LONG_CHAIN) {
            hasLongChain = true;
        }
    }

    /** Whether, since the last call, a flush has taken only some of the operands in a fold. Only a mirror's can. */
    public boolean takeSplitFold() {
        boolean has = hasSplitFold;
        hasSplitFold = false;
        return has;
    }

    void noteSplitFold() {
        hasSplitFold = true;
    }

    boolean mirrors() {
        return mirrors;
    }

    boolean isFlushing(long logged) {
        return logged < flushLsn;
    }

    @Nullable
    Fold fold() {
        return fold;
    }

    int speriod() {
        return speriod;
    }

    int pageBytes() {
        return pageBytes;
    }

    /** What a page that has been filled, and is likely to be again, should have room for. */
    int roomAfterFilling() {
        return roomy ? pageBytes : 0;
    }

    void allocate(Page page, int length) {
        slabs.allocate(page, length);
        grownBy += costOf(page);
    }

    void grow(Page page, int length, int head, int tail) {
        int before = page.capacity();
        slabs.grow(page, length, head, tail);
        grownBy += page.capacity() - before;
    }

    private long costOf(Page page) {
        return Page.HEAP_BYTES + page.capacity() + fenceWeight * Math.max(0, page.keyLength() - SHORT_FENCE);
    }

    void retire(Page page) {
        grownBy -= costOf(page);
        if (page.born() == change) {
            slabs.free(page);
        } else {
            retired.add(page);
        }
    }
}
