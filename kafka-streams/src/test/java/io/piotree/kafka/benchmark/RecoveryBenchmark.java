package io.piotree.kafka.benchmark;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.piotree.kafka.PioStores;
import io.piotree.kafka.TaskContext;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.common.utils.Utils;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.state.KeyValueStore;

/** Times a store's open after a kill under exactly-once, with writes held back. See docs/kafka-streams.md. */
public final class RecoveryBenchmark {
    private static final int KEYS = 1_000_000_000 / Counts.ENTRY_BYTES;
    private static final int RECORDS_A_COMMIT = 10_000;
    private static final int KILLS = 5;

    private RecoveryBenchmark() {}

    /** Takes a directory. Its children also take the number of keys. */
    public static void main(String[] arguments) throws IOException {
        if (arguments.length == 2) {
            work(Path.of(arguments[0]), Integer.parseInt(arguments[1]));
        } else if (arguments.length == 1) {
            System.out.println("Seconds from a new JVM's opening of the store to its first commit: "
                    + run(Path.of(arguments[0]), KEYS, KILLS));
        } else {
            System.err.println("usage: RecoveryBenchmark DIRECTORY");
            System.exit(2);
        }
    }

    /** Each child is killed at random, once it has written about as much as the log holds. */
    static List<Double> run(Path parent, int keys, int kills) throws IOException {
        Path scratch = Files.createTempDirectory(Files.createDirectories(parent), "recovery-");
        Random random = new Random(1);
        List<Double> seconds = new ArrayList<>();
        try {
            for (int life = 0; life <= kills; life++) {
                Process child = new ProcessBuilder(
                                Path.of(System.getProperty("java.home"), "bin", "java")
                                        .toString(),
                                "-Xmx1g",
                                "-cp",
                                System.getProperty("java.class.path"),
                                RecoveryBenchmark.class.getName(),
                                scratch.resolve("0_3").toString(),
                                String.valueOf(keys))
                        .redirectError(ProcessBuilder.Redirect.INHERIT)
                        .start();
                try (BufferedReader commits = child.inputReader(UTF_8)) {
                    seconds.add(Math.round(Long.parseLong(commits.readLine()) / 1e7) / 100.0);
                    for (int left = (keys + random.nextInt(keys)) / 10 / RECORDS_A_COMMIT; left >= 0; left--) {
                        requireNonNull(commits.readLine(), "the child has ended");
                    }
                } finally {
                    child.destroyForcibly().onExit().join();
                }
            }
        } finally {
            Utils.delete(scratch.toFile());
        }
        return seconds.subList(1, seconds.size());
    }

    /** Prints the time at each commit. Record n sets one key to n, so the offset says what the store must hold. */
    private static void work(Path directory, int keys) {
        TaskContext context = new TaskContext(
                directory,
                Map.of(
                        StreamsConfig.PROCESSING_GUARANTEE_CONFIG,
                        StreamsConfig.EXACTLY_ONCE_V2,
                        StreamsConfig.TRANSACTIONAL_STATE_STORES_CONFIG,
                        true));
        long start = System.nanoTime();
        KeyValueStore<Bytes, byte[]> store = context.open(PioStores.persistentTimestampedKeyValueStore("counts"));
        long next = Math.max(0, store.committedOffset(TaskContext.CHANGELOG) + 1);
        for (; next < keys; next++) {
            context.restore(List.of(TaskContext.change(next, Counts.key((int) next), value(next))));
        }
        if (!Arrays.equals(store.get(key(next - 1, keys)), value(next - 1))
                || !Arrays.equals(store.get(key(next, keys)), value(next - keys))) {
            throw new IllegalStateException("the store is not as of its offset");
        }
        for (; !System.out.checkError(); next++) {
            store.put(key(next, keys), value(next));
            if (next % RECORDS_A_COMMIT == 0) {
                context.commit(store, next);
                System.out.println(System.nanoTime() - start);
            }
        }
    }

    private static Bytes key(long record, int keys) {
        return Bytes.wrap(Counts.key((int) (record % keys)));
    }

    private static byte[] value(long record) {
        return ByteBuffer.allocate(16).putLong(record).putLong(record).array();
    }
}
