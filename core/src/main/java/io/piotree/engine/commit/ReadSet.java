package io.piotree.engine.commit;

/**
 * Keys that a transaction has looked at, whether or not they were there.
 *
 * @param mark the point in {@link RecentWrites} at which they were read
 */
public record ReadSet(long mark, KeyRanges keys) {}
