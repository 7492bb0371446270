package io.piotree.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Random;
import java.util.TreeMap;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.TopologyTestDriver;

/** The input of an {@link EveryStoreApp} on a broker, and the check of its output against RocksDB's with no crash. */
final class EveryStoreRun implements AutoCloseable {
    static final int BATCH = 300;

    private final Broker broker;
    private final String app;
    private final Path directory;
    private final Random random = new Random(1);
    private final List<TopologyTestDriver> references = new ArrayList<>();
    private final List<String> expected = new ArrayList<>();
    private final List<String> found = new ArrayList<>();
    private final List<ChildJvm> children = new ArrayList<>();
    private final KafkaConsumer<String, String> output;

    // Brokers delete what is a week old.
    private long now = System.currentTimeMillis() - Duration.ofHours(2).toMillis();

    EveryStoreRun(Broker broker, String app, Path directory) throws Exception {
        this.broker = broker;
        this.app = app;
        this.directory = directory;
        broker.createTopics(app + "-in", app + "-out");
        output = broker.consumer(app + "-out", new StringDeserializer());
        for (int partition = 0; partition < 2; partition++) {
            Properties config = new Properties();
            config.putAll(EveryStoreApp.COMMON);
            config.put(
                    StreamsConfig.STATE_DIR_CONFIG,
                    directory.resolve("reference" + partition).toString());
            references.add(new TopologyTestDriver(EveryStoreApp.topology(app, false), config));
        }
    }

    /** Starts an instance on a class path. The last arguments are as {@link EveryStoreApp#main} has them. */
    ChildJvm start(String classPath, String instance, String stores, boolean held) throws IOException {
        ChildJvm child = new ChildJvm(
                directory.resolve("errors"),
                "--class-path=" + classPath,
                EveryStoreApp.class.getName(),
                app,
                broker.address(),
                directory.resolve(instance).toString(),
                stores,
                String.valueOf(held));
        children.add(child);
        return child;
    }

    void send() throws Exception {
        List<ProducerRecord<String, String>> records = new ArrayList<>();
        for (int i = 0; i < BATCH; i++) {
            int key = random.nextInt(30);
            now += 1 + random.nextInt(2000);
            records.add(new ProducerRecord<>(app + "-in", key % 2, now, "k" + key, "v" + random.nextInt(1000)));
        }
        for (ProducerRecord<String, String> record : records) {
            TopologyTestDriver reference = references.get(record.partition());
            reference
                    .createInputTopic(record.topic(), new StringSerializer(), new StringSerializer())
                    .pipeInput(record.key(), record.value(), record.timestamp());
            reference
                    .createOutputTopic(app + "-out", new StringDeserializer(), new StringDeserializer())
                    .readKeyValuesToList()
                    .forEach(result -> expected.add(result.key + " " + result.value));
        }
        broker.sendAll(records);
    }

    /** Each result must have been published, and once. */
    void awaitExactResults() throws Throwable {
        Eventually.holds(() -> {
            output.poll(Duration.ofMillis(100)).forEach(result -> found.add(result.key() + " " + result.value()));
            assertThat(found.size()).isGreaterThanOrEqualTo(expected.size());
        });
        assertThat(expected.stream().map(result -> result.split(" ", 2)[0]).distinct())
                .hasSize(6);
        Map<String, Integer> excess = new TreeMap<>();
        found.forEach(result -> excess.merge(result, 1, Integer::sum));
        expected.forEach(result -> excess.merge(result, -1, Integer::sum));
        excess.values().removeIf(count -> count == 0);
        assertThat(excess).isEmpty();
    }

    @Override
    public void close() throws IOException {
        children.forEach(ChildJvm::close);
        references.forEach(TopologyTestDriver::close);
        output.close();
        System.err.print(Files.readString(directory.resolve("errors")));
    }
}
