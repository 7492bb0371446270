package io.piotree.kafka.benchmark;

import static io.piotree.kafka.TaskContext.CHANGELOG;
import static java.nio.charset.StandardCharsets.US_ASCII;

import io.piotree.instruments.memory.Reclaims;
import io.piotree.kafka.TaskContext;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.UUID;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.state.KeyValueBytesStoreSupplier;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;

/** Drives one store as a counting task does, and checks each of its answers against a model. */
final class Counts {
    /** A UUID as text; a timestamp and a count. */
    static final int ENTRY_BYTES = 36 + 8 + 8;

    /** Kafka Streams' max.poll.records. */
    private static final int BATCH = 1000;

    private final KeyValueBytesStoreSupplier supplier;
    private final Path directory;
    private final TaskContext context;
    private final int[] model;
    private final SplittableRandom random = new SplittableRandom(1);
    private KeyValueStore<Bytes, byte[]> store;
    private long offset;

    Counts(KeyValueBytesStoreSupplier supplier, Path directory, Map<String, ?> config, int keys) {
        this.supplier = supplier;
        this.directory = directory;
        context = new TaskContext(directory, config);
        model = new int[keys];
        Arrays.setAll(model, id -> 1 + id % 1000);
    }

    void open() {
        store = context.openUnlogged(supplier);
    }

    void close() {
        if (store != null) {
            store.close();
        }
    }

    /** Fills an empty store from a compacted changelog, and closes it, so nothing is left in memory. Returns a rate. */
    double restore() {
        long start = System.nanoTime();
        open();
        for (int first = 0; first < model.length; first += BATCH) {
            List<ConsumerRecord<byte[], byte[]>> batch = new ArrayList<>(BATCH);
            for (int id = first; id < Math.min(first + BATCH, model.length); id++) {
                batch.add(TaskContext.change(offset++, key(id), value(id)));
            }
            context.restore(batch);
        }
        store.commit(Map.of(CHANGELOG, offset - 1));
        close();
        return model.length * 1e9 / (System.nanoTime() - start);
    }

    /** Raises so many counts at random, without reading them. */
    void overwrite(int records) {
        for (int i = 0; i < records; i++) {
            int id = random.nextInt(model.length);
            context.processing("input", offset++);
            model[id]++;
            store.put(Bytes.wrap(key(id)), value(id));
        }
        store.commit(Map.of(CHANGELOG, offset - 1));
    }

    /** Gets and puts a count for each record, for about so long, and commits. Returns how many there were. */
    long count(boolean skewed, long nanos) {
        long start = System.nanoTime();
        long first = offset;
        do {
            int id = skewed ? zipf() : random.nextInt(model.length);
            Bytes key = Bytes.wrap(key(id));
            context.processing("input", offset++);
            if (!Arrays.equals(store.get(key), value(id))) {
                throw new IllegalStateException(directory + " has the wrong count for " + key);
            }
            model[id]++;
            store.put(key, value(id));
        } while (System.nanoTime() - start < nanos);
        store.commit(Map.of(CHANGELOG, offset - 1));
        return offset - first;
    }

    /** Brings the store into the spare memory that it uses: piotree's own, or the page cache. */
    void warm() {
        if (!supplier.metricsScope().equals("piotree")) {
            Reclaims.readFiles(directory);
            return;
        }
        try (KeyValueIterator<Bytes, byte[]> all = store.all()) {
            all.forEachRemaining(entry -> {});
        }
    }

    void checkAll() {
        long difference = 0;
        for (int id = 0; id < model.length; id++) {
            difference += hash(key(id), value(id));
        }
        try (KeyValueIterator<Bytes, byte[]> all = store.all()) {
            while (all.hasNext()) {
                KeyValue<Bytes, byte[]> entry = all.next();
                difference -= hash(entry.key.get(), entry.value);
            }
        }
        if (difference != 0) {
            throw new IllegalStateException(directory + " does not hold what was written to it");
        }
    }

    /**
     * The rank's logarithm is uniform, which is Zipf's law with exponent 1. A prime scatters the ranks over the ids.
     */
    private int zipf() {
        long rank = (long) Math.pow(model.length + 1.0, random.nextDouble());
        return (int) (rank * Integer.MAX_VALUE % model.length);
    }

    private byte[] value(int id) {
        return ByteBuffer.allocate(16).putLong(id).putLong(model[id]).array();
    }

    static byte[] key(int id) {
        SplittableRandom bits = new SplittableRandom(id);
        return new UUID(bits.nextLong(), bits.nextLong()).toString().getBytes(US_ASCII);
    }

    private static long hash(byte[] key, byte[] value) {
        return new SplittableRandom(((long) Arrays.hashCode(key) << 32) ^ Arrays.hashCode(value)).nextLong();
    }
}
