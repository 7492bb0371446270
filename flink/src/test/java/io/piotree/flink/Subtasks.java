package io.piotree.flink;

import static org.assertj.core.api.Assertions.assertThat;

import io.piotree.flink.sync.SyncBackend;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.common.typeutils.base.IntSerializer;
import org.apache.flink.runtime.state.CheckpointableKeyedStateBackend;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;
import org.apache.flink.runtime.state.KeyGroupedInternalPriorityQueue;
import org.apache.flink.runtime.state.KeyedStateBackend;
import org.apache.flink.runtime.state.KeyedStateHandle;
import org.apache.flink.runtime.state.StateBackend;
import org.apache.flink.runtime.state.VoidNamespace;
import org.apache.flink.runtime.state.VoidNamespaceSerializer;
import org.apache.flink.streaming.api.operators.TimerHeapInternalTimer;
import org.apache.flink.streaming.api.operators.TimerSerializer;

/** The subtasks of one operator, with a value, a list, a map and timers for each key. */
final class Subtasks implements AutoCloseable {
    static final int KEYS = 150;

    private static final ValueStateDescriptor<String> VALUE = new ValueStateDescriptor<>("value", Types.STRING);
    private static final ListStateDescriptor<String> LIST = new ListStateDescriptor<>("list", Types.STRING);
    private static final MapStateDescriptor<Integer, String> MAP =
            new MapStateDescriptor<>("map", Types.INT, Types.STRING);

    /** What they should hold. */
    record Model(
            Map<Integer, String> values,
            Map<Integer, List<String>> lists,
            Map<List<Integer>, String> entries,
            Set<List<Long>> timers) {
        Model() {
            this(new HashMap<>(), new HashMap<>(), new HashMap<>(), new HashSet<>());
        }

        Model copy() {
            return new Model(
                    new HashMap<>(values), new HashMap<>(lists), new HashMap<>(entries), new HashSet<>(timers));
        }
    }

    final List<CheckpointableKeyedStateBackend<Integer>> backends = new ArrayList<>();
    final Model model;

    private final List<KeyGroupedInternalPriorityQueue<TimerHeapInternalTimer<Integer, VoidNamespace>>> timers =
            new ArrayList<>();

    Subtasks(Slot slot, StateBackend backend, int parallelism, List<KeyedStateHandle> restored, Model model)
            throws Exception {
        this.model = model.copy();
        for (int i = 0; i < parallelism; i++) {
            backends.add(slot.open(
                    backend,
                    KeyGroupRangeAssignment.computeKeyGroupRangeForOperatorIndex(Slot.KEY_GROUPS, parallelism, i),
                    restored));
            timers.add(backends.get(i)
                    .create("timers", new TimerSerializer<>(IntSerializer.INSTANCE, VoidNamespaceSerializer.INSTANCE)));
        }
    }

    void write(SplittableRandom random) throws Exception {
        int key = random.nextInt(random.nextBoolean() ? KEYS : 5);
        int subtask = subtaskOf(key);
        KeyedStateBackend<Integer> backend = backends.get(subtask);
        // Some are long enough to cut a list into parts.
        String text = "," + random.nextInt() + "+".repeat(random.nextInt(12) == 0 ? 3000 : 0);
        int entry = random.nextInt(6);
        long time = random.nextInt(20);
        switch (random.nextInt(16)) {
            case 0, 1, 2 -> {
                Slot.state(backend, key, VALUE).update(text);
                model.values().put(key, text);
            }
            case 3 -> {
                Slot.state(backend, key, VALUE).clear();
                model.values().remove(key);
            }
            case 4, 5, 6, 7, 8 -> {
                Slot.state(backend, key, LIST).add(text);
                model.lists()
                        .merge(
                                key,
                                List.of(text),
                                (old, more) -> Stream.concat(old.stream(), more.stream())
                                        .toList());
            }
            case 9 -> {
                if (random.nextInt(4) == 0) {
                    List<String> elements = random.nextBoolean() ? List.of() : List.of(text, "");
                    Slot.state(backend, key, LIST).update(elements);
                    model.lists().compute(key, (same, old) -> elements.isEmpty() ? null : elements);
                }
            }
            case 10, 11 -> {
                Slot.state(backend, key, MAP).put(entry, entry == 0 ? null : text);
                model.entries().put(List.of(key, entry), entry == 0 ? null : text);
            }
            case 12 -> {
                Slot.state(backend, key, MAP).clear();
                model.entries().keySet().removeIf(each -> each.get(0) == key);
            }
            case 13, 14 -> {
                timers.get(subtask).add(new TimerHeapInternalTimer<>(time, key, VoidNamespace.INSTANCE));
                model.timers().add(List.of((long) key, time));
            }
            default -> {
                TimerHeapInternalTimer<Integer, VoidNamespace> first =
                        timers.get(subtask).poll();
                assertThat(first == null || model.timers().remove(List.of((long) first.getKey(), first.getTimestamp())))
                        .isTrue();
            }
        }
    }

    void assertMatchesModel() throws Exception {
        Model found = new Model();
        for (int key = 0; key < KEYS; key++) {
            KeyedStateBackend<Integer> backend = backends.get(subtaskOf(key));
            String value = Slot.state(backend, key, VALUE).value();
            if (value != null) {
                found.values().put(key, value);
            }
            Iterable<String> list = Slot.state(backend, key, LIST).get();
            if (list != null && list.iterator().hasNext()) {
                found.lists()
                        .put(
                                key,
                                StreamSupport.stream(list.spliterator(), false).toList());
            }
            for (Map.Entry<Integer, String> entry :
                    Slot.state(backend, key, MAP).entries()) {
                found.entries().put(List.of(key, entry.getKey()), entry.getValue());
            }
        }
        List<Integer> withLists = new ArrayList<>();
        for (int i = 0; i < backends.size(); i++) {
            for (int group : backends.get(i).getKeyGroupRange()) {
                timers.get(i)
                        .getSubsetForKeyGroup(group)
                        .forEach(timer -> found.timers().add(List.of((long) timer.getKey(), timer.getTimestamp())));
            }
            // RocksDB's list of several states' keys has some twice.
            try (Stream<Integer> keys =
                    backends.get(i).getKeys(List.of("list", "absent", "map"), VoidNamespace.INSTANCE)) {
                (backends.get(i) instanceof SyncBackend<?> ? keys : keys.distinct()).forEach(withLists::add);
            }
        }
        assertThat(found.equals(model))
                .as(() -> (found + " is not " + model).replace("+".repeat(3000), "+"))
                .isTrue();
        assertThat(withLists)
                .containsExactlyInAnyOrderElementsOf(Stream.concat(
                                model.lists().keySet().stream(),
                                model.entries().keySet().stream().map(each -> each.get(0)))
                        .distinct()
                        .toList());
    }

    private int subtaskOf(int key) {
        return KeyGroupRangeAssignment.assignKeyToParallelOperator(key, Slot.KEY_GROUPS, backends.size());
    }

    @Override
    public void close() {
        backends.forEach(KeyedStateBackend::dispose);
    }
}
