package io.piotree.cache;

/**
 * The keys of about the last thousand items that were evicted. How often they are wanted again is what a little more
 * memory would have saved. Guarded by the cache's lock.
 */
final class Ghosts {
    private static final int SLOTS = 1024;

    private final long[] hashes = new long[SLOTS];
    private final int[] sizes = new int[SLOTS];
    private long bytes;
    private double savedPerByte;

    void evicted(long hash, int size) {
        int slot = slotOf(hash);
        bytes += size - sizes[slot];
        hashes[slot] = hash;
        sizes[slot] = size;
    }

    /** Any thread may ask, for an answer that may be out of date. */
    boolean has(long hash) {
        return hashes[slotOf(hash)] == hash;
    }

    /** An item has had to be read. */
    void missed(long hash) {
        int slot = slotOf(hash);
        if (has(hash) && bytes > 0) {
            savedPerByte += 1.0 / (double) bytes;
            bytes -= sizes[slot];
            hashes[slot] = 0;
            sizes[slot] = 0;
        }
    }

    /** The reads that one more byte would have saved, since the cache was made. */
    double savedPerByte() {
        return savedPerByte;
    }

    private static int slotOf(long hash) {
        return (int) (hash >>> 20) & (SLOTS - 1);
    }
}
