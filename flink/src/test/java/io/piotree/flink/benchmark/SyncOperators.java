package io.piotree.flink.benchmark;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.streaming.api.functions.KeyedProcessFunction;
import org.apache.flink.util.Collector;

final class SyncOperators {
    private SyncOperators() {}

    static final class Counts extends KeyedProcessFunction<Long, Event, Long> {
        private static final long serialVersionUID = 1;

        private transient ValueState<Tuple2<Long, byte[]>> state;

        @Override
        public void open(OpenContext context) {
            state = getRuntimeContext().getState(new ValueStateDescriptor<>("count", Work.COUNT));
        }

        @Override
        public void processElement(Event event, Context context, Collector<Long> out) throws IOException {
            long count = 0;
            if (event.expected != Event.LOAD) {
                count = state.value().f0 + 1;
                event.check(count);
            }
            state.update(Tuple2.of(count, event.payload));
            Feed.current.done.increment();
        }
    }

    static final class Join extends KeyedProcessFunction<Long, Event, Long> {
        private static final long serialVersionUID = 1;

        private transient List<MapState<Integer, byte[]>> sides;

        @Override
        public void open(OpenContext context) {
            sides = Stream.of("left", "right")
                    .map(name -> getRuntimeContext()
                            .getMapState(new MapStateDescriptor<>(name, Integer.class, byte[].class)))
                    .toList();
        }

        @Override
        public void processElement(Event event, Context context, Collector<Long> out) throws Exception {
            sides.get(event.row % 2).put(event.row, event.payload);
            if (event.expected != Event.LOAD) {
                long bytes = 0;
                for (Map.Entry<Integer, byte[]> match :
                        sides.get(1 - event.row % 2).entries()) {
                    bytes += match.getValue().length;
                }
                event.check(bytes / Feed.PAYLOAD_BYTES);
            }
            Feed.current.done.increment();
        }
    }
}
