package io.piotree.kafka;

import java.util.Collection;
import java.util.function.BiConsumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.StreamsConfig.InternalConfig;
import org.apache.kafka.streams.processor.StateRestoreCallback;
import org.apache.kafka.streams.processor.StateStoreContext;
import org.apache.kafka.streams.processor.internals.ChangelogRecordDeserializationHelper;
import org.apache.kafka.streams.processor.internals.InternalProcessorContext;
import org.apache.kafka.streams.processor.internals.RecordBatchingStateRestoreCallback;
import org.apache.kafka.streams.query.Position;
import org.apache.kafka.streams.state.internals.ManagedKeyValueIterator;
import org.apache.kafka.streams.state.internals.OffsetCheckpoint;
import org.jspecify.annotations.Nullable;

/** All that this module needs of Kafka beyond its public API. Check each of these against a new release. */
final class KafkaInternals {
    /** What a task commits for a store that has applied none of its changelog. */
    static final long NO_OFFSET = OffsetCheckpoint.OFFSET_UNKNOWN;

    /** Kafka casts a range query's result to this when it uses a plain store as a timestamped one. */
    interface StoreIterator extends ManagedKeyValueIterator<Bytes, byte[]> {}

    private KafkaInternals() {}

    /** Null if the store has no changelog, or the context is a mock that cannot say. */
    static @Nullable String changelogOf(String store, StateStoreContext context) {
        return context instanceof InternalProcessorContext<?, ?> internal ? internal.changelogFor(store) : null;
    }

    /** Hands over each batch with the position in its records' headers, which the public callbacks do not get. */
    static StateRestoreCallback restoreCallback(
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
}
