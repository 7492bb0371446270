package io.piotree.kafka.state;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.streams.StreamsConfig.InternalConfig;
import org.apache.kafka.streams.kstream.internals.SessionWindow;
import org.apache.kafka.streams.kstream.internals.TimeWindow;
import org.apache.kafka.streams.processor.StateRestoreCallback;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.processor.StateStoreContext;
import org.apache.kafka.streams.processor.internals.ChangelogRecordDeserializationHelper;
import org.apache.kafka.streams.processor.internals.InternalProcessorContext;
import org.apache.kafka.streams.processor.internals.RecordBatchingStateRestoreCallback;
import org.apache.kafka.streams.processor.internals.metrics.StreamsMetricsImpl;
import org.apache.kafka.streams.processor.internals.metrics.TaskMetrics;
import org.apache.kafka.streams.query.Position;
import org.apache.kafka.streams.state.internals.OffsetCheckpoint;
import org.apache.kafka.streams.state.internals.WrappedStateStore;
import org.jspecify.annotations.Nullable;

/** What this module calls of Kafka beyond its public API. {@link #link} names each, so that a change is found early. */
public final class KafkaInternals {
    /** What a task commits for a store that has applied none of its changelog. */
    public static final long NO_OFFSET = OffsetCheckpoint.OFFSET_UNKNOWN;

    private KafkaInternals() {}

    static void link() throws ReflectiveOperationException {
        InternalProcessorContext.class.getMethod("changelogFor", String.class);
        InternalConfig.class.getMethod("getBoolean", Map.class, String.class, boolean.class);
        ChangelogRecordDeserializationHelper.class.getMethod(
                "applyChecksAndUpdatePosition", ConsumerRecord.class, boolean.class, Position.class);
        RecordBatchingStateRestoreCallback.class.getMethod("restoreBatch", Collection.class);
        TaskMetrics.class.getMethod("droppedRecordsSensor", String.class, String.class, StreamsMetricsImpl.class);
        WrappedStateStore.class.getMethod("wrapped");
        OffsetCheckpoint.class.getMethod("read");
        for (Class<?> window : List.of(TimeWindow.class, SessionWindow.class)) {
            requireNonNull(window.getConstructor(long.class, long.class));
        }
    }

    /** Null if the store has no changelog, or the context is a mock that cannot say. */
    static @Nullable String changelogOf(String store, StateStoreContext context) {
        return context instanceof InternalProcessorContext<?, ?> internal ? internal.changelogFor(store) : null;
    }

    /** Hands over each batch with the position in its records' headers, which the public callbacks do not get. */
    public static StateRestoreCallback restoreCallback(
            StateStoreContext context, BiConsumer<Collection<ConsumerRecord<byte[], byte[]>>, Position> restore) {
        boolean hasPositions = InternalConfig.getBoolean(
                context.appConfigs(), InternalConfig.IQ_CONSISTENCY_OFFSET_VECTOR_ENABLED, false);
        return (RecordBatchingStateRestoreCallback) records -> {
            Position reached = Position.emptyPosition();
            for (ConsumerRecord<byte[], byte[]> record : records) {
                ChangelogRecordDeserializationHelper.applyChecksAndUpdatePosition(record, hasPositions, reached);
            }
            restore.accept(records, reached);
        };
    }

    /** Counts a record in the task's metric of those that were dropped. */
    public static Runnable droppedRecords(StateStoreContext context) {
        return context.metrics() instanceof StreamsMetricsImpl metrics
                ? TaskMetrics.droppedRecordsSensor(
                        Thread.currentThread().getName(), context.taskId().toString(), metrics)::record
                : () -> {};
    }

    /** Whether Kafka's record cache is among a store's wrappers. It merges its entries with ours, in its own order. */
    public static boolean isCached(StateStore root) {
        return root instanceof WrappedStateStore<?, ?, ?> wrapper
                && (root.getClass().getSimpleName().contains("Caching") || isCached(wrapper.wrapped()));
    }

    /** The same context, but with this directory, and no way for a store to join the task. */
    static StateStoreContext detached(StateStoreContext context, Path directory) {
        Class<?>[] types = {
            context instanceof InternalProcessorContext ? InternalProcessorContext.class : StateStoreContext.class
        };
        return (StateStoreContext) Proxy.newProxyInstance(
                StateStoreContext.class.getClassLoader(), types, (self, method, arguments) -> {
                    try {
                        return switch (method.getName()) {
                            case "stateDir" -> directory.toFile();
                            case "register" -> null;
                            default -> method.invoke(context, arguments);
                        };
                    } catch (InvocationTargetException e) {
                        throw requireNonNull(e.getCause());
                    }
                });
    }
}
