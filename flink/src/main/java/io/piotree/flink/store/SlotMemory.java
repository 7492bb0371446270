package io.piotree.flink.store;

import io.piotree.MemoryBudget;
import org.apache.flink.configuration.IllegalConfigurationException;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.runtime.memory.MemoryManager;
import org.apache.flink.runtime.memory.OpaqueMemoryResource;

/** The budget that all the stores of a slot share, which is its managed memory. It lasts while any has a lease. */
public record SlotMemory(MemoryBudget budget) implements AutoCloseable {
    public static OpaqueMemoryResource<SlotMemory> lease(MemoryManager manager, double fraction, boolean spare)
            throws Exception {
        return manager.getSharedMemoryResourceForManagedMemory(
                "state-piotree-managed-memory", bytes -> of(bytes, spare), fraction);
    }

    private static SlotMemory of(long bytes, boolean spare) {
        try {
            return new SlotMemory(spare ? MemoryBudget.plusSpareMemory(bytes) : MemoryBudget.of(bytes));
        } catch (IllegalArgumentException e) {
            throw new IllegalConfigurationException(
                    "A slot has too little managed memory for piotree: " + e.getMessage() + ". Raise "
                            + TaskManagerOptions.MANAGED_MEMORY_SIZE.key() + ".",
                    e);
        }
    }

    /** Each store has given its memory back as it closed. */
    @Override
    public void close() {}
}
