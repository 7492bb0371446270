package io.piotree.baselines;

import io.piotree.IoBackend;
import io.piotree.baselines.index.Index;

/**
 * Named indexes of one kind, which share a directory and a memory budget. A store is for one measurement: the baselines
 * have no log, and cannot be opened again.
 */
public interface IndexStore extends AutoCloseable {
    /** The index of this name, which is made on first use. */
    Index index(String name);

    /** Writes and syncs all that waits in memory, so that no deferred work escapes the clock. */
    void flush();

    /** The I/O since it was opened. */
    IoCounts io();

    /** What it holds of its budget now: every page with its bookkeeping, every table, and every buffer for I/O. */
    long memoryBytes();

    /** How it reaches the disk, never {@link IoBackend#AUTO}. */
    IoBackend backend();

    /** Why that backend, in words for an operator. */
    String backendReason();

    @Override
    void close();
}
