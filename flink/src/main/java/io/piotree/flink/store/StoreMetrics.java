package io.piotree.flink.store;

import io.piotree.Statistics;
import java.util.Map;
import java.util.function.Function;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.metrics.MetricGroup;

/** A store's {@link Statistics}, among its operator's metrics. */
public final class StoreMetrics {
    private static final Map<String, Function<Statistics, Number>> GAUGES = Map.ofEntries(
            Map.entry("gets", Statistics::gets),
            Map.entry("puts", Statistics::puts),
            Map.entry("merges", Statistics::merges),
            Map.entry("deletes", Statistics::deletes),
            Map.entry("scans", Statistics::scans),
            Map.entry("hitRate", Statistics::hitRate),
            Map.entry("reads", Statistics::reads),
            Map.entry("readBatches", Statistics::readBatches),
            Map.entry("bytesRead", Statistics::bytesRead),
            Map.entry("bytesWritten", now -> now.bytesWritten() + now.logBytesWritten()),
            Map.entry("flushes", Statistics::flushes),
            Map.entry("stallMillis", now -> now.stallTime().toMillis()),
            Map.entry("queueFill", Statistics::queueFill),
            Map.entry("openReaders", Statistics::openReaders),
            Map.entry("memoryBytes", Statistics::memoryBytes),
            Map.entry("spareBytes", Statistics::spareBytes),
            Map.entry("dataFileBytes", Statistics::dataFileBytes),
            Map.entry("usedDataBytes", Statistics::usedDataBytes));

    private StoreMetrics() {}

    public static void register(LocalStore store, MetricGroup operator) {
        MetricGroup group = operator.addGroup("piotree");
        GAUGES.forEach((name, reading) -> group.gauge(name, (Gauge<Number>) () -> reading.apply(store.statistics())));
    }
}
