package io.piotree.flink;

import static org.assertj.core.api.Assertions.assertThat;

import io.piotree.flink.checkpoint.Sizes;
import java.nio.file.Path;
import java.util.List;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.common.typeutils.base.IntSerializer;
import org.apache.flink.runtime.state.CheckpointableKeyedStateBackend;
import org.apache.flink.runtime.state.IncrementalRemoteKeyedStateHandle;
import org.apache.flink.runtime.state.InternalPriorityQueue;
import org.apache.flink.runtime.state.KeyedStateBackend;
import org.apache.flink.runtime.state.KeyedStateHandle;
import org.apache.flink.runtime.state.SharedStateRegistry;
import org.apache.flink.runtime.state.SharedStateRegistryImpl;
import org.apache.flink.runtime.state.VoidNamespace;
import org.apache.flink.runtime.state.VoidNamespaceSerializer;
import org.apache.flink.streaming.api.operators.TimerHeapInternalTimer;
import org.apache.flink.streaming.api.operators.TimerSerializer;

/** What the checkpoint of each released format holds: two slices, and a delta with every kind of write. */
final class GoldenCheckpoint {
    static final String MANIFEST = "manifest";

    private static final ValueStateDescriptor<String> VALUE = new ValueStateDescriptor<>("value", Types.STRING);
    private static final ListStateDescriptor<String> LIST = new ListStateDescriptor<>("list", Types.STRING);
    private static final MapStateDescriptor<Integer, String> MAP =
            new MapStateDescriptor<>("map", Types.INT, Types.STRING);
    private static final String LONG = "x".repeat(9000);

    private GoldenCheckpoint() {}

    static Path fileOf(int format) {
        return Path.of("src/test/golden/checkpoint-" + format + ".zip");
    }

    static IncrementalRemoteKeyedStateHandle take(Slot slot) throws Exception {
        SharedStateRegistry registry = new SharedStateRegistryImpl();
        CheckpointableKeyedStateBackend<Integer> backend =
                slot.open(Slot.backend(new Sizes(5000, 8, 1 << 20)), Slot.ALL, List.of());
        Slot.state(backend, 1, VALUE).update("one");
        Slot.state(backend, 2, VALUE).update("two");
        Slot.state(backend, 1, LIST).add(LONG);
        Slot.state(backend, 1, MAP).put(1, null);
        timersOf(backend).add(new TimerHeapInternalTimer<>(7, 1, VoidNamespace.INSTANCE));
        slot.checkpoint(backend, 1, registry);
        Slot.state(backend, 2, VALUE).clear();
        Slot.state(backend, 1, LIST).add("short");
        Slot.state(backend, 1, MAP).put(2, "two");
        KeyedStateHandle checkpoint = slot.checkpoint(backend, 2, registry);
        backend.dispose();
        return (IncrementalRemoteKeyedStateHandle) checkpoint;
    }

    static void assertIsHeldBy(CheckpointableKeyedStateBackend<Integer> backend) throws Exception {
        assertThat(Slot.state(backend, 1, VALUE).value()).isEqualTo("one");
        assertThat(Slot.state(backend, 2, VALUE).value()).isNull();
        assertThat(Slot.state(backend, 1, LIST).get()).containsExactly(LONG, "short");
        assertThat(Slot.state(backend, 1, MAP).entries())
                .map(each -> each.getKey() + "=" + each.getValue())
                .containsExactly("1=null", "2=two");
        assertThat(timersOf(backend).poll()).isEqualTo(new TimerHeapInternalTimer<>(7, 1, VoidNamespace.INSTANCE));
    }

    private static InternalPriorityQueue<TimerHeapInternalTimer<Integer, VoidNamespace>> timersOf(
            KeyedStateBackend<Integer> backend) {
        return backend.create(
                "timers", new TimerSerializer<>(IntSerializer.INSTANCE, VoidNamespaceSerializer.INSTANCE));
    }
}
