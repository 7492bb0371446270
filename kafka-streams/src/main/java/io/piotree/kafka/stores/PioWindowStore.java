package io.piotree.kafka.stores;

import io.piotree.kafka.state.Sink;
import io.piotree.kafka.state.ValueFormat;
import io.piotree.kafka.state.View;
import io.piotree.kafka.state.Walk;
import java.io.IOException;
import java.nio.file.Path;
import java.util.function.Supplier;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.kstream.Windowed;
import org.apache.kafka.streams.kstream.internals.TimeWindow;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.query.Query;
import org.apache.kafka.streams.query.WindowKeyQuery;
import org.apache.kafka.streams.query.WindowRangeQuery;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.ReadOnlyWindowStore;
import org.apache.kafka.streams.state.WindowStore;
import org.apache.kafka.streams.state.WindowStoreIterator;
import org.jspecify.annotations.Nullable;

/** A window's record key ends with its start and a u32, which tells duplicates apart. */
class PioWindowStore extends BaseStore implements WindowStore<Bytes, byte[]> {
    private static final Timeline WINDOWS = new Timeline(Long.BYTES + Integer.BYTES);

    /** For duplicates whose numbers RocksDB does not tell. New ones seldom reach it. */
    private static final int FIRST_IMPORTED = 1 << 30;

    private final long windowSize;
    private final boolean retainsDuplicates;

    /** It counts as Kafka's wrapper for the changelog does, so that a record which is restored replaces its own. */
    private volatile int sequence;

    private final class Windows extends TimelineIntake {
        Windows() {
            super(WINDOWS);
        }

        @Override
        @SuppressWarnings("unchecked") // Its supplier is of the same kind.
        void read(StateStore rocksDb, Path directory, boolean isLogged, Sink records) throws IOException {
            if (handle.spec.format() == ValueFormat.PLAIN) {
                RocksDbFiles.readSegments(directory, records);
                return;
            } else if (retainsDuplicates && isLogged) {
                // The changelog's tail would then add some a second time.
                throw new IOException("it does not tell the numbers of its duplicates");
            }
            try (KeyValueIterator<Windowed<Bytes>, byte[]> all = ((WindowStore<Bytes, byte[]>) rocksDb).all()) {
                for (int count = 0; all.hasNext(); count++) {
                    KeyValue<Windowed<Bytes>, byte[]> entry = all.next();
                    int number = retainsDuplicates ? FIRST_IMPORTED + count % FIRST_IMPORTED : 0;
                    records.put(recordKey(entry.key.key(), entry.key.window().start(), number), entry.value);
                }
            }
        }
    }

    PioWindowStore(Handle handle, boolean committed, long windowSize, boolean retainsDuplicates) {
        super(handle, committed);
        this.windowSize = windowSize;
        this.retainsDuplicates = retainsDuplicates;
    }

    @Override
    Handle.Intake intake() {
        return new Windows();
    }

    @Override
    @SuppressWarnings("NonAtomicVolatileUpdate") // Under the handle's monitor.
    public void put(Bytes key, byte @Nullable [] value, long start) {

        handle.write(state -> {
            if (retainsDuplicates) {
                sequence = (sequence + 1) & Integer.MAX_VALUE;
            }
            if (value == null && retainsDuplicates) {
                return;
            }
            if (!WINDOWS.put(state, state::put, recordKey(key, start, sequence), value)) {
                handle.drop();
            }
        });
    }

    @Override
    public byte @Nullable [] fetch(Bytes key, long start) {
        return read(view -> start < firstLive(view, 0) ? null : WINDOWS.get(view, recordKey(key, start, sequence)));
    }

    @Override
    public WindowStoreIterator<byte[]> fetch(Bytes key, long from, long to) {
        return ofKey(key, from, to, false);
    }

    @Override
    public WindowStoreIterator<byte[]> backwardFetch(Bytes key, long from, long to) {
        return ofKey(key, from, to, true);
    }

    @Override
    public KeyValueIterator<Windowed<Bytes>, byte[]> fetch(
            @Nullable Bytes low, @Nullable Bytes high, long from, long to) {
        return ofKeys(low, high, from, to, false);
    }

