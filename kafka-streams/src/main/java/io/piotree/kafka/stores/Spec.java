package io.piotree.kafka.stores;

import static java.util.Objects.requireNonNull;

import io.piotree.kafka.state.Layout;
import io.piotree.kafka.state.ValueFormat;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.state.StoreSupplier;

/**
 * What a supplier was asked for.
 *
 * @param retention in milliseconds, as are the next two
 * @param byTime whether it will be asked for the windows that have closed
 * @param rocksDb makes the store of Kafka's own that was asked for in the same way
 */
public record Spec(
        String name,
        Layout.Kind kind,
        ValueFormat format,
        long retention,
        long segmentMillis,
        boolean byTime,
        StoreSupplier<? extends StateStore> rocksDb) {
    public Spec {
        requireNonNull(name, "name");
        if (name.matches("\\.{0,2}") || name.contains("/") || name.contains("\\")) {
            throw new IllegalArgumentException(
                    "a store's name is that of its directory, so it cannot be \"" + name + "\"");
        }
    }
}
