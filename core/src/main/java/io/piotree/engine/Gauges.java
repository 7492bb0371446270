package io.piotree.engine;

import io.piotree.io.BackendChoice;

/** How a store stands now, as against what it has counted. Sizes are in bytes.
 *
 * @param ownTime -1 if it goes by the system's clock
 */
public record Gauges(
        BackendChoice backend,
        long queueBytes,
        long queueLimit,
        long cacheBytes,
        long spareBytes,
        long reservedBytes,
        long spaceMapBytes,
        long bufferBytes,
        long dataFileBytes,
        long usedDataBytes,
        long logBytes,
        long logBytesWritten,
        long logSyncs,
        long stallNanos,
        int readers,
        long feedBytes,
        long ownTime) {}
