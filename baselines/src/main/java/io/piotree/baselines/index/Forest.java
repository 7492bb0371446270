package io.piotree.baselines.index;

/** The trees of one baseline, and the memory that they share. */
public interface Forest {
    /** A new, empty tree. It may assume what {@link CheckedIndex} checks. */
    Index plant();

    /** Writes all that waits in memory. */
    void flush();

    /** What they hold of their budget now. */
    long memoryBytes();
}
