package io.piotree.kafka.stores;

import io.piotree.kafka.state.Sink;
import io.piotree.kafka.state.View;
import io.piotree.kafka.state.Walk;
import java.nio.file.Path;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.kstream.Windowed;
import org.apache.kafka.streams.kstream.internals.SessionWindow;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.query.Query;
import org.apache.kafka.streams.query.WindowRangeQuery;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.ReadOnlySessionStore;
import org.apache.kafka.streams.state.SessionStore;
import org.jspecify.annotations.Nullable;

/** A session's record key ends with its end and then its start. It expires by its end. */
class PioSessionStore extends BaseStore implements SessionStore<Bytes, byte[]> {
    private static final Timeline SESSIONS = new Timeline(2 * Long.BYTES);

    private static final class Sessions extends TimelineIntake {
        Sessions() {
            super(SESSIONS);
        }

        @Override
        @SuppressWarnings("unchecked") // Its supplier is of the same kind.
        void read(StateStore rocksDb, Path directory, boolean isLogged, Sink records) {
            try (KeyValueIterator<Windowed<Bytes>, byte[]> all =
                    ((SessionStore<Bytes, byte[]>) rocksDb).fetch(null, null)) {
                all.forEachRemaining(entry -> records.put(recordKey(entry.key), entry.value));
            }
        }
    }

    PioSessionStore(Handle handle, boolean committed) {
        super(handle, committed);
    }

    @Override
    Handle.Intake intake() {
        return new Sessions();
    }

    @Override
    public void put(Windowed<Bytes> session, byte @Nullable [] aggregate) {
        byte[] key = recordKey(session);
        handle.write(state -> {
            if (!SESSIONS.put(state, state::put, key, aggregate) && aggregate != null) {
                handle.drop();
            }
        });
    }

    @Override
    public void remove(Windowed<Bytes> session) {
        put(session, null);
    }

    @Override
    public byte @Nullable [] fetchSession(Bytes key, long start, long end) {
        return read(view -> end < firstLive(view, 0) ? null : SESSIONS.get(view, recordKey(key, start, end)));
    }

    @Override
    public KeyValueIterator<Windowed<Bytes>, byte[]> findSessions(Bytes key, long earliestEnd, long latestStart) {
        return ofKey(key, earliestEnd, latestStart, false);
    }

    @Override
    public KeyValueIterator<Windowed<Bytes>, byte[]> backwardFindSessions(
            Bytes key, long earliestEnd, long latestStart) {
        return ofKey(key, earliestEnd, latestStart, true);
    }

    @Override
    public KeyValueIterator<Windowed<Bytes>, byte[]> findSessions(
            @Nullable Bytes low, @Nullable Bytes high, long earliestEnd, long latestStart) {
        return ofKeys(low, high, earliestEnd, latestStart, false);
    }

    @Override
    public KeyValueIterator<Windowed<Bytes>, byte[]> backwardFindSessions(
            @Nullable Bytes low, @Nullable Bytes high, long earliestEnd, long latestStart) {
        return ofKeys(low, high, earliestEnd, latestStart, true);
    }

    /** It also finds those that have expired while their segment has not, since they may have yet to be emitted. */
    @Override
    public KeyValueIterator<Windowed<Bytes>, byte[]> findSessions(long earliestEnd, long latestEnd) {
        return iterate(
                state -> {
                    View view = state.view(committed);
                    long kept = view.segments().startAround(view.horizon());
                    return SESSIONS.ofTimes(state, view, Math.max(kept, earliestEnd), latestEnd, false);
                },
                PioSessionStore::sessionOf);
    }

    @Override
    public KeyValueIterator<Windowed<Bytes>, byte[]> fetch(Bytes key) {
        return ofKey(key, 0, Long.MAX_VALUE, false);
    }

    @Override
    public KeyValueIterator<Windowed<Bytes>, byte[]> backwardFetch(Bytes key) {
        return ofKey(key, 0, Long.MAX_VALUE, true);
    }

    @Override
    public KeyValueIterator<Windowed<Bytes>, byte[]> fetch(@Nullable Bytes low, @Nullable Bytes high) {
        return ofKeys(low, high, 0, Long.MAX_VALUE, false);
    }

    @Override
    public KeyValueIterator<Windowed<Bytes>, byte[]> backwardFetch(@Nullable Bytes low, @Nullable Bytes high) {
        return ofKeys(low, high, 0, Long.MAX_VALUE, true);
    }

    @Override
    public ReadOnlySessionStore<Bytes, byte[]> readOnly(IsolationLevel level) {
        return isCommitted(level) ? new PioSessionStore(handle, true) : this;
    }

    @Override
    @Nullable
    Supplier<@Nullable Object> answerTo(Query<?> query, IsolationLevel level) {
        return query instanceof WindowRangeQuery<?, ?> range && range.getKey().isPresent()
                ? () -> new PioSessionStore(handle, isCommitted(level))
                        .fetch((Bytes) range.getKey().orElseThrow())
                : null;
    }

    private StoreIterator<Windowed<Bytes>> ofKey(Bytes key, long earliestEnd, long latestStart, boolean descending) {
        byte[] bytes = bytesOf(key);
        return iterate(
                state -> {
                    View view = state.view(committed);
                    return SESSIONS.ofKey(
                            view,
                            bytes,
                            firstLive(view, earliestEnd),
                            Long.MAX_VALUE,
                            descending,
                            startedBy(latestStart));
                },
                PioSessionStore::sessionOf);
    }

    private StoreIterator<Windowed<Bytes>> ofKeys(
            @Nullable Bytes low, @Nullable Bytes high, long earliestEnd, long latestStart, boolean descending) {
        return iterate(
                state -> {
                    View view = state.view(committed);
                    return isReversed(low, high)
                            ? Walk.EMPTY
                            : SESSIONS.ofKeys(
                                    view,
                                    low,
                                    high,
                                    firstLive(view, earliestEnd),
                                    Long.MAX_VALUE,
                                    descending,
                                    startedBy(latestStart));
                },
                PioSessionStore::sessionOf);
    }

    private static long firstLive(View view, long from) {
        return Math.max(Math.max(0, from), view.horizon() + 1);
    }

    private static Predicate<byte[]> startedBy(long latest) {
        return key -> Timeline.lastLongOf(key) <= latest;
    }

    private static Windowed<Bytes> sessionOf(byte[] key) {
        return new Windowed<>(
                SESSIONS.callersKeyOf(key), new SessionWindow(Timeline.lastLongOf(key), SESSIONS.timeOf(key)));
    }

    private static byte[] recordKey(Windowed<Bytes> session) {
        return recordKey(
                session.key(), session.window().start(), session.window().end());
    }

    private static byte[] recordKey(Bytes key, long start, long end) {
        return SESSIONS.recordKey(bytesOf(key), end).putLong(start).array();
    }
}
