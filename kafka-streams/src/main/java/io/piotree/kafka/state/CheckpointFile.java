package io.piotree.kafka.state;

import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.streams.state.internals.OffsetCheckpoint;

/** Where Kafka keeps a task's offsets up to 4.2. It reads the file once the task's stores have opened. */
record CheckpointFile(Placement placement) {
    /** The store's. None is {@link KafkaInternals#NO_OFFSET}. */
    Map<TopicPartition, Long> offsets() throws IOException {
        Map<TopicPartition, Long> offsets = new HashMap<>(file().read());
        offsets.entrySet().removeIf(each -> !isOwn(each.getKey()) || each.getValue() < 0);
        return offsets;
    }

    /** Replaces the store's. */
    void set(Map<TopicPartition, Long> offsets) throws IOException {
        Map<TopicPartition, Long> before = file().read();
        Map<TopicPartition, Long> all = new HashMap<>(before);
        all.keySet().removeIf(this::isOwn);
        all.putAll(offsets);
        if (!all.equals(before)) {
            file().write(all);
        }
    }

    private boolean isOwn(TopicPartition partition) {
        return partition.topic().equals(placement.changelog());
    }

    private OffsetCheckpoint file() {
        return new OffsetCheckpoint(
                placement.taskDirectory().resolve(".checkpoint").toFile());
    }
}
