package io.piotree.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.StringReader;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.ExecutionException;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import kafka.tools.StorageTool;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.common.utils.Time;

/** A real Kafka broker in this JVM, which listens on loopback only. Its topics have two partitions. */
public final class Broker implements AutoCloseable {
    private static final String HOST = "127.0.0.1";

    private final String address;
    private final KafkaRaftServer server;
    private final KafkaProducer<String, String> producer;

    public Broker(Path directory) throws IOException {
        String controller;
        try (ServerSocket first = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
                ServerSocket second = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            address = HOST + ":" + first.getLocalPort();
            controller = HOST + ":" + second.getLocalPort();
        }
        String settings = """
                process.roles=broker,controller
                node.id=1
                listeners=PLAINTEXT://%1$s,CONTROLLER://%2$s
                advertised.listeners=PLAINTEXT://%1$s
                controller.listener.names=CONTROLLER
                controller.quorum.voters=1@%2$s
                log.dirs=%3$s
                log.cleaner.dedupe.buffer.size=2097152
                offsets.topic.num.partitions=1
                offsets.topic.replication.factor=1
                transaction.state.log.num.partitions=1
                transaction.state.log.replication.factor=1
                transaction.state.log.min.isr=1
                transaction.abort.timed.out.transaction.cleanup.interval.ms=250
                group.initial.rebalance.delay.ms=0
                group.min.session.timeout.ms=1000
                """.formatted(address, controller, directory.resolve("data"));
        Path file = Files.writeString(directory.resolve("server.properties"), settings);
        String[] format = {"format", "--cluster-id=" + Uuid.randomUuid(), "--config=" + file};
        assertThat(StorageTool.execute(format, new PrintStream(OutputStream.nullOutputStream())))
                .isZero();
        Properties properties = new Properties();
        properties.load(new StringReader(settings));
        server = new KafkaRaftServer(KafkaConfig.fromProps(properties), Time.SYSTEM);
        server.startup();
        // A new topic can refuse the first of several batches and take the second, after which the first never fits.
        Map<String, Object> config = Map.of("bootstrap.servers", address, "max.in.flight.requests.per.connection", 1);
        producer = new KafkaProducer<>(config, new StringSerializer(), new StringSerializer());
    }

    public String address() {
        return address;
    }

    public void createTopics(String... names) throws ExecutionException, InterruptedException {
        try (Admin admin = Admin.create(Map.of("bootstrap.servers", address))) {
            admin.createTopics(Arrays.stream(names)
                            .map(name -> new NewTopic(name, 2, (short) 1))
                            .toList())
                    .all()
                    .get();
        }
    }

    /** Each key is also its record's value. */
    void send(String topic, List<String> keys) throws ExecutionException, InterruptedException {
        sendAll(keys.stream().map(key -> new ProducerRecord<>(topic, key, key)).toList());
    }

    public void sendAll(List<ProducerRecord<String, String>> records) throws ExecutionException, InterruptedException {
        for (var sent : records.stream().map(producer::send).toList()) {
            sent.get();
        }
    }

    /** Reads a topic's committed records from its start. */
    <V> KafkaConsumer<String, V> consumer(String topic, Deserializer<V> values) {
        KafkaConsumer<String, V> consumer = new KafkaConsumer<>(
                Map.of(
                        "bootstrap.servers",
                        address,
                        "isolation.level",
                        "read_committed",
                        "auto.offset.reset",
                        "earliest"),
                new StringDeserializer(),
                values);
        consumer.assign(List.of(new TopicPartition(topic, 0), new TopicPartition(topic, 1)));
        return consumer;
    }

    @Override
    public void close() {
        producer.close();
        server.shutdown();
        server.awaitShutdown();
    }
}
