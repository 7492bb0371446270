package io.piotree.baselines;

/**
 * Requests made to the disk, and the bytes that they moved.
 *
 * @param reads those that operations waited for
 * @param flushReads those made in the background, which only the PIO B-tree has
 * @param logBytes written to a log, which only the PIO B-tree has; not part of {@code bytesWritten}
 */
public record IoCounts(long reads, long flushReads, long writes, long bytesRead, long bytesWritten, long logBytes) {
    public IoCounts since(IoCounts earlier) {
        return new IoCounts(
                reads - earlier.reads,
                flushReads - earlier.flushReads,
                writes - earlier.writes,
                bytesRead - earlier.bytesRead,
                bytesWritten - earlier.bytesWritten,
                logBytes - earlier.logBytes);
    }
}