    @Override
    public KeyValueIterator<Windowed<Bytes>, byte[]> backwardFetch(
            @Nullable Bytes low, @Nullable Bytes high, long from, long to) {
        return ofKeys(low, high, from, to, true);
    }

    @Override
    public KeyValueIterator<Windowed<Bytes>, byte[]> fetchAll(long from, long to) {
        return ofTimes(from, to, false);
    }

    @Override
    public KeyValueIterator<Windowed<Bytes>, byte[]> backwardFetchAll(long from, long to) {
        return ofTimes(from, to, true);
    }

    @Override
    public KeyValueIterator<Windowed<Bytes>, byte[]> all() {
        return ofTimes(0, Long.MAX_VALUE, false);
    }

    @Override
    public KeyValueIterator<Windowed<Bytes>, byte[]> backwardAll() {
        return ofTimes(0, Long.MAX_VALUE, true);
    }

    @Override
    public ReadOnlyWindowStore<Bytes, byte[]> readOnly(IsolationLevel level) {
        return at(level);
    }

    @Override
    @Nullable
    Supplier<@Nullable Object> answerTo(Query<?> query, IsolationLevel level) {
        if (query instanceof WindowKeyQuery<?, ?> one
                && one.getTimeFrom().isPresent()
                && one.getTimeTo().isPresent()) {
            return () -> at(level)
                    .fetch(
                            (Bytes) one.getKey(),
                            one.getTimeFrom().orElseThrow(),
                            one.getTimeTo().orElseThrow());
        } else if (query instanceof WindowRangeQuery<?, ?> all
                && all.getTimeFrom().isPresent()
                && all.getTimeTo().isPresent()) {
            return () -> at(level)
                    .fetchAll(all.getTimeFrom().orElseThrow(), all.getTimeTo().orElseThrow());
        }
        return null;
    }

    private PioWindowStore at(IsolationLevel level) {
        if (!isCommitted(level)) {
            return this;
        }
        PioWindowStore view = new PioWindowStore(handle, true, windowSize, retainsDuplicates);
        view.sequence = sequence;
        return view;
    }

    private WindowStoreIterator<byte[]> ofKey(Bytes key, long from, long to, boolean descending) {
        byte[] bytes = bytesOf(key);
        return handle.call(state -> {
            View view = state.view(committed);
            Walk walk = WINDOWS.ofKey(view, bytes, firstLive(view, from), to, descending, found -> true);
            return new StoreIterator.OfTimes(walk, WINDOWS::timeOf, e -> handle.failure(state, e));
        });
    }

    private StoreIterator<Windowed<Bytes>> ofKeys(
            @Nullable Bytes low, @Nullable Bytes high, long from, long to, boolean descending) {
        return iterate(
                state -> {
                    View view = state.view(committed);
                    return isReversed(low, high)
                            ? Walk.EMPTY
                            : WINDOWS.ofKeys(view, low, high, firstLive(view, from), to, descending, found -> true);
                },
                this::windowOf);
    }

    private StoreIterator<Windowed<Bytes>> ofTimes(long from, long to, boolean descending) {
        return iterate(
                state -> {
                    View view = state.view(committed);
                    return WINDOWS.ofTimes(state, view, firstLive(view, from), to, descending);
                },
                this::windowOf);
    }

    /** A window that is emitted when it closes must outlast the start of the one that closes it. */
    private long firstLive(View view, long from) {
        long expired = view.horizon();
        return Math.max(Math.max(0, from), handle.spec.byTime() ? expired : expired + 1);
    }

    private Windowed<Bytes> windowOf(byte[] key) {
        long start = WINDOWS.timeOf(key);
        long end = start + Math.min(windowSize, Long.MAX_VALUE - start);
        return new Windowed<>(WINDOWS.callersKeyOf(key), new TimeWindow(start, end));
    }

    private static byte[] recordKey(Bytes key, long start, int number) {
        return WINDOWS.recordKey(bytesOf(key), start).putInt(number).array();
    }
}
