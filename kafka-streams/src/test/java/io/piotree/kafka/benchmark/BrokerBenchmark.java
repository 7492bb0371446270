package io.piotree.kafka.benchmark;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.piotree.kafka.Broker;
import io.piotree.kafka.PioStores;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.SplittableRandom;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.utils.Utils;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.kstream.JoinWindows;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.SessionWindows;
import org.apache.kafka.streams.kstream.TimeWindows;

/** The same four operators as whole applications, on a broker in this JVM. See docs/kafka-streams.md. */
public final class BrokerBenchmark {
    private static final int RECORDS = 1_500_000;
    private static final int RECORDS_A_KEY = 4;
    private static final List<String> WORKS =
            List.of("Counts", "Windowed counts", "Session windows", "Stream-stream join");

    private BrokerBenchmark() {}

    public static void main(String[] arguments) throws Exception {
        if (arguments.length != 1) {
            System.err.println("usage: BrokerBenchmark DIRECTORY");
            System.exit(2);
        }
        run(Path.of(arguments[0]), RECORDS, System.out::println);
    }

    static void run(Path parent, int records, Consumer<String> rows) throws Exception {
        Path scratch = Files.createTempDirectory(Files.createDirectories(parent), "broker-");
        try (Broker broker = new Broker(scratch)) {
            fill(broker, "warm-up", records / 8);
            fill(broker, "timed", records);
            for (String work : WORKS) {
                double[] rates = new double[2];
                for (int side = 0; side < rates.length; side++) {
                    rate(broker, scratch, work, side == 0, "warm-up", records / 8);
                    rates[side] = rate(broker, scratch, work, side == 0, "timed", records);
                }
                rows.accept(Rows.of(work, rates[0], rates[1]));
            }
        } finally {
            Utils.delete(scratch.toFile());
        }
    }

    private static void fill(Broker broker, String topic, int records) throws Exception {
        broker.createTopics(topic);
        SplittableRandom random = new SplittableRandom(1);
        long epoch = System.currentTimeMillis() - records;
        List<ProducerRecord<String, String>> batch = new ArrayList<>();
        for (int i = 0; i < records; i++) {
            String key = new String(Counts.key(random.nextInt(records / RECORDS_A_KEY)), US_ASCII);
            batch.add(new ProducerRecord<>(
                    topic, null, epoch + i, key, new String(WindowsBenchmark.event(epoch + i), US_ASCII)));
            if (batch.size() == 50_000 || i == records - 1) {
                broker.sendAll(batch);
                batch.clear();
            }
        }
    }

    /** From the first record to the end of the close. */
    private static double rate(Broker broker, Path scratch, String work, boolean ours, String topic, int records)
            throws InterruptedException {
        CountDownLatch left = new CountDownLatch(records);
        AtomicLong start = new AtomicLong();
        StreamsBuilder builder = new StreamsBuilder();
        KStream<String, String> all = builder.<String, String>stream(topic).peek((key, value) -> {
            start.compareAndSet(0, System.nanoTime());
            left.countDown();
        });
        Duration span = Duration.ofMillis(records / RECORDS_A_KEY);
        KStream<?, ?> results = switch (WORKS.indexOf(work)) {
            case 0 -> all.groupByKey().count().toStream();
            case 1 ->
                all.groupByKey()
                        .windowedBy(TimeWindows.ofSizeWithNoGrace(span.multipliedBy(2)))
                        .count()
                        .toStream();
            case 2 ->
                all.groupByKey()
                        .windowedBy(SessionWindows.ofInactivityGapWithNoGrace(span))
                        .count()
                        .toStream();
            default ->
                all.filter((key, value) -> value.hashCode() % 2 == 0)
                        .join(
                                all.filter((key, value) -> value.hashCode() % 2 != 0),
                                String::concat,
                                JoinWindows.ofTimeDifferenceWithNoGrace(span));
        };
        results.foreach((key, value) -> {});
        Properties config = new Properties();
        config.put(StreamsConfig.APPLICATION_ID_CONFIG, topic + WORKS.indexOf(work) + ours);
        config.put(StreamsConfig.BOOTSTRAP_SERVERS_CONFIG, broker.address());
        config.put(StreamsConfig.STATE_DIR_CONFIG, scratch.resolve("state").toString());
        config.put(StreamsConfig.DEFAULT_KEY_SERDE_CLASS_CONFIG, Serdes.StringSerde.class);
        config.put(StreamsConfig.DEFAULT_VALUE_SERDE_CLASS_CONFIG, Serdes.StringSerde.class);
        if (ours) {
            config.put(StreamsConfig.DSL_STORE_SUPPLIERS_CLASS_CONFIG, PioStores.class);
        }
        try (KafkaStreams streams = new KafkaStreams(builder.build(), config)) {
            streams.start();
            while (!left.await(1, TimeUnit.SECONDS)) {
                if (streams.state().hasStartedOrFinishedShuttingDown()) {
                    throw new IllegalStateException(work + " has failed");
                }
            }
        }
        return records * 1e9 / (double) (System.nanoTime() - start.get());
    }
}
