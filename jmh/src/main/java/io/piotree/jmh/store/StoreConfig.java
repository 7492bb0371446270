package io.piotree.jmh.store;

/**
 * All that a benchmark may choose about a store.
 *
 * @param budget bytes of memory for caches and write buffers together; 0 leaves each store to its defaults
 * @param sync whether a put must survive power loss, rather than only the death of the process
 */
public record StoreConfig(long budget, boolean sync) {
    public static StoreConfig buffered(int budgetMiB) {
        return new StoreConfig((long) budgetMiB << 20, false);
    }

    public boolean hasBudget() {
        return budget > 0;
    }

    public StoreConfig synced() {
        return new StoreConfig(budget, true);
    }
}
