package io.piotree.flink;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.StreamSupport;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.connector.source.util.ratelimit.RateLimiterStrategy;
import org.apache.flink.changelog.fs.FsStateChangelogOptions;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.RestartStrategyOptions;
import org.apache.flink.configuration.StateBackendOptions;
import org.apache.flink.configuration.StateChangelogOptions;
import org.apache.flink.connector.datagen.source.DataGeneratorSource;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.KeyedStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.streaming.api.functions.windowing.WindowFunction;
import org.apache.flink.streaming.api.windowing.assigners.EventTimeSessionWindows;
import org.apache.flink.streaming.api.windowing.assigners.SlidingEventTimeWindows;
import org.apache.flink.streaming.api.windowing.assigners.TumblingEventTimeWindows;
import org.apache.flink.streaming.api.windowing.assigners.WindowAssigner;
import org.apache.flink.streaming.api.windowing.triggers.CountTrigger;
import org.apache.flink.streaming.api.windowing.triggers.PurgingTrigger;
import org.apache.flink.streaming.api.windowing.triggers.Trigger;
import org.apache.flink.streaming.api.windowing.windows.TimeWindow;
import org.apache.flink.util.Collector;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Flink's window operators on a MiniCluster, through a failure, beside a run on the heap with none. */
@Timeout(300)
class WindowsTest {
    private static final int RECORDS = 20_000;

    /** By operator, key and window, so that a result which comes again after the failure changes nothing. */
    private static final Map<String, Long> RESULTS = new ConcurrentHashMap<>();

    private static final AtomicBoolean IS_TO_FAIL = new AtomicBoolean();

    private static Clusters cluster;
    private static Map<String, Long> expected;

    @BeforeAll
    static void runOnTheHeap(@TempDir Path directory) throws Exception {
        Configuration settings = new Configuration()
                .set(StateChangelogOptions.STATE_CHANGE_LOG_STORAGE, "filesystem")
                .set(
                        FsStateChangelogOptions.BASE_PATH,
                        directory.resolve("changelog").toString());
        cluster = new Clusters(directory, 2, settings);
        expected = run(new Configuration(), true);
        assertThat(expected).hasSizeGreaterThan(5000);
    }

