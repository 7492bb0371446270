package io.piotree.kafka;

import org.apache.kafka.streams.state.BuiltInDslStoreSuppliers;
import org.apache.kafka.streams.state.DslKeyValueParams;
import org.apache.kafka.streams.state.DslSessionParams;
import org.apache.kafka.streams.state.DslStoreSuppliers;
import org.apache.kafka.streams.state.DslWindowParams;
import org.apache.kafka.streams.state.KeyValueBytesStoreSupplier;
import org.apache.kafka.streams.state.SessionBytesStoreSupplier;
import org.apache.kafka.streams.state.WindowBytesStoreSupplier;

/**
 * Puts Kafka Streams' key-value stores in piotree. One setting does so for the whole DSL:
 *
 * <pre>{@code
 * config.put(StreamsConfig.DSL_STORE_SUPPLIERS_CLASS_CONFIG, PioStores.class);
 * }</pre>
 *
 * <p>The static methods supply single stores, in place of those of the same names in Kafka's {@code Stores}. Window and
 * session stores stay in Kafka's RocksDB.
 *
 * <p>A serialized key is up to 64 KiB, and a value up to 256 MiB. A store that finds state it cannot read, such as
 * RocksDB's, is rebuilt from its changelog; if it has no changelog it refuses to open. Under exactly-once, the task
 * of a store that cannot open waits until it can, and no state is wiped.
 */
public final class PioStores implements DslStoreSuppliers {
    /**
     * The Streams setting for all the memory that an instance's piotree stores share, off the Java heap. It is at least
     * 1 MiB, and 384 KiB for each open store. With none set they have a quarter of the heap's size, up to 256 MiB, and
     * also cache in the machine's spare memory.
     */
    public static final String MEMORY_BUDGET_CONFIG = "piotree.memory.budget.bytes";

    /** Kafka Streams calls this. */
    public PioStores() {}

    /**
     * A store of bare values, for {@code Stores.keyValueStoreBuilder}.
     *
     * @throws IllegalArgumentException if the name cannot be that of a directory
     */
    public static KeyValueBytesStoreSupplier persistentKeyValueStore(String name) {
        return PioSupplier.of(name, ValueFormat.PLAIN);
    }

    /**
     * A store of values with their timestamps, for {@code Materialized.as} and {@code
     * Stores.timestampedKeyValueStoreBuilder}.
     *
     * @throws IllegalArgumentException if the name cannot be that of a directory
     */
    public static KeyValueBytesStoreSupplier persistentTimestampedKeyValueStore(String name) {
        return PioSupplier.of(name, ValueFormat.TIMESTAMPED);
    }

    /** A piotree store: plain, timestamped or with headers, as the parameters ask. */
    @Override
    public KeyValueBytesStoreSupplier keyValueStore(DslKeyValueParams params) {
        ValueFormat format = switch (params.dslStoreFormat()) {
            case PLAIN -> ValueFormat.PLAIN;
            case TIMESTAMPED -> ValueFormat.TIMESTAMPED;
            case HEADERS -> ValueFormat.WITH_HEADERS;
        };
        return PioSupplier.of(params.name(), format);
    }

    /** Kafka's own RocksDB store. */
    @Override
    public WindowBytesStoreSupplier windowStore(DslWindowParams params) {
        return BuiltInDslStoreSuppliers.ROCKS_DB.windowStore(params);
    }

    /** Kafka's own RocksDB store. */
    @Override
    public SessionBytesStoreSupplier sessionStore(DslSessionParams params) {
        return BuiltInDslStoreSuppliers.ROCKS_DB.sessionStore(params);
    }
}
