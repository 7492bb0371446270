package io.piotree.kafka.state;

import java.nio.file.Path;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.processor.StateStoreContext;
import org.jspecify.annotations.Nullable;

/**
 * Where Kafka Streams has put a store, and under which rules.
 *
 * @param partition the task's, which is negative for a global store
 * @param changelog the topic that it can be rebuilt from, if it is known to have one
 * @param exactlyOnce whether its writes may be aborted, which a global store's never are
 * @param transactional whether it holds writes back until they commit. A global store may be given a whole topic before
 *     its first commit.
 */
public record Placement(
        String name,
        Layout.Kind kind,
        Path taskDirectory,
        int partition,
        @Nullable String changelog,
        boolean exactlyOnce,
        boolean transactional) {
    /** Ends the name of a directory whose plain name is RocksDB's. */
    static final String OURS = "~piotree";

    public static Placement of(String name, Layout.Kind kind, StateStoreContext context) {
        Map<String, Object> config = context.appConfigs();
        String key = StreamsConfig.TRANSACTIONAL_STATE_STORES_CONFIG;
        int partition = context.taskId().partition();
        // 3.9 has three names for it.
        boolean exactlyOnce = String.valueOf(config.get(StreamsConfig.PROCESSING_GUARANTEE_CONFIG))
                .startsWith("exactly_once");
        return new Placement(
                name,
                kind,
                context.stateDir().toPath().toAbsolutePath().normalize(),
                partition,
                KafkaInternals.changelogOf(name, context),
                exactlyOnce && partition >= 0,
                Release.HAS_TRANSACTIONS
                        && partition >= 0
                        && Boolean.TRUE.equals(ConfigDef.parseType(key, config.get(key), ConfigDef.Type.BOOLEAN)));
    }

    Path directory() {
        return taskDirectory.resolve(kind.isSegmentedInRocksDb() ? name + OURS : name);
    }

    Path rocksDbDirectory() {
        return (kind.isSegmentedInRocksDb() ? taskDirectory : rocksDbParent()).resolve(name);
    }

    Path rocksDbParent() {
        return taskDirectory.resolve("rocksdb");
    }

    boolean isGlobal() {
        return partition < 0;
    }

    /** Whether Kafka would take this store's having no offset for a crash, and wipe the task's other stores too. */
    boolean needsOffset() {
        return exactlyOnce && !startOfChangelog().isEmpty();
    }

    /** The offsets of a store that has applied nothing. */
    Map<TopicPartition, Long> startOfChangelog() {
        return changelog == null || isGlobal()
                ? Map.of()
                : Map.of(new TopicPartition(changelog, partition), KafkaInternals.NO_OFFSET);
    }

    /** What an instance's tasks have in common, and no other instance has: Kafka Streams holds a lock on it. */
    Path instanceDirectory() {
        return taskDirectory.resolve("..").normalize();
    }

    @Override
    public String toString() {
        return "State store " + name + " in " + taskDirectory;
    }
}