    @AfterAll
    static void close() {
        cluster.close();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "execution.checkpointing.incremental",
                "execution.checkpointing.file-merging.enabled",
                "execution.checkpointing.unaligned.enabled",
                "state.changelog.enabled"
            })
    void theResultsAreTheHeaps(String feature) throws Exception {
        Configuration settings = Configuration.fromMap(Map.of(feature, "true"))
                .set(StateBackendOptions.STATE_BACKEND, PioStateBackendFactory.class.getName())
                .set(StateChangelogOptions.PERIODIC_MATERIALIZATION_INTERVAL, Duration.ofMillis(100));
        IS_TO_FAIL.set(true);
        // Flink has no changelog for the asynchronous API.
        boolean hasAsync = !feature.contains("changelog");
        Map<String, Long> results = run(settings, hasAsync);
        assertThat(IS_TO_FAIL).isFalse();
        Map<String, Long> wanted = new TreeMap<>(expected);
        wanted.keySet().removeIf(name -> !hasAsync && name.startsWith("async"));
        assertThat(results.entrySet().stream()
                        .filter(result -> !result.getValue().equals(wanted.get(result.getKey())))
                        .limit(10))
                .isEmpty();
        assertThat(wanted.keySet().stream()
                        .filter(name -> !results.containsKey(name))
                        .limit(10))
                .isEmpty();
    }

    private static Map<String, Long> run(Configuration settings, boolean hasAsync) throws Exception {
        RESULTS.clear();
        settings.set(CheckpointingOptions.CHECKPOINTING_INTERVAL, Duration.ofMillis(50))
                .set(CoreOptions.DEFAULT_PARALLELISM, 2)
                .set(RestartStrategyOptions.RESTART_STRATEGY, "fixed-delay")
                .set(RestartStrategyOptions.RESTART_STRATEGY_FIXED_DELAY_DELAY, Duration.ZERO);
        StreamExecutionEnvironment job = new StreamExecutionEnvironment(settings);
        DataStream<Long> numbers = job.fromSource(
                        new DataGeneratorSource<>(
                                number -> number, RECORDS, RateLimiterStrategy.perCheckpoint(RECORDS / 10), Types.LONG),
                        WatermarkStrategy.noWatermarks(),
                        "numbers")
                .setParallelism(1)
                .map(new FailsOnce())
                .setParallelism(1)
                .assignTimestampsAndWatermarks(WatermarkStrategy.<Long>forMonotonousTimestamps()
                        .withTimestampAssigner((number, none) -> number))
                .setParallelism(1);
        WindowAssigner<Object, TimeWindow> tumbling = TumblingEventTimeWindows.of(Duration.ofSeconds(3));
        WindowAssigner<Object, TimeWindow> sliding =
                SlidingEventTimeWindows.of(Duration.ofSeconds(6), Duration.ofSeconds(2));
        WindowAssigner<Object, TimeWindow> sessions = EventTimeSessionWindows.withGap(Duration.ofMillis(300));
        List<DataStream<Long>> outputs = new ArrayList<>(List.of(
                keyed(numbers).window(sliding).reduce(Long::sum, new Keeps("sliding")),
                keyed(numbers).window(sessions).reduce(Long::sum, new Keeps("reduced sessions")),
                keyed(numbers).window(sessions).apply(new Keeps("listed sessions"))));
        if (hasAsync) {
            outputs.add(
                    keyed(numbers).window(tumbling).enableAsyncState().reduce(Long::sum, new Keeps("async reduced")));
            outputs.add(
                    keyed(numbers).window(sliding).enableAsyncState().reduce(Long::sum, new Keeps("async sliding")));
            outputs.add(keyed(numbers).window(sliding).enableAsyncState().apply(new Keeps("async listed")));
            // It fires, and purges, between one window's add and the next's.
            Trigger<Object, TimeWindow> everyThird = PurgingTrigger.of(CountTrigger.of(3));
            outputs.add(keyed(numbers)
                    .window(sliding)
                    .enableAsyncState()
                    .trigger(everyThird)
                    .reduce(Long::max, new KeepsEach("async counted")));
        }
        outputs.forEach(output -> output.sinkTo(new DiscardingSink<>()));
        cluster.cluster().executeJobBlocking(job.getStreamGraph().getJobGraph());
        return Map.copyOf(RESULTS);
    }

    private static KeyedStream<Long, String> keyed(DataStream<Long> numbers) {
        return numbers.keyBy(number -> "key " + new SplittableRandom(number).nextInt(150), Types.STRING);
    }

    private record Keeps(String operator) implements WindowFunction<Long, Long, String, TimeWindow> {
        @Override
        public void apply(String key, TimeWindow window, Iterable<Long> numbers, Collector<Long> out) {
            RESULTS.put(
                    operator + " " + key + " " + window,
                    StreamSupport.stream(numbers.spliterator(), false)
                            .mapToLong(number -> number)
                            .sum());
        }
    }

    private record KeepsEach(String operator) implements WindowFunction<Long, Long, String, TimeWindow> {
        @Override
        public void apply(String key, TimeWindow window, Iterable<Long> numbers, Collector<Long> out) {
            new Keeps(operator + " at " + numbers).apply(key, window, numbers, out);
        }
    }

    private static final class FailsOnce implements MapFunction<Long, Long> {
        private static final long serialVersionUID = 1;

        @Override
        public Long map(Long number) {
            if (number == RECORDS * 3 / 4 && IS_TO_FAIL.getAndSet(false)) {
                throw new IllegalStateException("as planned");
            }
            return number;
        }
    }
}
