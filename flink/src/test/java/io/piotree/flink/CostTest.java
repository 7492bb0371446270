package io.piotree.flink;

import static org.assertj.core.api.Assertions.assertThat;

import io.piotree.flink.checkpoint.Sizes;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.StreamSupport;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.state.State;
import org.apache.flink.api.common.state.StateDescriptor;
import org.apache.flink.api.common.state.StateTtlConfig;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.runtime.state.CheckpointableKeyedStateBackend;
import org.apache.flink.runtime.state.IncrementalKeyedStateHandle;
import org.apache.flink.runtime.state.KeyedStateHandle;
import org.apache.flink.runtime.state.SharedStateRegistry;
import org.apache.flink.runtime.state.SharedStateRegistryImpl;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What things cost in bytes and entries, by count and never by the clock. */
class CostTest {
    private static final ValueStateDescriptor<byte[]> VALUE = new ValueStateDescriptor<>("value", byte[].class);
    private static final PioStateBackend BACKEND = Slot.backend(new Sizes(100_000, 8, 1 << 20));

    private final SplittableRandom random = new SplittableRandom(1);
    private final SharedStateRegistry registry = new SharedStateRegistryImpl();

    private Slot slot;
    private CheckpointableKeyedStateBackend<Integer> backend;
    private long id;

    @BeforeEach
    void open(@TempDir Path directory) throws Exception {
        slot = new Slot(directory, 2 << 20);
        backend = slot.open(BACKEND, Slot.ALL, List.of());
    }

    @AfterEach
    void close() throws IOException {
        backend.dispose();
        slot.close();
    }

    @Test
    void checkpointsWriteInProportionToWhatChangedAndKeepLittleThatIsDead() throws Exception {
        put(20_000, IntStream.range(0, 20_000));
        long full = checkpoint().getStateSize();
        assertThat(checkpoint().getCheckpointedSize()).as("after no write").isLessThan(3000);
        LongSummaryStatistics written = new LongSummaryStatistics();
        for (int i = 0; i < 250; i++) {
            put(200, random.ints(0, 20_000));
            KeyedStateHandle checkpoint = checkpoint();
            written.accept(checkpoint.getCheckpointedSize());
            assertThat(checkpoint.getStateSize()).isLessThan(full * 5 / 2);
            assertThat(((IncrementalKeyedStateHandle) checkpoint).getSharedStateHandles())
                    .hasSizeLessThan(60);
        }
        assertThat(written.getAverage())
                .as("after 1% were written, with few deltas allowed")
                .isLessThan(full * 0.05);
        assertThat(written.getMax()).isLessThan(full * 3 / 5);
    }

    @Test
    void aStateThatGrowsFastIsWrittenOnce() throws Exception {
        put(100, IntStream.range(0, 100));
        checkpoint();
        put(5000, IntStream.range(100, 20_000));
        long grown = checkpoint().getCheckpointedSize();
        assertThat(checkpoint().getCheckpointedSize()).isLessThan(grown / 100);
    }

    @Test
    void aHotKeyIsWrittenOnce() throws Exception {
        put(20_000, IntStream.range(0, 20_000));
        checkpoint();
        put(20_000, random.ints(0, 10));
        assertThat(checkpoint().getCheckpointedSize()).isLessThan(5000);
    }

    @Test
    void aRestoredJobGoesOnIncrementally() throws Exception {
        put(20_000, IntStream.range(0, 20_000));
        KeyedStateHandle first = checkpoint();
        backend.dispose();
        backend = slot.open(BACKEND, Slot.ALL, List.of(first));
        put(100, random.ints(0, 20_000));
        assertThat(checkpoint().getCheckpointedSize()).isLessThan(first.getStateSize() / 50);
    }

    @Test
    void whatIsDeletedLeavesTheCheckpoints() throws Exception {
        put(20_000, IntStream.range(0, 20_000));
        long full = checkpoint().getStateSize();
        for (int key = 100; key < 20_000; key++) {
            Slot.state(backend, key, VALUE).clear();
        }
        checkpoint();
        checkpoint();
        assertThat(checkpoint().getStateSize()).isLessThan(full / 20);
    }

    @Test
    void keysThatComeAndGoDoNotHaveTheRestWrittenAgain() throws Exception {
        for (int key = 0; key < 500; key++) {
            Slot.state(backend, key, VALUE).update(bytes(4000));
        }
        long full = checkpoint().getStateSize();
        for (int i = 0; i < 3; i++) {
            for (int key = 1000; key < 2000; key++) {
                Slot.state(backend, key, VALUE).update(bytes(1));
                Slot.state(backend, key, VALUE).clear();
            }
            assertThat(checkpoint().getCheckpointedSize()).isLessThan(full / 50);
        }
    }

