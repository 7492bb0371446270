package io.piotree.kafka.stores;

import java.util.function.Supplier;
import org.apache.kafka.streams.errors.StreamsException;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.query.FailureReason;
import org.apache.kafka.streams.query.Position;
import org.apache.kafka.streams.query.PositionBound;
import org.apache.kafka.streams.query.Query;
import org.apache.kafka.streams.query.QueryConfig;
import org.apache.kafka.streams.query.QueryResult;
import org.jspecify.annotations.Nullable;

/** A store's answer to an interactive query (IQv2). The caller holds writers off, so that it is of this position. */
record Answer(StateStore store, Position position, int partition) {
    @SuppressWarnings("unchecked") // Each kind of query fixes its R.
    <R> QueryResult<R> to(
            Query<R> query, @Nullable Supplier<@Nullable Object> read, PositionBound bound, QueryConfig config) {
        long start = System.nanoTime();
        QueryResult<R> result;
        if (read == null) {
            result = QueryResult.forUnknownQueryType(query, store);
        } else if (isBehind(bound.position())) {
            result = QueryResult.notUpToBound(position, bound, partition);
        } else {
            try {
                result = QueryResult.forResult((R) read.get());
            } catch (StreamsException | IllegalArgumentException e) {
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
    private boolean isBehind(Position bound) {
        for (String topic : bound.getTopics()) {
            Long wanted = bound.getPartitionPositions(topic).get(partition);
            Long reached = position.getPartitionPositions(topic).get(partition);
            if (wanted != null && (reached == null || reached < wanted)) {
                return true;
            }
        }
        return false;
    }
}
