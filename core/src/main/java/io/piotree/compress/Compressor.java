package io.piotree.compress;

import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Compresses one thread's segments, as long as that pays. Each failure puts the next try further off, so data that
 * never compresses costs about one try in 64.
 */
public final class Compressor {
    private static final int LONGEST_PAUSE = 64;

    /** Fewer would not repay waking a thread. */
    private static final int FEWEST_TO_SHARE = 6;

    private final Executor helpers;
    private long toSkip;
    private int pause = 1;
    private boolean halved;

    /** The executor may run a task late, or never. */
    public Compressor(boolean on, Executor helpers) {
        this.helpers = helpers;
        this.toSkip = on ? 0 : Long.MAX_VALUE;
    }

    /** Whether the next segment will be passed over. */
    public boolean isPaused() {
        return toSkip > 0;
    }

    /** Whether the last segment that it was given came to half its size or less. */
    public boolean hasHalved() {
        return halved;
    }

    /** The {@linkplain Compression compressed form} of each, or null for one that is to be stored as it is. */
    public byte[] @Nullable [] compress(List<byte[]> segments) {
        byte[] @Nullable [] compressed = new byte[segments.size()][];
        for (int i = 0; i < segments.size(); i++) {
            compressed[i] = compress(segments.get(i));
            if (compressed[i] != null && segments.size() - i > FEWEST_TO_SHARE) {
                share(segments, i + 1, compressed);
                break;
            }
        }
        return compressed;
    }

    public byte @Nullable [] compress(byte[] segment) {
        if (isPaused()) {
            toSkip--;
            return null;
        }
        byte[] compressed = Compression.compress(segment, 0, segment.length);
        pause = compressed == null ? Math.min(4 * pause, LONGEST_PAUSE) : 1;
        toSkip = pause - 1L;
        halved = compressed != null && compressed.length <= segment.length / 2;
        return compressed;
    }

    /** The caller waits only for a segment that the helper has begun. One that the helper fails on stays as it is. */
    private void share(List<byte[]> segments, int from, byte[] @Nullable [] compressed) {
        AtomicInteger next = new AtomicInteger(from);
        Semaphore done = new Semaphore(0);
        Runnable work = () -> {
            for (int i = next.getAndIncrement(); i < segments.size(); i = next.getAndIncrement()) {
                try {
                    compressed[i] = Compression.compress(segments.get(i), 0, segments.get(i).length);
                } finally {
                    done.release();
                }
            }
        };
        helpers.execute(work);
        work.run();
        done.acquireUninterruptibly(segments.size() - from);
    }
}
