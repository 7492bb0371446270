package io.piotree.kafka.stores;

import static java.util.Objects.requireNonNull;

import io.piotree.kafka.state.LocalState;
import io.piotree.kafka.state.Release;
import io.piotree.kafka.state.View;
import io.piotree.kafka.state.Walk;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.processor.StateStoreContext;
import org.apache.kafka.streams.query.Position;
import org.apache.kafka.streams.query.PositionBound;
import org.apache.kafka.streams.query.Query;
import org.apache.kafka.streams.query.QueryConfig;
import org.apache.kafka.streams.query.QueryResult;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What every kind of store has. Its view of what has been committed is another of its class, on the same handle. */
abstract class BaseStore implements StateStore {
    /** Kafka's own, since its tests and its users' alerts look there. */
    private static final Logger LOG = LoggerFactory.getLogger("io.piotree.kafka");

    final Handle handle;
    final boolean committed;

    BaseStore(Handle handle, boolean committed) {
        this.handle = handle;
        this.committed = committed;
    }

    abstract Handle.Intake intake();

    /** Null if it does not know this kind of query. */
    abstract @Nullable Supplier<@Nullable Object> answerTo(Query<?> query, IsolationLevel level);

    @Override
    public final void init(StateStoreContext context, StateStore root) {
        handle.init(context, root, intake());
    }

    @Override
    public final <R> QueryResult<R> query(Query<R> query, PositionBound bound, QueryConfig config) {
        IsolationLevel level = Release.HAS_TRANSACTIONS ? config.getIsolationLevel() : IsolationLevel.READ_UNCOMMITTED;
        synchronized (handle) {
            LocalState state = handle.state();
            Position position = state.position(isCommitted(level)).copy();
            return new Answer(this, position, state.placement().partition())
                    .to(query, answerTo(query, level), bound, config);
        }
    }

    @Override
    public final Position getPosition() {
        return handle.state().position(committed);
    }

    @Override
    public final void commit(Map<TopicPartition, @Nullable Long> changelogOffsets) {
        ifOpen(state -> state.commit(changelogOffsets));
    }

    @Override
    @SuppressWarnings("deprecation") // It is the commit of releases up to 4.2.
    public final void flush() {
        if (!Release.GIVES_OFFSETS) {
            ifOpen(LocalState::checkpoint);
        }
    }

    @Override
    public final @Nullable Long committedOffset(TopicPartition changelog) {
        synchronized (handle) {
            return handle.state().committedOffset(changelog);
        }
    }

    @Override
    public final long approximateNumUncommittedBytes() {
        synchronized (handle) {
            return isOpen() ? handle.state().heldBytes() : 0;
        }
    }

    @Override
    @SuppressWarnings("deprecation") // Until it is removed, a store must say so.
    public final boolean managesOffsets() {
        return true;
    }

    @Override
    public final String name() {
        return handle.spec.name();
    }

    @Override
    public final boolean persistent() {
        return true;
    }

    @Override
    public final boolean isOpen() {
        return handle.isOpen();
    }

    @Override
    public final void close() {
        handle.close();
    }

    final <T extends @Nullable Object> T read(Function<View, T> action) {
        return handle.call(state -> action.apply(state.view(committed)));
    }

    final <K> StoreIterator<K> iterate(Function<LocalState, Walk> walk, Function<byte[], K> keyOf) {
        return handle.call(state -> new StoreIterator<>(walk.apply(state), keyOf, e -> handle.failure(state, e)));
    }

    static boolean isCommitted(IsolationLevel level) {
        return requireNonNull(level, "isolationLevel") == IsolationLevel.READ_COMMITTED;
    }

    static byte[] bytesOf(Bytes key) {
        return requireNonNull(key, "key").get();
    }

    /** Kafka's tests hold every store to the words of this warning. */
    static boolean isReversed(@Nullable Bytes from, @Nullable Bytes to) {
        boolean reversed = from != null && to != null && from.compareTo(to) > 0;
        if (reversed) {
            LOG.warn("Returning empty iterator for fetch with invalid key range: from > to. This may be due to range"
                    + " arguments set in the wrong order, or serdes that don't preserve ordering when lexicographically"
                    + " comparing the serialized bytes. Note that the built-in numerical serdes do not follow this for"
                    + " negative numbers");
        }
        return reversed;
    }

    private void ifOpen(Consumer<LocalState> action) {
        synchronized (handle) {
            if (isOpen()) {
                handle.change(action);
            }
        }
    }
}
