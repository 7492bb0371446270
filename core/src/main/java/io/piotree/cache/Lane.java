package io.piotree.cache;

/** What an item is. Each kind fills slabs of its own, since the kinds are evicted in turn and die at other rates. */
public enum Lane {
    /** Internal nodes, which go only when nothing else is left. */
    NODES,
    /** The segments of leaves' bases. */
    SEGMENTS,
    /** Leaves' appended runs, which each flush replaces. */
    RUNS,
    /** The filters of leaves' bases. */
    FILTERS,
    RECORDS
}
