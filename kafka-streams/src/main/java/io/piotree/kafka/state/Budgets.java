package io.piotree.kafka.state;

import io.piotree.MemoryBudget;
import java.lang.ref.WeakReference;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigException;

/** One memory budget for each instance of Kafka Streams in this JVM. A budget lasts while a store refers to it. */
public final class Budgets {
    public static final String MEMORY_BUDGET_CONFIG = "piotree.memory.budget.bytes";

    private static final long LARGEST_DEFAULT = 256L << 20;

    /** An instance may be closed, and another started in its directory with another size. */
    private record Key(Path instance, long bytes, boolean spare) {}

    // Guarded by the class.
    private static final Map<Key, WeakReference<MemoryBudget>> BUDGETS = new HashMap<>();

    private Budgets() {}

    public static synchronized MemoryBudget of(Path instance, Map<String, Object> config) {
        BUDGETS.values().removeIf(reference -> reference.refersTo(null));
        Key key = new Key(instance, bytes(config), config.get(MEMORY_BUDGET_CONFIG) == null);
        WeakReference<MemoryBudget> known = BUDGETS.get(key);
        MemoryBudget budget = known == null ? null : known.get();
        if (budget == null) {
            try {
                budget = key.spare() ? MemoryBudget.plusSpareMemory(key.bytes()) : MemoryBudget.of(key.bytes());
            } catch (IllegalArgumentException e) {
                throw new ConfigException(MEMORY_BUDGET_CONFIG, key.bytes(), e.getMessage());
            }
            BUDGETS.put(key, new WeakReference<>(budget));
        }
        return budget;
    }

    private static long bytes(Map<String, Object> config) {
        Object set = config.get(MEMORY_BUDGET_CONFIG);
        // The budget is off the heap, but the heap's size says how large the container is.
        return set == null
                ? Math.min(Runtime.getRuntime().maxMemory() / 4, LARGEST_DEFAULT)
                : (Long) ConfigDef.parseType(MEMORY_BUDGET_CONFIG, set, ConfigDef.Type.LONG);
    }
}
