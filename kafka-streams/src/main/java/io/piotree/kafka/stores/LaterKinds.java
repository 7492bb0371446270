package io.piotree.kafka.stores;

import io.piotree.kafka.state.Release;
import io.piotree.kafka.state.ValueFormat;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.state.HeadersBytesStore;
import org.apache.kafka.streams.state.HeadersBytesStoreSupplier;
import org.apache.kafka.streams.state.KeyValueBytesStoreSupplier;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.SessionBytesStoreSupplier;
import org.apache.kafka.streams.state.SessionStore;
import org.apache.kafka.streams.state.TimestampedBytesStore;
import org.apache.kafka.streams.state.WindowBytesStoreSupplier;
import org.apache.kafka.streams.state.WindowStore;
import org.apache.kafka.streams.state.internals.WithRetentionPeriod;

/**
 * The classes whose interfaces only {@linkplain Release later releases} of Kafka have. Each is made in a method of its
 * own that returns an interface, so the JVM loads none until it is asked for.
 */
final class LaterKinds {
    private LaterKinds() {}

    private static class RetainedWindows extends PioWindowStore implements WithRetentionPeriod {
        RetainedWindows(Spec spec, WindowBytesStoreSupplier supplier) {
            super(new Handle(spec), false, supplier.windowSize(), supplier.retainDuplicates());
        }

        @Override
        public long retentionPeriod() {
            return handle.spec.retention();
        }
    }

    private static class TimestampedWindows extends RetainedWindows implements TimestampedBytesStore {
        TimestampedWindows(Spec spec, WindowBytesStoreSupplier supplier) {
            super(spec, supplier);
        }
    }

    private static class RetainedSessions extends PioSessionStore implements WithRetentionPeriod {
        RetainedSessions(Spec spec) {
            super(new Handle(spec), false);
        }

        @Override
        public long retentionPeriod() {
            return handle.spec.retention();
        }
    }

    static WindowStore<Bytes, byte[]> windowStore(Spec spec, WindowBytesStoreSupplier supplier) {
        if (spec.format() == ValueFormat.PLAIN) {
            return new RetainedWindows(spec, supplier);
        }
        return new TimestampedWindows(spec, supplier);
    }

    static SessionStore<Bytes, byte[]> sessionStore(Spec spec) {
        return new RetainedSessions(spec);
    }

    static KeyValueBytesStoreSupplier keyValuesWithHeaders(Spec asked) {
        final class Store extends PioKeyValueStore implements HeadersBytesStore {
            Store() {
                super(new Handle(asked), false);
            }
        }
        final class WithHeaders extends Suppliers.KeyValues implements HeadersBytesStoreSupplier {
            WithHeaders() {
                super(asked);
            }

            @Override
            public KeyValueStore<Bytes, byte[]> get() {
                return new Store();
            }
        }
        return new WithHeaders();
    }

    static WindowBytesStoreSupplier windowsWithHeaders(Spec asked, WindowBytesStoreSupplier rocksDb) {
        final class Store extends TimestampedWindows implements HeadersBytesStore {
            Store() {
                super(asked, rocksDb);
            }
        }
        final class WithHeaders extends Suppliers.Windows implements HeadersBytesStoreSupplier {
            WithHeaders() {
                super(asked, rocksDb);
            }

            @Override
            public WindowStore<Bytes, byte[]> get() {
                return new Store();
            }
        }
        return new WithHeaders();
    }

    static SessionBytesStoreSupplier sessionsWithHeaders(Spec asked) {
        final class Store extends RetainedSessions implements HeadersBytesStore {
            Store() {
                super(asked);
            }
        }
        final class WithHeaders extends Suppliers.Sessions implements HeadersBytesStoreSupplier {
            WithHeaders() {
                super(asked);
            }

            @Override
            public SessionStore<Bytes, byte[]> get() {
                if (asked.format() == ValueFormat.PLAIN) {
                    return super.get();
                }
                return new Store();
            }
        }
        return new WithHeaders();
    }
}
