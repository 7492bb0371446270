package io.piotree.kafka.stores;

import static java.util.Objects.requireNonNull;

import io.piotree.kafka.state.LocalState;
import io.piotree.kafka.state.Span;
import io.piotree.kafka.state.View;
import io.piotree.kafka.state.Walk;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.serialization.Serializer;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.query.KeyQuery;
import org.apache.kafka.streams.query.Query;
import org.apache.kafka.streams.query.RangeQuery;
import org.apache.kafka.streams.query.ResultOrder;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.ReadOnlyKeyValueStore;
import org.jspecify.annotations.Nullable;

/** Kafka's keys and values, as they are. */
class PioKeyValueStore extends BaseStore implements KeyValueStore<Bytes, byte[]> {
    private static final class Entries implements Handle.Intake {
        @Override
        public void restore(Collection<ConsumerRecord<byte[], byte[]>> records, LocalState state) {
            if (!records.isEmpty()) {
                state.putAllCommitted(sink -> records.forEach(record -> sink.put(record.key(), record.value())));
            }
        }

        @Override
        @SuppressWarnings("unchecked") // Its supplier is of the same kind.
        public void copy(StateStore rocksDb, Path directory, LocalState into) {
            try (KeyValueIterator<Bytes, byte[]> all = ((KeyValueStore<Bytes, byte[]>) rocksDb).all()) {
                into.putAllCommitted(sink -> all.forEachRemaining(entry -> sink.put(entry.key.get(), entry.value)));
            }
        }
    }

    PioKeyValueStore(Handle handle, boolean committed) {
        super(handle, committed);
    }

    @Override
    Handle.Intake intake() {
        return new Entries();
    }

    @Override
    public byte @Nullable [] get(Bytes key) {
        byte[] bytes = bytesOf(key);
        return read(view -> view.get(bytes));
    }

    @Override
    public void put(Bytes key, byte @Nullable [] value) {
        byte[] bytes = bytesOf(key);
        handle.write(state -> state.put(bytes, value));
    }

    @Override
    public byte @Nullable [] putIfAbsent(Bytes key, byte @Nullable [] value) {
        synchronized (handle) {
            byte[] old = get(key);
            if (old == null && value != null) {
                put(key, value);
            }
            return old;
        }
    }

    @Override
    public void putAll(List<KeyValue<Bytes, byte[]>> entries) {
        handle.write(state -> {
            // Kafka logs none of them if this throws.
            entries.forEach(entry -> LocalState.check(bytesOf(entry.key), entry.value));
            entries.forEach(entry -> state.put(entry.key.get(), entry.value));
        });
    }

    @Override
    public byte @Nullable [] delete(Bytes key) {
        synchronized (handle) {
            byte[] old = get(key);
            put(key, null);
            return old;
        }
    }

    @Override
    public KeyValueIterator<Bytes, byte[]> range(@Nullable Bytes from, @Nullable Bytes to) {
        return range(from, to, false);
    }

    @Override
    public KeyValueIterator<Bytes, byte[]> reverseRange(@Nullable Bytes from, @Nullable Bytes to) {
        return range(from, to, true);
    }

    @Override
    public KeyValueIterator<Bytes, byte[]> all() {
        return scan(Span.ALL, false);
    }

    @Override
    public KeyValueIterator<Bytes, byte[]> reverseAll() {
        return scan(Span.ALL, true);
    }

    @Override
    public <S extends Serializer<P>, P> KeyValueIterator<Bytes, byte[]> prefixScan(P prefix, S serializer) {
        return scan(Span.prefix(serializer.serialize(null, requireNonNull(prefix, "prefix"))), false);
    }

    @Override
    public long approximateNumEntries() {
        return read(View::approximateCount);
    }

    @Override
    public ReadOnlyKeyValueStore<Bytes, byte[]> readOnly(IsolationLevel level) {
        return isCommitted(level) ? new PioKeyValueStore(handle, true) : this;
    }

    /** Kafka's wrappers turn their timestamped kinds into these two, on bytes. */
    @Override
    @Nullable
    Supplier<@Nullable Object> answerTo(Query<?> query, IsolationLevel level) {
        PioKeyValueStore store = new PioKeyValueStore(handle, isCommitted(level));
        if (query instanceof KeyQuery<?, ?> lookup) {
            return () -> store.get((Bytes) lookup.getKey());
        } else if (query instanceof RangeQuery<?, ?> range) {
            return () -> store.range(
                    (Bytes) range.getLowerBound().orElse(null),
                    (Bytes) range.getUpperBound().orElse(null),
                    range.resultOrder() == ResultOrder.DESCENDING);
        }
        return null;
    }

    private KeyValueIterator<Bytes, byte[]> range(@Nullable Bytes from, @Nullable Bytes to, boolean descending) {
        byte[] low = from == null ? new byte[0] : from.get();
        return isReversed(from, to)
                ? iterate(state -> Walk.EMPTY, Bytes::wrap)
                : scan(to == null ? new Span(low, null) : Span.inclusive(low, to.get()), descending);
    }

    private KeyValueIterator<Bytes, byte[]> scan(Span span, boolean descending) {
        return iterate(state -> state.view(committed).scan(span, descending), Bytes::wrap);
    }
}
