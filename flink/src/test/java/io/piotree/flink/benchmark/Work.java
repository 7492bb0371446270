package io.piotree.flink.benchmark;

import org.apache.flink.api.common.typeinfo.PrimitiveArrayTypeInfo;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.streaming.api.datastream.KeyedStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;

/** The two operators. Each checks its answers, and counts its records in the {@link Feed}. */
enum Work {
    /** Each key has a count and its last payload. */
    COUNTS("Keyed counts"),

    /** Each key has two rows of each of two streams. A record replaces one, and reads the other stream's. */
    JOIN("A join");

    static final int ROWS = 4;

    static final TypeInformation<Tuple2<Long, byte[]>> COUNT =
            Types.TUPLE(Types.LONG, PrimitiveArrayTypeInfo.BYTE_PRIMITIVE_ARRAY_TYPE_INFO);

    final String title;

    Work(String title) {
        this.title = title;
    }

    SingleOutputStreamOperator<Long> on(KeyedStream<Event, Long> events, boolean async) {
        if (async) {
            return events.enableAsyncState()
                    .process(this == COUNTS ? new AsyncOperators.Counts() : new AsyncOperators.Join());
        }
        return events.process(this == COUNTS ? new SyncOperators.Counts() : new SyncOperators.Join());
    }
}
