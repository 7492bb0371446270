package io.piotree.kafka;

import io.piotree.kafka.state.Budgets;
import io.piotree.kafka.state.Release;
import io.piotree.kafka.state.ValueFormat;
import io.piotree.kafka.stores.Suppliers;
import java.time.Duration;
import org.apache.kafka.streams.kstream.EmitStrategy;
import org.apache.kafka.streams.state.BuiltInDslStoreSuppliers;
import org.apache.kafka.streams.state.DslKeyValueParams;
import org.apache.kafka.streams.state.DslSessionParams;
import org.apache.kafka.streams.state.DslStoreSuppliers;
import org.apache.kafka.streams.state.DslWindowParams;
import org.apache.kafka.streams.state.HeadersBytesStoreSupplier;
import org.apache.kafka.streams.state.KeyValueBytesStoreSupplier;
import org.apache.kafka.streams.state.SessionBytesStoreSupplier;
import org.apache.kafka.streams.state.StoreSupplier;
import org.apache.kafka.streams.state.Stores;
import org.apache.kafka.streams.state.VersionedBytesStoreSupplier;
import org.apache.kafka.streams.state.WindowBytesStoreSupplier;

/**
 * Puts Kafka Streams' stores in piotree. One setting does so for the whole DSL:
 *
 * <pre>{@code
 * config.put(StreamsConfig.DSL_STORE_SUPPLIERS_CLASS_CONFIG, PioStores.class);
 * }</pre>
 *
 * <p>The static methods supply single stores, in place of those of the same names in Kafka's {@link Stores}. They throw
 * {@link IllegalArgumentException} where those do, and for a name that cannot be a directory's. Those with headers need
 * Kafka Streams 4.3.
 *
 * <p>A serialized key is up to 64 KiB, and a value up to 256 MiB. A store takes over what RocksDB has left. One that
 * finds state it cannot read is rebuilt from its changelog, and if it has none refuses to open. That wipes no state,
 * even under exactly-once.
 */
public final class PioStores implements DslStoreSuppliers {
    /**
     * The Streams setting for all the memory that an instance's piotree stores share, off the Java heap. It is at least
     * 1 MiB, and 384 KiB for each open store. With none set they have a quarter of the heap's size, up to 256 MiB, and
     * also cache in the machine's spare memory.
     */
    public static final String MEMORY_BUDGET_CONFIG = Budgets.MEMORY_BUDGET_CONFIG;

    /** Kafka Streams calls this. */
    public PioStores() {}

    /** A store of bare values, for {@code Stores.keyValueStoreBuilder}. */
    public static KeyValueBytesStoreSupplier persistentKeyValueStore(String name) {
        return Suppliers.keyValue(Stores.persistentKeyValueStore(name), ValueFormat.PLAIN);
    }

    /**
     * One of values with their timestamps, for {@code Materialized.as} and {@code
     * Stores.timestampedKeyValueStoreBuilder}.
     */
    public static KeyValueBytesStoreSupplier persistentTimestampedKeyValueStore(String name) {
        return Suppliers.keyValue(Stores.persistentTimestampedKeyValueStore(name), ValueFormat.TIMESTAMPED);
    }

    /** The same, with their headers too. */
    public static KeyValueBytesStoreSupplier persistentTimestampedKeyValueStoreWithHeaders(String name) {
        return Suppliers.keyValue(Stores.persistentTimestampedKeyValueStoreWithHeaders(name), ValueFormat.WITH_HEADERS);
    }

    /** A store of each key's versions, back to so long before the latest timestamp that it has seen. */
    public static VersionedBytesStoreSupplier persistentVersionedKeyValueStore(String name, Duration historyRetention) {
        return Suppliers.versioned(Stores.persistentVersionedKeyValueStore(name, historyRetention));
    }

    /** A store of windows of bare values, as a join of streams needs. */
    public static WindowBytesStoreSupplier persistentWindowStore(
            String name, Duration retentionPeriod, Duration windowSize, boolean retainDuplicates) {
        return Suppliers.window(
                Stores.persistentWindowStore(name, retentionPeriod, windowSize, retainDuplicates),
                ValueFormat.PLAIN,
                false);
    }

    /** One of windows of values with their timestamps, as an aggregation needs. */
    public static WindowBytesStoreSupplier persistentTimestampedWindowStore(
            String name, Duration retentionPeriod, Duration windowSize, boolean retainDuplicates) {
        return Suppliers.window(
                Stores.persistentTimestampedWindowStore(name, retentionPeriod, windowSize, retainDuplicates),
                ValueFormat.TIMESTAMPED,
                false);
    }

    /** The same, with their headers too. */
    public static WindowBytesStoreSupplier persistentTimestampedWindowStoreWithHeaders(
            String name, Duration retentionPeriod, Duration windowSize, boolean retainDuplicates) {
        return Suppliers.window(
                Stores.persistentTimestampedWindowStoreWithHeaders(name, retentionPeriod, windowSize, retainDuplicates),
                ValueFormat.WITH_HEADERS,
                false);
    }

    /** A store of sessions. */
    public static SessionBytesStoreSupplier persistentSessionStore(String name, Duration retentionPeriod) {
        return Suppliers.session(Stores.persistentSessionStore(name, retentionPeriod), ValueFormat.PLAIN, false);
    }

    /** The same, with their headers too. */
    public static SessionBytesStoreSupplier persistentSessionStoreWithHeaders(String name, Duration retentionPeriod) {
        return Suppliers.session(
                Stores.persistentSessionStoreWithHeaders(name, retentionPeriod), ValueFormat.WITH_HEADERS, false);
    }

    @Override
    @SuppressWarnings("deprecation") // Releases up to 4.2 have no other way to ask.
    public KeyValueBytesStoreSupplier keyValueStore(DslKeyValueParams params) {
        KeyValueBytesStoreSupplier rocksDb = BuiltInDslStoreSuppliers.ROCKS_DB.keyValueStore(params);
        return Suppliers.keyValue(rocksDb, formatOf(rocksDb, params.isTimestamped()));
    }

    @Override
    @SuppressWarnings("deprecation") // Likewise.
    public WindowBytesStoreSupplier windowStore(DslWindowParams params) {
        WindowBytesStoreSupplier rocksDb = BuiltInDslStoreSuppliers.ROCKS_DB.windowStore(params);
        boolean byTime = emitsOnClose(params.emitStrategy());
        return Suppliers.window(rocksDb, formatOf(rocksDb, byTime || params.isTimestamped()), byTime);
    }

    @Override
    public SessionBytesStoreSupplier sessionStore(DslSessionParams params) {
        SessionBytesStoreSupplier rocksDb = BuiltInDslStoreSuppliers.ROCKS_DB.sessionStore(params);
        return Suppliers.session(rocksDb, formatOf(rocksDb, false), emitsOnClose(params.emitStrategy()));
    }

    private static ValueFormat formatOf(StoreSupplier<?> rocksDb, boolean timestamped) {
        if (Release.HAS_HEADERS && rocksDb instanceof HeadersBytesStoreSupplier) {
            return ValueFormat.WITH_HEADERS;
        }
        return timestamped ? ValueFormat.TIMESTAMPED : ValueFormat.PLAIN;
    }

    private static boolean emitsOnClose(EmitStrategy strategy) {
        return strategy.type() == EmitStrategy.StrategyType.ON_WINDOW_CLOSE;
    }
}
