package io.piotree.baselines;

/** The trees of one baseline, and the memory that they share. */
interface Forest {
    /** A new, empty tree. It may assume what {@link CheckedIndex} checks. */
    Index plant();

    /** Writes all that waits in memory. */
    void flush();
}
