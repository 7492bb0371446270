package io.piotree.kafka;

import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.errors.StreamsException;
import org.apache.kafka.streams.query.FailureReason;
import org.apache.kafka.streams.query.KeyQuery;
import org.apache.kafka.streams.query.Position;
import org.apache.kafka.streams.query.PositionBound;
import org.apache.kafka.streams.query.Query;
import org.apache.kafka.streams.query.QueryConfig;
import org.apache.kafka.streams.query.QueryResult;
import org.apache.kafka.streams.query.RangeQuery;
import org.apache.kafka.streams.query.ResultOrder;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.ReadOnlyKeyValueStore;
import org.jspecify.annotations.Nullable;

/** Answers interactive queries (IQv2). Kafka's wrappers turn their timestamped kinds into these two, on bytes. */
final class Queries {
    private Queries() {}

    /** The caller holds writers off, so that the answer is of the position that it states. */
    static <R> QueryResult<R> answer(
            Query<R> query,
            PositionBound bound,
            QueryConfig config,
            KeyValueStore<Bytes, byte[]> store,
            int partition) {
        long start = System.nanoTime();
        Position position = store.getPosition();
        QueryResult<R> result;
        if (!(query instanceof KeyQuery || query instanceof RangeQuery)) {
            result = QueryResult.forUnknownQueryType(query, store);
        } else if (isBehind(position, bound.position(), partition)) {
            result = QueryResult.notUpToBound(position, bound, partition);
        } else {
            try {
                result = QueryResult.forResult(read(query, store.readOnly(config.getIsolationLevel())));
            } catch (StreamsException | UnsupportedOperationException e) {
                result = QueryResult.forFailure(FailureReason.STORE_EXCEPTION, e.toString());
            }
        }
        result.setPosition(position);
        if (config.isCollectExecutionInfo()) {
            result.addExecutionInfo("Handled by piotree in " + (System.nanoTime() - start) + "ns");
        }
        return result;
    }

    /** A bound covers all of a topic's partitions, and a task answers for its own. */
    private static boolean isBehind(Position position, Position bound, int partition) {
        for (String topic : bound.getTopics()) {
            Long wanted = bound.getPartitionPositions(topic).get(partition);
            Long reached = position.getPartitionPositions(topic).get(partition);
            if (wanted != null && (reached == null || reached < wanted)) {
                return true;
            }
        }
        return false;
    }

    @SuppressWarnings("unchecked") // Each kind of query fixes its R.
    private static <R> @Nullable R read(Query<R> query, ReadOnlyKeyValueStore<Bytes, byte[]> store) {
        if (query instanceof KeyQuery<?, ?> lookup) {
            return (R) store.get((Bytes) lookup.getKey());
        }
        RangeQuery<?, ?> range = (RangeQuery<?, ?>) query;
        Bytes from = (Bytes) range.getLowerBound().orElse(null);
        Bytes to = (Bytes) range.getUpperBound().orElse(null);
        return (R)
                (range.resultOrder() == ResultOrder.DESCENDING ? store.reverseRange(from, to) : store.range(from, to));
    }
}
