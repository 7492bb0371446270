package io.piotree.micrometer;

import static java.util.Map.entry;
import static org.assertj.core.api.Assertions.assertThat;

import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.piotree.Codecs;
import io.piotree.Durability;
import io.piotree.KeyRange;
import io.piotree.PioStore;
import io.piotree.PioTree;
import io.piotree.Statistics;
import io.piotree.StoreOptions;
import java.lang.ref.WeakReference;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StoreMetricsTest {
    private final MeterRegistry registry = new SimpleMeterRegistry();

    @TempDir
    Path directory;

    /** The names are a promise to dashboards. */
    @Test
    void eachMeterReadsItsStatistic() {
        try (PioStore store = open()) {
            new StoreMetrics(store, "a").bindTo(registry);
            PioTree tree = put(store, 3000);
            store.checkpoint();
            IntStream.range(0, 70).forEach(i -> tree.get(Codecs.INT.encode(i * i % 50)));
            IntStream.range(0, 5).forEach(i -> tree.delete(Codecs.INT.encode(i)));
            tree.scan(KeyRange.all()).close();
            // Neither the binder nor anything else of the caller's is needed to keep the meters working.
            System.gc();

            Statistics now = store.statistics();
            Map<String, Number> expected = new HashMap<>(Map.ofEntries(
                    entry("operations get", 70),
                    entry("operations put", 3000),
                    entry("operations delete", 5),
                    entry("operations merge", now.merges()),
                    entry("expirations", now.expirations()),
                    entry("feed.size", now.feedBytes()),
                    entry("operations delete_range", 0),
                    entry("operations scan", 1),
                    entry("conflicts", now.conflicts()),
                    entry("cache.hits queue", now.queueHits()),
                    entry("cache.hits records", now.recordHits()),
                    entry("cache.hits segments", now.cacheHits()),
                    entry("cache.misses", now.cacheMisses()),
                    entry("io.requests read", now.reads()),
                    entry("io.requests flush_read", now.flushReads()),
                    entry("io.requests write", now.writes()),
                    entry("io.batches read", now.readBatches()),
                    entry("io.batches write", now.writeBatches()),
                    entry("io.transferred read", now.bytesRead()),
                    entry("io.transferred write", now.bytesWritten()),
                    entry("io.transferred log_write", now.logBytesWritten()),
                    entry("log.syncs", now.logSyncs()),
                    entry("flushes", now.flushes()),
                    entry("checkpoints", now.checkpoints()),
                    entry("stalls", now.stalls()),
                    entry("stall.time", (double) now.stallTime().toNanos() / 1e9),
                    entry("queue.fill", now.queueFill()),
                    entry("readers", 0),
                    entry("memory queue", now.queueBytes()),
                    entry("memory cache", now.cacheBytes()),
                    entry("memory reserved", now.reservedBytes()),
                    entry("memory.spare", now.spareBytes()),
                    entry("memory space_map", now.spaceMapBytes()),
                    entry("memory buffers", now.bufferBytes()),
                    entry("log.used", now.logBytes()),
                    entry("data.size", now.dataFileBytes()),
                    entry("data.used", now.usedDataBytes()),
                    entry("backend io_uring", 0),
                    entry("backend aio", 0),
                    entry("backend netty", 0),
                    entry("backend portable", 0)));
            expected.put("backend " + now.backend().name().toLowerCase(Locale.ROOT), 1);
            expected.replaceAll((name, number) -> number.doubleValue());
            assertThat(registry.getMeters().stream()
                            .collect(Collectors.toMap(StoreMetricsTest::label, StoreMetricsTest::value)))
                    .isEqualTo(expected);
        }
    }

    @Test
    void aClosedStoreIsLetGoAndItsMetersStayQuiet() {
        PioStore store = open();
        StoreMetrics metrics = new StoreMetrics(store, "a");
        metrics.bindTo(registry);
        put(store, 3);
        assertThat(puts("a")).isEqualTo(3);
        store.close();
        assertQuiet();

        WeakReference<PioStore> closed = new WeakReference<>(store);
        store = null;
        System.gc();
        assertThat(closed.get()).isNull();
        assertQuiet();
        metrics.close();
        assertThat(registry.getMeters()).isEmpty();
    }

    @Test
    void aReopenedStoreTakesOverItsNameAndNoOther(@TempDir Path elsewhere) {
        StoreMetrics first;
        try (PioStore store = open()) {
            first = new StoreMetrics(store, "a");
            first.bindTo(registry);
        }
        try (PioStore reopened = open();
                PioStore other = PioStore.open(elsewhere)) {
            new StoreMetrics(other, "b").bindTo(registry);
            try (StoreMetrics second = new StoreMetrics(reopened, "a")) {
                second.bindTo(registry);
                first.close();
                put(reopened, 2);
                put(other, 1);
                assertThat(puts("a")).isEqualTo(2);
            }
            assertThat(puts("b")).isEqualTo(1);
            assertThat(registry.getMeters())
                    .allMatch(meter -> "b".equals(meter.getId().getTag("store")));
        }
    }

    private void assertQuiet() {
        assertThat(puts("a")).isEqualTo(3);
        assertThat(registry.getMeters()).allMatch(meter -> value(meter).isNaN() != meter instanceof FunctionCounter);
    }

    private PioStore open() {
        return PioStore.open(directory, StoreOptions.defaults().withDurability(Durability.DEFERRED));
    }

    private double puts(String store) {
        return registry.get("piotree.operations")
                .tags("store", store, "type", "put")
                .functionCounter()
                .count();
    }

    private static PioTree put(PioStore store, int count) {
        PioTree tree = store.tree("t");
        IntStream.range(0, count).forEach(i -> tree.put(Codecs.INT.encode(i), new byte[100]));
        return tree;
    }

    private static String label(Meter meter) {
        return meter.getId().getName().substring("piotree.".length())
                + meter.getId().getTags().stream()
                        .filter(tag -> !tag.getKey().equals("store"))
                        .map(tag -> " " + tag.getValue())
                        .collect(Collectors.joining());
    }

    private static Double value(Meter meter) {
        return meter.measure().iterator().next().getValue();
    }
}
