package io.piotree.kafka.stores;

import io.piotree.kafka.state.Layout;
import io.piotree.kafka.state.Release;
import io.piotree.kafka.state.ValueFormat;
import java.util.List;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.state.KeyValueBytesStoreSupplier;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.SessionBytesStoreSupplier;
import org.apache.kafka.streams.state.SessionStore;
import org.apache.kafka.streams.state.TimestampedBytesStore;
import org.apache.kafka.streams.state.VersionedBytesStoreSupplier;
import org.apache.kafka.streams.state.WindowBytesStoreSupplier;
import org.apache.kafka.streams.state.WindowStore;

/** Makes a store for each task. Kafka tells the formats apart by marker interfaces, so each needs a class. */
public final class Suppliers {
    private static final long SHORTEST_SEGMENT = 60_000;

    /** A read of an old version looks in up to so many segments, and one more. */
    private static final int VERSION_SEGMENTS = 4;

    private Suppliers() {}

    /** Each takes the supplier of Kafka's own that it stands in for, which has checked the arguments. */
    public static KeyValueBytesStoreSupplier keyValue(KeyValueBytesStoreSupplier rocksDb, ValueFormat format) {
        Spec spec = checked(new Spec(rocksDb.name(), Layout.Kind.KEY_VALUE, format, Long.MAX_VALUE, 0, false, rocksDb));
        return format == ValueFormat.WITH_HEADERS ? LaterKinds.keyValuesWithHeaders(spec) : new KeyValues(spec);
    }

    public static WindowBytesStoreSupplier window(
            WindowBytesStoreSupplier rocksDb, ValueFormat format, boolean byTime) {
        // Under the cache, windows that close together come by segment and then by key. Short ones keep them in order.
        long segment = byTime ? Math.max(rocksDb.windowSize(), SHORTEST_SEGMENT) : rocksDb.segmentIntervalMs();
        Spec spec = checked(new Spec(
                rocksDb.name(), Layout.Kind.WINDOW, format, rocksDb.retentionPeriod(), segment, byTime, rocksDb));
        return format == ValueFormat.WITH_HEADERS
                ? LaterKinds.windowsWithHeaders(spec, rocksDb)
                : new Windows(spec, rocksDb);
    }

    public static SessionBytesStoreSupplier session(
            SessionBytesStoreSupplier rocksDb, ValueFormat format, boolean byTime) {
        // For sessions that are emitted on closing, RocksDB's store drops their headers, and its state could not be
        // taken over otherwise.
        ValueFormat stored = byTime ? ValueFormat.PLAIN : format;
        Spec spec = checked(new Spec(
                rocksDb.name(),
                Layout.Kind.SESSION,
                stored,
                rocksDb.retentionPeriod(),
                rocksDb.segmentIntervalMs(),
                byTime,
                rocksDb));
        return format == ValueFormat.WITH_HEADERS ? LaterKinds.sessionsWithHeaders(spec) : new Sessions(spec);
    }

    public static VersionedBytesStoreSupplier versioned(VersionedBytesStoreSupplier rocksDb) {
        long retention = rocksDb.historyRetentionMs();
        long segment = Math.max(retention / VERSION_SEGMENTS, SHORTEST_SEGMENT);
        return new Versions(checked(new Spec(
                rocksDb.name(), Layout.Kind.VERSIONED, ValueFormat.PLAIN, retention, segment, false, rocksDb)));
    }

    private static Spec checked(Spec spec) {
        Release.check(List.of(
                PioKeyValueStore.class,
                PioWindowStore.class,
                PioSessionStore.class,
                PioVersionedStore.class,
                StoreIterator.OfTimes.class,
                Windows.class,
                Sessions.class,
                Versions.class));
        return spec;
    }

    /** What all suppliers have. */
    abstract static class Named {
        final Spec spec;

        Named(Spec spec) {
            this.spec = spec;
        }

        public String name() {
            return spec.name();
        }

        public String metricsScope() {
            return switch (spec.kind()) {
                case KEY_VALUE, VERSIONED -> "piotree";
                case WINDOW -> "piotree-window";
                case SESSION -> "piotree-session";
            };
        }
    }

    static class KeyValues extends Named implements KeyValueBytesStoreSupplier {
        KeyValues(Spec spec) {
            super(spec);
        }

        @Override
        public KeyValueStore<Bytes, byte[]> get() {
            final class Timestamped extends PioKeyValueStore implements TimestampedBytesStore {
                Timestamped() {
                    super(new Handle(spec), false);
                }
            }
            return spec.format() == ValueFormat.PLAIN
                    ? new PioKeyValueStore(new Handle(spec), false)
                    : new Timestamped();
        }
    }

    static class Windows extends Named implements WindowBytesStoreSupplier {
        private final WindowBytesStoreSupplier rocksDb;

        Windows(Spec spec, WindowBytesStoreSupplier rocksDb) {
            super(spec);
            this.rocksDb = rocksDb;
        }

        @Override
        public WindowStore<Bytes, byte[]> get() {
            final class Timestamped extends PioWindowStore implements TimestampedBytesStore {
                Timestamped() {
                    super(new Handle(spec), false, windowSize(), retainDuplicates());
                }
            }
            if (Release.ASKS_RETENTION) {
                return LaterKinds.windowStore(spec, this);
            }
            return spec.format() == ValueFormat.PLAIN
                    ? new PioWindowStore(new Handle(spec), false, windowSize(), retainDuplicates())
                    : new Timestamped();
        }

        @Override
        public long segmentIntervalMs() {
            return spec.segmentMillis();
        }

        @Override
        public long windowSize() {
            return rocksDb.windowSize();
        }

        @Override
        public boolean retainDuplicates() {
            return rocksDb.retainDuplicates();
        }

        @Override
        public long retentionPeriod() {
            return spec.retention();
        }
    }

    static class Sessions extends Named implements SessionBytesStoreSupplier {
        Sessions(Spec spec) {
            super(spec);
        }

        @Override
        public SessionStore<Bytes, byte[]> get() {
            return Release.ASKS_RETENTION
                    ? LaterKinds.sessionStore(spec)
                    : new PioSessionStore(new Handle(spec), false);
        }

        @Override
        public long segmentIntervalMs() {
            return spec.segmentMillis();
        }

        @Override
        public long retentionPeriod() {
            return spec.retention();
        }
    }

    private static final class Versions extends Named implements VersionedBytesStoreSupplier {
        Versions(Spec spec) {
            super(spec);
        }

        @Override
        public KeyValueStore<Bytes, byte[]> get() {
            return new PioVersionedStore(new Handle(spec), false);
        }

        @Override
        public long historyRetentionMs() {
            return spec.retention();
        }
    }
}
