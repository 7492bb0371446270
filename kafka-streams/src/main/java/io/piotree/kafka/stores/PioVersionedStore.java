package io.piotree.kafka.stores;

import io.piotree.kafka.state.LocalState;
import io.piotree.kafka.state.Sink;
import io.piotree.kafka.state.View;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Collection;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.query.MultiVersionedKeyQuery;
import org.apache.kafka.streams.query.Query;
import org.apache.kafka.streams.query.ResultOrder;
import org.apache.kafka.streams.query.VersionedKeyQuery;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.VersionedBytesStore;
import org.apache.kafka.streams.state.VersionedKeyValueStore;
import org.apache.kafka.streams.state.VersionedRecord;
import org.apache.kafka.streams.state.VersionedRecordIterator;
import org.jspecify.annotations.Nullable;

/** Each key has a {@link History}. A read looks in several places, and so holds writers off. */
final class PioVersionedStore extends BaseStore implements VersionedBytesStore {

    private final class Versions implements Handle.Intake {
        @Override
        public void restore(Collection<ConsumerRecord<byte[], byte[]>> records, LocalState state) {
            for (ConsumerRecord<byte[], byte[]> record : records) {
                // Kafka logs the writes that were refused for being late too.
                if (record.timestamp() >= firstKept(state.view(false))) {
                    put(state, state::putCommitted, record.key(), record.timestamp(), record.value());
                }
            }
        }

        @Override
        public void copy(StateStore rocksDb, Path directory, LocalState into) throws IOException {
            RocksDbFiles.readVersions(directory, (key, time, value) -> put(into, into::putCommitted, key, time, value));
        }
    }

    PioVersionedStore(Handle handle, boolean committed) {
        super(handle, committed);
    }

    @Override
    Handle.Intake intake() {
        return new Versions();
    }

    private static long put(LocalState state, Sink sink, byte[] key, long time, byte @Nullable [] value) {
        long end = new History(state.view(false), key).put(sink, time, value);
        state.advance(time);
        return end;
    }

    @Override
    public long put(Bytes key, byte @Nullable [] value, long time) {
        byte[] bytes = bytesOf(key);
        long[] end = {VersionedKeyValueStore.PUT_RETURN_CODE_NOT_PUT};
        handle.write(state -> {
            if (time < firstKept(state.view(false))) {
                handle.drop();
            } else {
                end[0] = put(state, state::put, bytes, time, value);
            }
        });
        return end[0];
    }

    @Override
    public byte @Nullable [] delete(Bytes key, long time) {
        synchronized (handle) {
            byte[] old = get(key, time);
            return put(key, null, time) == VersionedKeyValueStore.PUT_RETURN_CODE_NOT_PUT ? null : old;
        }
    }

    @Override
    public byte @Nullable [] get(Bytes key) {
        return get(key, Long.MAX_VALUE);
    }

    @Override
    public byte @Nullable [] get(Bytes key, long time) {
        VersionedRecord<byte[]> version = at(key, time);
        return version == null ? null : History.withTime(version.timestamp(), version.value());
    }

    @Override
    public VersionedBytesStore readOnly(IsolationLevel level) {
        return isCommitted(level) ? new PioVersionedStore(handle, true) : this;
    }

    @Override
    @Nullable
    Supplier<@Nullable Object> answerTo(Query<?> query, IsolationLevel level) {
        PioVersionedStore store = new PioVersionedStore(handle, isCommitted(level));
        if (query instanceof VersionedKeyQuery<?, ?> one) {
            return () -> store.at((Bytes) one.key(), millis(one.asOfTimestamp(), Long.MAX_VALUE));
        }
        return query instanceof MultiVersionedKeyQuery<?, ?> many ? () -> store.versions(many) : null;
    }

    private @Nullable VersionedRecord<byte[]> at(Bytes key, long time) {
        byte[] bytes = bytesOf(key);
        synchronized (handle) {
            return read(view -> new History(view, bytes).at(time, firstKept(view)));
        }
    }

    private VersionedRecordIterator<byte[]> versions(MultiVersionedKeyQuery<?, ?> query) {
        long from = millis(query.fromTime(), Long.MIN_VALUE);
        long to = millis(query.toTime(), Long.MAX_VALUE);
        List<VersionedRecord<byte[]>> found =
                read(view -> new History(view, bytesOf((Bytes) query.key())).between(from, to, firstKept(view)));
        if (query.resultOrder() != ResultOrder.ASCENDING) {
            Collections.reverse(found);
        }
        Iterator<VersionedRecord<byte[]>> each = found.iterator();
        return new VersionedRecordIterator<>() {
            @Override
            public boolean hasNext() {
                return each.hasNext();
            }

            @Override
            public VersionedRecord<byte[]> next() {
                return each.next();
            }

            @Override
            public void close() {}
        };
    }

    private long firstKept(View view) {
        return view.time() - handle.spec.retention();
    }

    private static long millis(Optional<Instant> time, long otherwise) {
        return time.map(Instant::toEpochMilli).orElse(otherwise);
    }

    // Kafka's interface has the rest, and no versioned store serves them.

    @Override
    public void put(Bytes key, byte[] value) {
        throw unsupported();
    }

    @Override
    public byte[] putIfAbsent(Bytes key, byte[] value) {
        throw unsupported();
    }

    @Override
    public void putAll(List<KeyValue<Bytes, byte[]>> entries) {
        throw unsupported();
    }

    @Override
    public byte[] delete(Bytes key) {
        throw unsupported();
    }

    @Override
    public KeyValueIterator<Bytes, byte[]> range(Bytes from, Bytes to) {
        throw unsupported();
    }

    @Override
    public KeyValueIterator<Bytes, byte[]> all() {
        throw unsupported();
    }

    @Override
    public long approximateNumEntries() {
        throw unsupported();
    }

    private static UnsupportedOperationException unsupported() {
        return new UnsupportedOperationException("a versioned store is read and written by one key and a time");
    }
}
