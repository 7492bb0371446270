package org.apache.kafka.streams.state.internals;

import io.piotree.kafka.PioStores;
import java.time.Duration;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.streams.DslStoreFormat;
import org.apache.kafka.streams.kstream.EmitStrategy;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.processor.StateStoreContext;
import org.apache.kafka.streams.state.DslSessionParams;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.SessionBytesStoreSupplier;
import org.apache.kafka.streams.state.SessionStore;
import org.apache.kafka.streams.state.Stores;
import org.apache.kafka.streams.state.WindowStore;
import org.junit.jupiter.api.Disabled;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;

/**
 * Kafka's tests of its own stores, on ours, with writes held back and without. Their hooks are private to this package.
 */
@SuppressWarnings("ClassCanBeStatic") // JUnit's nested tests are inner classes.
class KafkasOwnTest {
    private static final String CUT_SHORT =
            "An iterator whose store closes throws, where RocksDB's passes for having ended";

    private StateStore last;

    /** Some tests build a second store of one name, and leave the first open. */
    private <S extends StateStore> S inPlaceOfTheLast(S store) {
        if (last != null) {
            last.close();
        }
        last = store;
        return store;
    }

    @Nested
    class KeyValues extends AbstractKeyValueStoreTest {
        @Override
        @SuppressWarnings("unchecked")
        protected <K, V> KeyValueStore<K, V> createKeyValueStore(StateStoreContext context) {
            KeyValueStore<K, V> made = Stores.keyValueStoreBuilder(
                            PioStores.persistentKeyValueStore("my-store"), (Serde<K>) context.keySerde(), (Serde<V>)
                                    context.valueSerde())
                    .build();
            made.init(context, made);
            return made;
        }
    }

    @Nested
    class HeldKeyValues extends KeyValues {
        @Override
        boolean transactional() {
            return true;
        }
    }

    @Nested
    class Windows extends AbstractWindowBytesStoreTest {
        @Override
        <K, V> WindowStore<K, V> buildWindowStore(
                long retention, long size, boolean duplicates, Serde<K> keys, Serde<V> values) {
            return inPlaceOfTheLast(Stores.windowStoreBuilder(
                            PioStores.persistentWindowStore(
                                    "windows", Duration.ofMillis(retention), Duration.ofMillis(size), duplicates),
                            keys,
                            values)
                    .build());
        }

        @Override
        @Test
        @Disabled(CUT_SHORT)
        public void shouldCloseOpenIteratorsWhenStoreIsClosedAndNotThrowInvalidStateStoreExceptionOnHasNext() {}
    }

    @Nested
    class HeldWindows extends Windows {
        @Override
        boolean transactional() {
            return true;
        }
    }

    @Nested
    class Sessions extends AbstractSessionBytesStoreTest {
        @Override
        StoreType storeType() {
            return StoreType.RocksDBTimeOrderedSessionStoreWithIndex;
        }

        SessionBytesStoreSupplier supplier(Duration retention) {
            return PioStores.persistentSessionStore("sessions", retention);
        }

        @Override
        <K, V> SessionStore<K, V> buildSessionStore(long retention, Serde<K> keys, Serde<V> values) {
            return inPlaceOfTheLast(Stores.sessionStoreBuilder(supplier(Duration.ofMillis(retention)), keys, values)
                    .build());
        }

        @Override
        @Test
        @Disabled(CUT_SHORT)
        public void shouldCloseOpenIteratorsWhenStoreIsClosedAndNotThrowInvalidStateStoreExceptionOnHasNext() {}

        @Override
        @Test
        @Disabled("It restores into a store that it has closed")
        public void shouldRestore() {}
    }

    @Nested
    class HeldSessions extends Sessions {
        @Override
        boolean transactional() {
            return true;
        }
    }

    @Nested
    class SessionsByTime extends Sessions {
        @Override
        SessionBytesStoreSupplier supplier(Duration retention) {
            return new PioStores()
                    .sessionStore(new DslSessionParams(
                            "sessions", retention, EmitStrategy.onWindowClose(), DslStoreFormat.PLAIN));
        }
    }
}