    @Test
    void theJournalGivesUpWhenAFullCheckpointIsCheaper() throws Exception {
        put(1000, IntStream.range(0, 1000));
        assertThat(journalBytes()).as("with no checkpoint to build on").isZero();
        checkpoint();
        long most = 0;
        for (int i = 0; i < 100; i++) {
            put(1000, IntStream.range(0, 1000));
            most = Math.max(most, journalBytes());
        }
        assertThat(most).isBetween(500_000L, 4_000_000L);
        assertThat(journalBytes()).isZero();

        byte[] last = Slot.state(backend, 7, VALUE).value();
        KeyedStateHandle full = checkpoint();
        put(1, IntStream.of(8));
        assertThat(checkpoint().getCheckpointedSize()).isLessThan(2000);
        backend.dispose();
        backend = slot.open(full);
        assertThat(Slot.state(backend, 7, VALUE).value()).isEqualTo(last);
    }

    @Test
    void anAppendCostsNoMoreAsItsListGrows() throws Exception {
        ListStateDescriptor<byte[]> list = new ListStateDescriptor<>("list", byte[].class);
        long[] written = new long[7];
        for (int round = 1; round < written.length; round++) {
            for (int i = 0; i < 20_000; i++) {
                Slot.state(backend, i % 20, list).add(bytes(500));
            }
            written[round] = slot.metric("bytesWritten");
        }
        assertThat(written[6] - written[5]).isLessThan((written[2] - written[1]) * 3 / 2);
        assertThat(slot.metric("merges")).isEqualTo(120_000);
        assertThat(slot.metric("gets")).isLessThan(120_000 / 10);
        assertThat(Slot.state(backend, 3, list).get()).hasSize(6000);
        for (int key = 0; key < 20; key++) {
            Slot.state(backend, key, list).clear();
        }
        assertThat(checkpoint().getStateSize()).as("no part is left").isLessThan(2000);
    }

    @ParameterizedTest
    @ValueSource(strings = {"value", "map", "list"})
    void whatHasExpiredIsRemovedThoughNothingReadsIt(String kind) throws Exception {
        StateDescriptor<?, ?> descriptor = switch (kind) {
            case "value" -> new ValueStateDescriptor<>(kind, byte[].class);
            case "map" -> new MapStateDescriptor<>(kind, Integer.class, byte[].class);
            default -> new ListStateDescriptor<>(kind, byte[].class);
        };
        descriptor.enableTimeToLive(
                StateTtlConfig.newBuilder(Duration.ofSeconds(5)).build());
        for (int i = 0; i < 50_000; i++) {
            slot.now.incrementAndGet();
            add(Slot.state(backend, kind.equals("value") ? i : i % 10, descriptor), i);
        }
        assertThat(slot.savepoint(backend, 1).getStateSize()).isBetween(5000 * 100L, 5000 * 200L);
        long live = 0;
        for (int key = 0; key < (kind.equals("value") ? 50_000 : 10); key++) {
            live += countOf(Slot.state(backend, key, descriptor));
        }
        assertThat(live).isEqualTo(5000);
    }

    @Test
    void whatCannotHaveExpiredIsNotReadAgainAndAgain() throws Exception {
        ValueStateDescriptor<byte[]> descriptor = new ValueStateDescriptor<>("value", byte[].class);
        descriptor.enableTimeToLive(
                StateTtlConfig.newBuilder(Duration.ofDays(1)).build());
        for (int i = 0; i < 20_000; i++) {
            slot.now.incrementAndGet();
            Slot.state(backend, i, descriptor).update(bytes(100));
        }
        assertThat(slot.metric("scans")).isEqualTo(1);
    }

    @SuppressWarnings("unchecked")
    private void add(State state, int number) throws Exception {
        if (state instanceof ValueState<?>) {
            ((ValueState<byte[]>) state).update(bytes(100));
        } else if (state instanceof MapState<?, ?>) {
            ((MapState<Integer, byte[]>) state).put(number, bytes(100));
        } else {
            ((ListState<byte[]>) state).add(bytes(100));
        }
    }

    private static long countOf(State state) throws Exception {
        if (state instanceof ValueState<?> value) {
            return value.value() == null ? 0 : 1;
        }
        Iterable<?> all = state instanceof MapState<?, ?> map ? map.keys() : ((ListState<?>) state).get();
        return StreamSupport.stream(all.spliterator(), false).count();
    }

    private void put(int writes, IntStream keys) throws Exception {
        for (int key : keys.limit(writes).toArray()) {
            Slot.state(backend, key, VALUE).update(bytes(100));
        }
    }

    private byte[] bytes(int length) {
        byte[] bytes = new byte[length];
        random.nextBytes(bytes);
        return bytes;
    }

    private KeyedStateHandle checkpoint() throws Exception {
        return slot.checkpoint(backend, ++id, registry);
    }

    private long journalBytes() throws IOException {
        return Slot.filesIn(slot.local).stream()
                .filter(file -> file.getFileName().toString().startsWith("journal"))
                .mapToLong(file -> file.toFile().length())
                .sum();
    }
}
