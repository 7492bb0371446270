package io.piotree.kafka;

import static io.piotree.kafka.CountingApp.GHOST;
import static io.piotree.kafka.CountingApp.STORE;
import static org.assertj.core.api.Assertions.assertThat;

import io.piotree.MemoryBudget;
import io.piotree.kafka.state.Ledger;
import io.piotree.kafka.state.Trees;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.LongDeserializer;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.processor.StateRestoreListener;
import org.apache.kafka.streams.query.KeyQuery;
import org.apache.kafka.streams.query.QueryResult;
import org.apache.kafka.streams.query.StateQueryRequest;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Whole applications, on a real broker. */
@Timeout(value = 240, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class ClusterTest {
    private static Broker broker;

    @TempDir
    Path directory;

    private final List<ChildJvm> children = new ArrayList<>();
    private final Random random = new Random(1);
    private final Map<String, Long> expected = new TreeMap<>();
    private final AtomicLong restored = new AtomicLong();

    @BeforeAll
    static void startBroker(@TempDir Path data) throws IOException {
        broker = new Broker(data);
    }

    @AfterAll
    static void stopBroker() {
        broker.close();
    }

    @AfterEach
    void killChildren() throws IOException {
        children.forEach(ChildJvm::close);
        if (!children.isEmpty()) {
            System.err.print(Files.readString(directory.resolve("errors")));
        }
    }

    @Test
    void countsStayExactWhenAnInstanceIsKilledAndRejoins() throws Throwable {
        broker.createTopics("failover-in", "failover-out");
        ChildJvm first = startInstance("first");
        ChildJvm second = startInstance("second");
        send("failover-in");
        awaitExactCounts(first, second);

        first.ask("arm");
        send("failover-in");
        Eventually.holds(() -> assertThat(first.ask("trapped?")).isEqualTo("true"));
        first.close();
        Directories.copy(directory.resolve("first"), directory.resolve("control"));
        send("failover-in");
        awaitExactCounts(second);

        ChildJvm rejoined = startInstance("first");
        awaitExactCounts(rejoined, second);
        send("failover-in");
        awaitExactCounts(rejoined, second);
        second.stop();
        awaitExactCounts(rejoined);
        assertEachCountWasPublishedOnce("failover-out");
        rejoined.stop();

        // The control: the killed instance's files, less the mark that they are in doubt, do bring aborted writes back.
        assertThat(clearMarks(directory.resolve("control/failover"))).isEqualTo(1);
        ChildJvm control = startInstance("control");
        Eventually.holds(
                () -> assertThat(counts(control)).containsAllEntriesOf(expected).containsKey(GHOST + 0));
    }

    @Test
    void everyKindOfStoreStaysExactThroughKillsAndRebalancesWithNoRocksDb() throws Throwable {
        String classPath = ChildJvm.classPathWithout("rocksdbjni");
        try (EveryStoreRun run = new EveryStoreRun(broker, "every", directory)) {
            ChildJvm first = run.start(classPath, "first", "piotree", true);
            run.send();
            run.awaitExactResults();

            first.ask("arm");
            run.send();
            Eventually.holds(() -> assertThat(first.ask("trapped?")).isEqualTo("true"));
            assertThat(first.ask("ghost")).isEqualTo("true");
            assertThat(first.ask("committed ghost")).isEqualTo("false");
            first.close();
            ChildJvm restarted = run.start(classPath, "first", "piotree", true);
            run.awaitExactResults();
            assertThat(restarted.ask("ghost")).isEqualTo("false");
            assertThat(restarted.ask("restored")).isEqualTo("0");

            ChildJvm second = run.start(classPath, "second", "piotree", true);
            Eventually.holds(() -> assertThat(second.ask("tasks")).isEqualTo("1"));
            run.send();
            restarted.close();
            run.send();
            run.awaitExactResults();

            ChildJvm rejoined = run.start(classPath, "first", "piotree", true);
            Eventually.holds(() -> assertThat(rejoined.ask("tasks")).isEqualTo("1"));
            run.send();
            second.close();
            run.send();
            run.awaitExactResults();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {StreamsConfig.AT_LEAST_ONCE, StreamsConfig.EXACTLY_ONCE_V2})
    void aSwitchFromRocksDbRestoresNothingAndLosesNothing(String guarantee) throws Throwable {
        String app = guarantee;
        broker.createTopics(app + "-in", app + "-out");
        Properties ours = CountingApp.config(app, broker.address(), directory.toString());
        ours.put(StreamsConfig.PROCESSING_GUARANTEE_CONFIG, guarantee);
        Properties rocksDb = (Properties) ours.clone();
        rocksDb.remove(StreamsConfig.DSL_STORE_SUPPLIERS_CLASS_CONFIG);
        // So that it leaves its offsets in checkpoint files, as older releases did.
        rocksDb.put(StreamsConfig.UPGRADE_FROM_CONFIG, "4.2");

        runInThisJvm(app, rocksDb);
        assertThat(directory.resolve(app + "/0_0/.checkpoint")).exists();
        runInThisJvm(app, ours);
        assertThat(restored).hasValue(0);
        assertThat(directory.resolve(app + "/0_0/rocksdb/counts~replaced")).isNotEmptyDirectory();
        assertThat(directory.resolve(app + "/global/global/piotree.data")).exists();

        runInThisJvm(app, ours);
        assertThat(restored).as("records restored after a clean stop").hasValue(0);
    }

    @Test
    void theGuidesExampleCounts() throws Throwable {
        Matcher example = Pattern.compile("(?s)```java\n(import .*?)```")
                .matcher(Files.readString(Path.of("../docs/kafka-streams.md")));
        assertThat(example.find()).isTrue();
        Path source = Files.writeString(directory.resolve("WordCount.java"), example.group(1));
        broker.createTopics("words");
        broker.send("words", List.of("tree", "leaf", "tree"));

        ChildJvm child = start(source.toString(), broker.address(), directory.toString());
        List<String> lines = new ArrayList<>();
        while (!lines.containsAll(List.of("tree 2", "leaf 1"))) {
            lines.add(child.readLine());
            assertThat(lines).doesNotHaveDuplicates().isSubsetOf("tree 1", "tree 2", "leaf 1");
        }
        assertThat(directory.resolve("word-count/0_0/counts/piotree.data")).exists();
    }

    /** Counts one more batch, and checks the stores by both kinds of query. */
    private void runInThisJvm(String app, Properties config) throws Throwable {
        StreamsBuilder builder = CountingApp.topology(app);
        builder.globalTable(app + "-out", Consumed.with(Serdes.String(), Serdes.Long()), Materialized.as("global"));
        KafkaStreams streams = new KafkaStreams(builder.build(), config);
        restored.set(0);
        streams.setGlobalStateRestoreListener(new RestoreCounter());
        streams.start();
        try {
            String last = send(app + "-in");
            Eventually.holds(
                    () -> assertThat(CountingApp.entries(streams, STORE)).isEqualTo(expected));
            Eventually.holds(
                    () -> assertThat(CountingApp.entries(streams, "global")).isEqualTo(expected));
            QueryResult<Long> result = streams.query(
                            StateQueryRequest.inStore(STORE).withQuery(KeyQuery.<String, Long>withKey(last)))
                    .getOnlyPartitionResult();
            assertThat(result.getResult()).isEqualTo(expected.get(last));
            assertThat(result.getPosition().getTopics()).containsExactly(app + "-in");
        } finally {
            CountingApp.stop(streams);
        }
    }

    private final class RestoreCounter implements StateRestoreListener {
        @Override
        public void onRestoreStart(TopicPartition changelog, String store, long start, long end) {}

        @Override
        public void onBatchRestored(TopicPartition changelog, String store, long end, long records) {
            restored.addAndGet(store.equals(STORE) ? records : 0);
        }

        @Override
        public void onRestoreEnd(TopicPartition changelog, String store, long records) {}
    }

    /** Returns the last key. */
    private String send(String topic) throws Exception {
        List<String> keys = random.ints(1000, 0, 200).mapToObj(i -> "k" + i).toList();
        keys.forEach(key -> expected.merge(key, 1L, Long::sum));
        broker.send(topic, keys);
        return keys.get(keys.size() - 1);
    }

    /** Each instance has a share, and the shares make up the whole. */
    private void awaitExactCounts(ChildJvm... instances) throws Throwable {
        Eventually.holds(() -> {
            Map<String, Long> all = new TreeMap<>();
            for (ChildJvm instance : instances) {
                Map<String, Long> share = counts(instance);
                assertThat(share).isNotEmpty();
                share.forEach((key, count) -> all.merge(key, count, Long::sum));
            }
            assertThat(all).isEqualTo(expected);
        });
    }

    private void assertEachCountWasPublishedOnce(String topic) {
        Map<String, Long> seen = new HashMap<>();
        try (KafkaConsumer<String, Long> consumer = broker.consumer(topic, new LongDeserializer())) {
            while (!seen.equals(expected)) {
                for (ConsumerRecord<String, Long> count : consumer.poll(Duration.ofMillis(100))) {
                    assertThat(count.value()).as(count.key()).isEqualTo(seen.merge(count.key(), 1L, Long::sum));
                }
            }
        }
    }

    private static Map<String, Long> counts(ChildJvm instance) throws IOException {
        Map<String, Long> counts = new TreeMap<>();
        Pattern.compile("([\\w-]+)=(\\d+)")
                .matcher(instance.ask("counts"))
                .results()
                .forEach(entry -> counts.put(entry.group(1), Long.parseLong(entry.group(2))));
        return counts;
    }

    /** Returns how many of an instance's stores had aborted writes on disk. */
    private static int clearMarks(Path instance) throws IOException {
        int haunted = 0;
        for (String task : List.of("0_0", "0_1")) {
            Path store = instance.resolve(task).resolve(STORE);
            if (Files.exists(store)) {
                try (Trees trees = new Trees(store, MemoryBudget.of(4 << 20))) {
                    trees.writeLedger(trees.readLedger().with(Ledger.Status.COMMITTED));
                    haunted += trees.entries().get(Entries.bytes(GHOST + 0)) == null ? 0 : 1;
                }
            }
        }
        return haunted;
    }

    private ChildJvm startInstance(String name) throws IOException {
        return start(
                CountingApp.class.getName(),
                "failover",
                broker.address(),
                directory.resolve(name).toString());
    }

    private ChildJvm start(String... arguments) throws IOException {
        ChildJvm child = new ChildJvm(directory.resolve("errors"), arguments);
        children.add(child);
        return child;
    }
}
