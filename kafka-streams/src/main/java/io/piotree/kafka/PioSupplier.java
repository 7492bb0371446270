package io.piotree.kafka;

import static java.util.Objects.requireNonNull;

import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.state.HeadersBytesStore;
import org.apache.kafka.streams.state.HeadersBytesStoreSupplier;
import org.apache.kafka.streams.state.KeyValueBytesStoreSupplier;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.TimestampedBytesStore;

/** Makes a store for each task. Kafka tells the formats apart by marker interfaces, so each needs a class. */
sealed class PioSupplier implements KeyValueBytesStoreSupplier {
    private final String name;
    private final ValueFormat format;

    private PioSupplier(String name, ValueFormat format) {
        this.name = name;
        this.format = format;
    }

    static PioSupplier of(String name, ValueFormat format) {
        requireNonNull(name, "name");
        if (name.matches("\\.{0,2}") || name.contains("/") || name.contains("\\")) {
            throw new IllegalArgumentException(
                    "a store's name is that of its directory, so it cannot be \"" + name + "\"");
        }
        return format == ValueFormat.WITH_HEADERS ? new HeadersSupplier(name) : new PioSupplier(name, format);
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public KeyValueStore<Bytes, byte[]> get() {
        return switch (format) {
            case PLAIN -> new PioKeyValueStore(name, format);
            case TIMESTAMPED -> new TimestampedStore(name);
            case WITH_HEADERS -> new HeadersStore(name);
        };
    }

    @Override
    public String metricsScope() {
        return "piotree";
    }

    private static final class HeadersSupplier extends PioSupplier implements HeadersBytesStoreSupplier {
        HeadersSupplier(String name) {
            super(name, ValueFormat.WITH_HEADERS);
        }
    }

    private static final class TimestampedStore extends PioKeyValueStore implements TimestampedBytesStore {
        TimestampedStore(String name) {
            super(name, ValueFormat.TIMESTAMPED);
        }
    }

    private static final class HeadersStore extends PioKeyValueStore implements HeadersBytesStore {
        HeadersStore(String name) {
            super(name, ValueFormat.WITH_HEADERS);
        }
    }
}
