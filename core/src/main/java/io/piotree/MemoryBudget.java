package io.piotree;

import io.piotree.engine.memory.Budget;

/**
 * Memory that several stores {@linkplain StoreOptions#withMemoryBudget(MemoryBudget) share}. It follows the work: OPQ
 * memory goes to the stores that are being written, and cache memory to those that are being read. They also share one
 * I/O buffer and flush one at a time, so stores on devices of very different speeds are better kept apart.
 *
 * <p>A budget serves one open store for each 384 KiB, and opening one more throws {@link IllegalStateException}. A
 * store gives its memory back when it is closed. The budget itself needs no closing.
 */
public final class MemoryBudget {
    final Budget budget;

    private MemoryBudget(long bytes, boolean spare) {
        budget = new Budget(StoreOptions.checkBudget(bytes), spare);
    }

    /** A budget of at least 1 MiB, which covers what {@link StoreOptions#withMemoryBudget(long)} does. */
    public static MemoryBudget of(long bytes) {
        return new MemoryBudget(bytes, false);
    }

    /**
     * The same, for stores that also cache in the machine's spare memory, as one with no budget does. The kernel takes
     * that back when anything else needs it.
     */
    public static MemoryBudget plusSpareMemory(long bytes) {
        return new MemoryBudget(bytes, true);
    }

    public long bytes() {
        return budget.bytes();
    }

    /** The sum of its open stores' {@link Statistics#memoryBytes}. */
    public long usedBytes() {
        return budget.usedBytes();
    }

    @Override
    public String toString() {
        return "MemoryBudget[" + usedBytes() + " of " + bytes() + " bytes used]";
    }
}
