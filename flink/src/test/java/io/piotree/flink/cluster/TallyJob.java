package io.piotree.flink.cluster;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.StreamSupport;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.state.v2.MapState;
import org.apache.flink.api.common.state.v2.MapStateDescriptor;
import org.apache.flink.api.common.state.v2.ReducingState;
import org.apache.flink.api.common.state.v2.ReducingStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.runtime.state.FunctionInitializationContext;
import org.apache.flink.runtime.state.FunctionSnapshotContext;
import org.apache.flink.streaming.api.checkpoint.CheckpointedFunction;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.KeyedProcessFunction;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.streaming.api.functions.source.legacy.SourceFunction;
import org.apache.flink.util.Collector;

/**
 * Tallies the numbers from 0 up by key, with each API, until a file named {@code end} appears. Then each key's timer
 * writes its tally to a file. A number that was lost or counted twice would show in both.
 */
@SuppressWarnings("deprecation") // A source of the newer kind takes five classes.
final class TallyJob {
    static final int KEYS = 5000;

    private TallyJob() {}

    static void build(StreamExecutionEnvironment job, Path results) {
        String directory = results.toString();
        DataStream<Long> numbers = job.addSource(new Numbers(directory)).uid("numbers");
        KeySelector<Long, Long> keyOf = number -> number % KEYS;
        numbers.keyBy(keyOf, Types.LONG)
                .process(new Sync(directory))
                .uid("sync")
                .sinkTo(new DiscardingSink<>());
        numbers.keyBy(keyOf, Types.LONG)
                .enableAsyncState()
                .process(new Async(directory))
                .uid("async")
                .sinkTo(new DiscardingSink<>());
    }

    private static void write(String directory, String file, String line) throws IOException {
        Files.writeString(Path.of(directory, file), line + "\n", StandardOpenOption.CREATE, StandardOpenOption.APPEND);
    }

    private static final class Numbers implements SourceFunction<Long>, CheckpointedFunction {
        private static final long serialVersionUID = 1;

        private final String directory;

        private transient ListState<Long> saved;
        private long next;
        private volatile boolean isCancelled;

        Numbers(String directory) {
            this.directory = directory;
        }

        @Override
        public void run(SourceContext<Long> context) throws Exception {
            while (!isCancelled) {
                if (Files.exists(Path.of(directory, "end"))) {
                    write(directory, "count", Long.toString(next));
                    return;
                }
                synchronized (context.getCheckpointLock()) {
                    for (int i = 0; i < 100; i++) {
                        context.collect(next++);
                    }
                }
                Thread.sleep(10);
            }
        }

        @Override
        public void cancel() {
            isCancelled = true;
        }

        @Override
        public void initializeState(FunctionInitializationContext context) throws Exception {
            saved = context.getOperatorStateStore().getListState(new ListStateDescriptor<>("next", Types.LONG));
            saved.get().forEach(number -> next = number);
        }

        @Override
        public void snapshotState(FunctionSnapshotContext context) throws Exception {
            saved.update(List.of(next));
        }
    }

    /** Counts in a value, and keeps the numbers in a list. */
    private static final class Sync extends KeyedProcessFunction<Long, Long, Long> {
        private static final long serialVersionUID = 1;

        private final String directory;

        private transient ValueState<Long> count;
        private transient ListState<Long> numbers;

        Sync(String directory) {
            this.directory = directory;
        }

        @Override
        public void open(OpenContext context) {
            count = getRuntimeContext().getState(new ValueStateDescriptor<>("count", Types.LONG));
            numbers = getRuntimeContext().getListState(new ListStateDescriptor<>("numbers", Types.LONG));
        }

        @Override
        public void processElement(Long number, Context context, Collector<Long> out) throws Exception {
            if (number < KEYS) {
                context.timerService().registerEventTimeTimer(Long.MAX_VALUE);
            }
            count.update(requireNonNullElse(count.value(), 0L) + 1);
            numbers.add(number);
        }

        @Override
        public void onTimer(long time, OnTimerContext context, Collector<Long> out) throws Exception {
            write(
                    directory,
                    "sync",
                    context.getCurrentKey() + " " + count.value() + " "
                            + StreamSupport.stream(numbers.get().spliterator(), false)
                                    .mapToLong(number -> number)
                                    .sum());
        }
    }

    /** Counts in a reducing state, and keeps the numbers in a map. */
    private static final class Async extends KeyedProcessFunction<Long, Long, Long> {
        private static final long serialVersionUID = 1;

        private final String directory;

        private transient ReducingState<Long> count;
        private transient MapState<Long, Long> numbers;

        Async(String directory) {
            this.directory = directory;
        }

        @Override
        public void open(OpenContext context) {
            count = getRuntimeContext().getReducingState(new ReducingStateDescriptor<>("count", Long::sum, Types.LONG));
            numbers = getRuntimeContext().getMapState(new MapStateDescriptor<>("numbers", Types.LONG, Types.LONG));
        }

        @Override
        public void processElement(Long number, Context context, Collector<Long> out) {
            if (number < KEYS) {
                context.timerService().registerEventTimeTimer(Long.MAX_VALUE);
            }
            count.asyncAdd(1L);
            numbers.asyncPut(number, number);
        }

        @Override
        public void onTimer(long time, OnTimerContext context, Collector<Long> out) {
            long key = context.getCurrentKey();
            LongAdder sum = new LongAdder();
            numbers.asyncValues()
                    .thenCompose(all -> all.onNext(number -> {
                        sum.add(number);
                    }))
                    .thenCompose(done -> count.asyncGet())
                    .thenAccept(counted -> write(directory, "async", key + " " + counted + " " + sum));
        }
    }
}
