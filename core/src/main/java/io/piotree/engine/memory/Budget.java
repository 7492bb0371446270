package io.piotree.engine.memory;

import io.piotree.storage.BufferPool;
import io.piotree.storage.DataHeader;
import io.piotree.storage.SpaceMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.ToDoubleFunction;

/**
 * The memory of one or more stores. They have one I/O buffer between them, and take turns at one flush's working
 * memory. The rest is divided again after every little traffic: the OPQs' part by who has lately written, and the
 * caches' part by taking a little from all and giving it to whoever has lately missed. Safe across threads.
 */
public final class Budget {
    /** Each store's logs and checkpoints have buffers of their own. */
    static final int JOURNAL_BYTES = 192 << 10;

    /** The part of the caches' memory that is kept free for them to grow into. */
    private static final double HEADROOM = 1.0 / 16;

    /** The part of each pool that is divided evenly, so that a quiet store can wake. */
    private static final double EVEN = 0.25;

    private final long bytes;
    private final Map<Integer, BufferPool> buffers = new ConcurrentHashMap<>();
    private final Lock flushTurn = new ReentrantLock(true);
    private final AtomicLong traffic = new AtomicLong();
    private final AtomicLong reserved = new AtomicLong();
    private final ReentrantLock lock = new ReentrantLock();

    // Written under lock.
    private final List<Share> shares = new CopyOnWriteArrayList<>();

    public Budget(long bytes) {
        this.bytes = bytes;
    }

    /** The aligned buffer for data files; and as much again for a flush. */
    public static int ioBytes(long budget) {
        return (int) Math.max(128 << 10, Math.min(budget / 8, 4 << 20));
    }

    /** What the OPQs, the space maps and the caches of so many stores have. */
    public static long sharedBytes(long budget, int stores) {
        return budget - 2L * ioBytes(budget) - (long) stores * JOURNAL_BYTES;
    }

    /** About what the leaves' filters take of the caches. */
    public static long filterBytes(long budget) {
        return budget / 6;
    }

    /** As much as leaves the caches a quarter of the budget, which the internal nodes can need; and at least half. */
    public static long queueBytes(long budget, int stores) {
        long others = (stores - 1L) * JOURNAL_BYTES;
        return Math.max(budget / 2, sharedBytes(budget, 1) - budget / 4) - others / 2;
    }

    public long bytes() {
        return bytes;
    }

    /** What the open stores hold now, with all the buffers. */
    public long usedBytes() {
        long used = shares.isEmpty() ? 0 : bytes - sharedBytes(bytes, shares.size());
        for (Share share : shares) {
            used += share.caches().fixedBytes() + share.caches().bytes();
        }
        return used;
    }

    public BufferPool buffers(int tearUnit) {
        return buffers.computeIfAbsent(
                DataHeader.blockSizeFor(tearUnit), grain -> new BufferPool(ioBytes(bytes), grain));
    }

    Lock flushTurn() {
        return flushTurn;
    }

    int stores() {
        return shares.size();
    }

    /** The data of all its stores. */
    long heldBytes() {
        return shares.stream().mapToLong(Share::heldBytes).sum();
    }

    public Share join(long largestQueue, boolean shared, SpaceMap space) {
        lock.lock();
        try {
            long most = bytes / 2 / JOURNAL_BYTES;
            if (shares.size() >= most) {
                throw new IllegalStateException("a memory budget of " + bytes + " bytes serves at most " + most
                        + " open stores, one for each " + 2 * JOURNAL_BYTES + " bytes");
            }
            Share share = new Share(this, largestQueue, sharedBytes(bytes, 1) / (shared ? 8 : 2), space);
            shares.add(share);
            divide();
            return share;
        } finally {
            lock.unlock();
        }
    }

    void leave(Share share) {
        lock.lock();
        try {
            if (shares.remove(share)) {
                share.caches().setAllowance(0);
                divide();
            }
        } finally {
            lock.unlock();
        }
    }

    long reservedBytes() {
        return reserved.get();
    }

    /** A {@link Reservation} has changed by this much. */
    void reserve(long more) {
        reserved.addAndGet(more);
        if (more > 0 && stores() > 1) {
            noteTraffic(more);
        }
    }

    /** A store has queued or cached this much more. The caller holds no cache's lock. */
    void noteTraffic(long more) {
        if (traffic.addAndGet(more) >= bytes / 128 && lock.tryLock()) {
            try {
                traffic.set(0);
                divide();
            } finally {
                lock.unlock();
            }
        }
    }

    private void divide() {
        if (shares.size() == 1) {
            shares.get(0).allow(Long.MAX_VALUE, sharedBytes(bytes, 1));
        } else if (shares.size() > 1) {
            divideAmong(shares.stream().map(Share::claim).toList());
        }
    }

    private void divideAmong(List<Share.Claim> claims) {
        double queues = (double) queueBytes(bytes, claims.size());
        double caches = Math.max(0, (double) sharedBytes(bytes, claims.size()) - sum(claims, Share.Claim::fixed));
        double internal = sum(claims, Share.Claim::internal);
        double leaves = sum(claims, Share.Claim::leaves);
        double headroom = Math.max(HEADROOM * caches, caches - internal - leaves);
        double keptInternal = Math.min(internal, caches - headroom);
        double keptLeaves = caches - headroom - keptInternal;
        double written = sum(claims, Share.Claim::written);
        double wanted = sum(claims, Share.Claim::wanted);
        for (Share.Claim claim : claims) {
            double allowance = claim.fixed()
                    + keptInternal * fraction(claim.internal(), internal)
                    + keptLeaves * fraction(claim.leaves(), leaves)
                    + headroom * portion(claim.wanted(), wanted);
            claim.share().allow((long) (queues * portion(claim.written(), written)), (long) allowance);
            // Writes are remembered for about one filling of the OPQs, and misses for one of the headroom.
            claim.share()
                    .forget(
                            Math.min(1, fraction(queues, written)),
                            Math.min(1, fraction(HEADROOM * (double) bytes, wanted)));
        }
    }

    private double portion(double part, double whole) {
        return whole == 0 ? 1.0 / shares.size() : EVEN / shares.size() + (1 - EVEN) * part / whole;
    }

    private static double fraction(double part, double whole) {
        return whole == 0 ? 0 : part / whole;
    }

    private static double sum(List<Share.Claim> claims, ToDoubleFunction<Share.Claim> part) {
        return claims.stream().mapToDouble(part).sum();
    }
}
