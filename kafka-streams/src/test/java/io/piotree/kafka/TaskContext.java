package io.piotree.kafka;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.streams.StreamsMetrics;
import org.apache.kafka.streams.processor.CommitCallback;
import org.apache.kafka.streams.processor.StateRestoreCallback;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.processor.StateStoreContext;
import org.apache.kafka.streams.processor.TaskId;
import org.apache.kafka.streams.processor.api.MockProcessorContext;
import org.apache.kafka.streams.processor.api.RecordMetadata;
import org.apache.kafka.streams.processor.internals.InternalProcessorContext;
import org.apache.kafka.streams.processor.internals.StateRestoreCallbackAdapter;
import org.apache.kafka.streams.state.StoreSupplier;

/** Plays a task's part for one store. Kafka's own mock drops the restore callback, and knows of no changelog. */
public final class TaskContext implements StateStoreContext {
    public static final int PARTITION = 3;
    public static final TopicPartition CHANGELOG = new TopicPartition("changelog", PARTITION);

    /** The name of a sibling that has no changelog. */
    static final String UNLOGGED = "unlogged";

    private record Input(String topic, int partition, long offset) implements RecordMetadata {}

    private final StateStoreContext mock;

    private StateRestoreCallback callback;
    private RecordMetadata input;
    private CommitCallback afterCommit = () -> {};

    public TaskContext(Path taskDirectory, Map<String, ?> config) {
        taskDirectory.toFile().mkdirs();
        Properties properties = new Properties();
        properties.putAll(config);
        mock = new MockProcessorContext<>(properties, new TaskId(0, PARTITION), taskDirectory.toFile())
                .getStateStoreContext();
    }

    /** Opens a store that has {@link #CHANGELOG}. */
    public <S extends StateStore> S open(StoreSupplier<S> supplier) {
        S store = supplier.get();
        store.init(withChangelog(CHANGELOG.topic()), store);
        return store;
    }

    public <S extends StateStore> S openUnlogged(StoreSupplier<S> supplier) {
        S store = supplier.get();
        store.init(withChangelog(null), store);
        return store;
    }

    StateStoreContext withChangelog(String topic) {
        Class<?>[] types = {InternalProcessorContext.class};
        return (StateStoreContext) Proxy.newProxyInstance(getClass().getClassLoader(), types, (self, method, given) -> {
            if (method.getName().equals("changelogFor")) {
                return given[0].equals(UNLOGGED) ? null : topic;
            }
            // Each write asks, and the benchmarks are not to time reflection.
            if (method.getName().equals("recordMetadata")) {
                return recordMetadata();
            }
            if (method.getName().equals("currentSystemTimeMs")) {
                return 0L;
            }
            try {
                return StateStoreContext.class
                        .getMethod(method.getName(), method.getParameterTypes())
                        .invoke(this, given);
            } catch (InvocationTargetException e) {
                throw e.getCause();
            }
        });
    }

    /** The record that later writes are made for. A punctuator has a null topic. */
    public void processing(String topic, long offset) {
        input = new Input(topic, PARTITION, offset);
    }

    /** As a task does, with the callback by which some of RocksDB's stores keep their position. */
    public void commit(StateStore store, long offset) {
        store.commit(Map.of(CHANGELOG, offset));
        try {
            afterCommit.onCommit();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public void restore(List<ConsumerRecord<byte[], byte[]>> records) {
        StateRestoreCallbackAdapter.adapt(callback).restoreBatch(records);
    }

    public static ConsumerRecord<byte[], byte[]> change(long offset, byte[] key, byte[] value) {
        return new ConsumerRecord<>(CHANGELOG.topic(), PARTITION, offset, key, value);
    }

    @Override
    public void register(StateStore root, StateRestoreCallback restore) {
        callback = restore;
        afterCommit = () -> {};
    }

    @Override
    public void register(StateStore root, StateRestoreCallback restore, CommitCallback commit) {
        callback = restore;
        afterCommit = commit;
    }

    @Override
    public Optional<RecordMetadata> recordMetadata() {
        return Optional.ofNullable(input);
    }

    @Override
    public String applicationId() {
        return mock.applicationId();
    }

    @Override
    public TaskId taskId() {
        return mock.taskId();
    }

    @Override
    public Serde<?> keySerde() {
        return mock.keySerde();
    }

    @Override
    public Serde<?> valueSerde() {
        return mock.valueSerde();
    }

    @Override
    public File stateDir() {
        return mock.stateDir();
    }

    @Override
    public StreamsMetrics metrics() {
        return mock.metrics();
    }

    @Override
    public Map<String, Object> appConfigs() {
        return new HashMap<>(mock.appConfigs());
    }

    @Override
    public Map<String, Object> appConfigsWithPrefix(String prefix) {
        return mock.appConfigsWithPrefix(prefix);
    }
}
