package io.piotree.flink.benchmark;

import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.state.v2.MapState;
import org.apache.flink.api.common.state.v2.MapStateDescriptor;
import org.apache.flink.api.common.state.v2.StateFuture;
import org.apache.flink.api.common.state.v2.ValueState;
import org.apache.flink.api.common.state.v2.ValueStateDescriptor;
import org.apache.flink.api.common.typeinfo.PrimitiveArrayTypeInfo;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.streaming.api.functions.KeyedProcessFunction;
import org.apache.flink.util.Collector;

final class AsyncOperators {
    private AsyncOperators() {}

    static final class Counts extends KeyedProcessFunction<Long, Event, Long> {
        private static final long serialVersionUID = 1;

        private transient ValueState<Tuple2<Long, byte[]>> state;

        @Override
        public void open(OpenContext context) {
            state = getRuntimeContext().getState(new ValueStateDescriptor<>("count", Work.COUNT));
        }

        @Override
        public void processElement(Event event, Context context, Collector<Long> out) {
            StateFuture<Void> update = event.expected == Event.LOAD
                    ? state.asyncUpdate(Tuple2.of(0L, event.payload))
                    : state.asyncValue().thenCompose(old -> {
                        event.check(old.f0 + 1);
                        return state.asyncUpdate(Tuple2.of(old.f0 + 1, event.payload));
                    });
            update.thenAccept(done -> Feed.current.done.increment());
        }
    }

    static final class Join extends KeyedProcessFunction<Long, Event, Long> {
        private static final long serialVersionUID = 1;

        private transient List<MapState<Integer, byte[]>> sides;

        @Override
        public void open(OpenContext context) {
            sides = Stream.of("left", "right")
                    .map(name -> getRuntimeContext()
                            .getMapState(new MapStateDescriptor<>(
                                    name, Types.INT, PrimitiveArrayTypeInfo.BYTE_PRIMITIVE_ARRAY_TYPE_INFO)))
                    .toList();
        }

        @Override
        public void processElement(Event event, Context context, Collector<Long> out) {
            StateFuture<Void> put = sides.get(event.row % 2).asyncPut(event.row, event.payload);
            if (event.expected == Event.LOAD) {
                put.thenAccept(done -> Feed.current.done.increment());
                return;
            }
            long[] bytes = {0};
            sides.get(1 - event.row % 2)
                    .asyncEntries()
                    .thenCompose(matches -> matches.onNext(match -> {
                        bytes[0] += match.getValue().length;
                    }))
                    .thenAccept(done -> {
                        event.check(bytes[0] / Feed.PAYLOAD_BYTES);
                        Feed.current.done.increment();
                    });
        }
    }
}
