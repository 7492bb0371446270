package io.piotree.storage;

import org.jspecify.annotations.Nullable;

/**
 * The flexible I/O unit: neighbouring requests of a batch become one, and leaves that are written together lie
 * together.
 *
 * @param bytes the most that joining makes of a request, and that a group of leaves takes
 * @param gap the most unwanted bytes that are read in order to join two requests
 */
public record IoUnit(int bytes, int gap) {
    /** Longer requests gain little, and a batch needs several to keep the device busy. */
    public static final int USUAL_BYTES = 128 << 10;

    public static final int MAX_BYTES = 256 << 10;

    /**
     * For a device that has not been measured. A request costs any SSD, or its driver, more than one more block does.
     */
    public static final int USUAL_GAP = 4096;

    /** Both reads as one, or null if that does not pay. */
    @Nullable
    Span join(Span a, Span b) {
        long start = Math.min(a.position(), b.position());
        long length = Math.max(a.end(), b.end()) - start;
        boolean pays =
                length <= Math.max(bytes, Math.max(a.length(), b.length())) && length - a.length() - b.length() <= gap;
        return pays ? new Span(start, (int) length) : null;
    }
}
