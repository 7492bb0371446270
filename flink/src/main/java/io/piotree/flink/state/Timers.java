package io.piotree.flink.state;

import io.piotree.flink.store.Table;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.runtime.state.KeyExtractorFunction;
import org.apache.flink.runtime.state.KeyGroupedInternalPriorityQueue;
import org.apache.flink.runtime.state.PriorityComparator;
import org.apache.flink.runtime.state.heap.KeyGroupPartitionedPriorityQueue;

/** Queues of timers that are kept in a table, and so are checkpointed as any state is. */
public final class Timers {
    /** How many of a queue's earliest timers are kept on the heap, but for a least number in each key group. */
    private static final int CACHED = 16_384;

    private static final int LEAST_IN_A_GROUP = 16;

    private Timers() {}

    public static <T> KeyGroupedInternalPriorityQueue<T> queue(
            Table table,
            TypeSerializer<T> serializer,
            KeyGroups groups,
            KeyExtractorFunction<T> keyOf,
            PriorityComparator<T> order) {
        Values<T> values = Values.of(serializer);
        int mostCached = Math.max(LEAST_IN_A_GROUP, CACHED / groups.range().getNumberOfKeyGroups());
        return new KeyGroupPartitionedPriorityQueue<T, GroupTimers<T>>(
                keyOf,
                order,
                (group, total, sameKeyOf, sameOrder) ->
                        new GroupTimers<>(table, values, groups.prefixOf(group), mostCached),
                groups.range(),
                groups.total());
    }
}
