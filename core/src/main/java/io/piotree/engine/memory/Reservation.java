package io.piotree.engine.memory;

import io.piotree.io.Alignment;

/**
 * Memory that is kept for transactions and old readers, and that the caches give up meanwhile. It is counted in steps,
 * so a small transaction touches nothing that is shared. One user at a time.
 */
public final class Reservation implements AutoCloseable {
    private static final int STEP = 4 << 10;

    /** More would gain little, since what is moved to the disk is written at full speed long before that. */
    private static final long LARGEST = 64 << 20;

    private final Budget budget;
    private final Caches caches;
    private long bytes;

    Reservation(Budget budget, Caches caches) {
        this.budget = budget;
        this.caches = caches;
    }

    public void set(long held) {
        long more = Alignment.down(held, STEP) - bytes;
        if (more != 0) {
            bytes += more;
            caches.reserve(more);
        }
    }

    /**
     * Whether its owner should move what it holds to the disk. Together they keep to what the OPQs leave the caches.
     */
    public boolean isTooLarge() {
        long all = budget.bytes();
        return bytes > Math.min(all / 8, LARGEST)
                || (bytes > all / 128 && budget.claims().reservedBytes() > all / 4);
    }

    @Override
    public void close() {
        set(0);
    }
}
