package io.piotree.kafka;

import static io.piotree.kafka.Entries.bytes;
import static io.piotree.kafka.Entries.key;
import static io.piotree.kafka.PioStores.MEMORY_BUDGET_CONFIG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.piotree.MemoryBudget;
import io.piotree.kafka.state.Budgets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.errors.InvalidStateStoreException;
import org.apache.kafka.streams.errors.ProcessorStateException;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the comparison with RocksDB cannot show: limits, memory, closing, and where the two differ on purpose. */
class PioKeyValueStoreTest {
    private static final Map<String, Object> SMALL = Map.of(MEMORY_BUDGET_CONFIG, "1048576");

    @TempDir
    Path directory;

    private final List<KeyValueStore<Bytes, byte[]>> stores = new ArrayList<>();
    private TaskContext context;

    private KeyValueStore<Bytes, byte[]> open(String task, Map<String, Object> config) {
        context = new TaskContext(directory.resolve(task), config);
        KeyValueStore<Bytes, byte[]> store = context.open(PioStores.persistentKeyValueStore("totals"));
        stores.add(store);
        return store;
    }

    @AfterEach
    void close() {
        stores.forEach(KeyValueStore::close);
    }

    @Test
    void aKeyOverTheLimitIsRefusedByNameAndIsOtherwiseAbsent() {
        KeyValueStore<Bytes, byte[]> store = open("0_0", SMALL);
        Bytes tooLong = Bytes.wrap(new byte[65_537]);
        List<KeyValue<Bytes, byte[]>> severalBatches = new ArrayList<>();
        for (int i = 0; i < 200; i++) {
            severalBatches.add(KeyValue.pair(key("k" + i), new byte[4000]));
        }
        severalBatches.add(KeyValue.pair(tooLong, bytes("v")));
        List<Runnable> writes = List.of(
                () -> store.put(tooLong, bytes("v")),
                () -> store.putIfAbsent(tooLong, bytes("v")),
                () -> store.putAll(severalBatches),
                () -> context.restore(List.of(TaskContext.change(0, tooLong.get(), bytes("v")))));
        for (Runnable write : writes) {
            assertThatThrownBy(write::run)
                    .isInstanceOf(ProcessorStateException.class)
                    .hasMessageContainingAll("totals", "65537 bytes", "64 KiB");
        }
        assertThat(store.get(tooLong)).isNull();
        assertThat(store.delete(tooLong)).isNull();
        context.restore(List.of(TaskContext.change(0, tooLong.get(), null)));
        assertThat(Entries.of(store)).isEmpty();

        store.put(Bytes.wrap(new byte[65_536]), bytes("v"));
        assertThat(store.get(Bytes.wrap(new byte[65_536]))).isEqualTo(bytes("v"));
        assertThat(store.approximateNumEntries()).isEqualTo(1);
    }

    @Test
    void aPrefixThatEndsInFfMatchesOnlyItsOwnKeys() {
        KeyValueStore<Bytes, byte[]> store = open("0_0", SMALL);
        Bytes inside = Bytes.wrap(new byte[] {1, -1, 5});
        store.put(inside, bytes("v"));
        store.put(Bytes.wrap(new byte[] {2}), bytes("v"));
        try (KeyValueIterator<Bytes, byte[]> scan = store.prefixScan(new byte[] {1, -1}, new ByteArraySerializer())) {
            assertThat(scan).toIterable().extracting(entry -> entry.key).containsExactly(inside);
        }
    }

    @Test
    void anInstancesStoresShareOneBudget() {
        Map<String, Object> config = Map.of(MEMORY_BUDGET_CONFIG, 4 << 20);
        for (int task = 0; task < 4; task++) {
            open("app/0_" + task, config);
            System.gc();
        }
        for (int i = 0; i < 4000; i++) {
            for (KeyValueStore<Bytes, byte[]> store : stores) {
                store.put(key("k" + i), new byte[1000]);
            }
        }
        MemoryBudget budget = Budgets.of(directory.resolve("app"), config);
        assertThat(budget.usedBytes()).isBetween(2L << 20, 5L << 20);
        stores.subList(1, 4).forEach(KeyValueStore::close);
        assertThat(budget.usedBytes()).isPositive();
        stores.get(0).close();
        assertThat(budget.usedBytes()).isZero();
    }

    @Test
    void aBudgetTooSmallForAnInstancesStoresSaysSo() {
        open("app/0_0", SMALL);
        open("app/0_1", SMALL);
        open("another-app/0_0", SMALL);
        assertThatThrownBy(() -> open("app/0_2", SMALL))
                .isInstanceOf(ProcessorStateException.class)
                .hasMessageContaining("serves at most 2 open stores");
    }

    @ParameterizedTest
    @CsvSource({"64MB, Not a number", "1000, from 1048576", "9000000000000, to 1099511627776"})
    void aBadBudgetIsRefusedByName(String bytes, String reason) {
        assertThatThrownBy(() -> open("0_0", Map.of(MEMORY_BUDGET_CONFIG, bytes)))
                .isInstanceOf(ConfigException.class)
                .hasMessageContainingAll(MEMORY_BUDGET_CONFIG, reason);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", ".", "..", "../other"})
    void aNameThatWouldLeaveTheTasksDirectoryIsRefused(String name) {
        assertThatThrownBy(() -> PioStores.persistentKeyValueStore(name)).isInstanceOf(IllegalArgumentException.class);
    }

    @Test
    void readersThatMeetAClosedStoreAreToldToLookItUpAgain() throws InterruptedException {
        KeyValueStore<Bytes, byte[]> store = open("0_0", SMALL);
        store.put(key("a"), bytes("v"));
        KeyValueIterator<Bytes, byte[]> leftOpen = store.all();
        CountDownLatch reading = new CountDownLatch(100);
        CompletableFuture<Void> reader = CompletableFuture.runAsync(() -> {
            while (true) {
                assertThat(store.get(key("a"))).isNotNull();
                assertThat(Entries.of(store)).hasSize(1);
                reading.countDown();
            }
        });
        assertThat(reading.await(30, TimeUnit.SECONDS)).isTrue();

        store.close();
        store.close();
        assertThat(store.isOpen()).isFalse();
        assertThatThrownBy(reader::join).hasCauseInstanceOf(InvalidStateStoreException.class);
        assertThatThrownBy(() -> store.put(key("a"), null)).isInstanceOf(InvalidStateStoreException.class);
        store.init(context, store);
        assertThatThrownBy(leftOpen::hasNext).isInstanceOf(InvalidStateStoreException.class);
        leftOpen.close();
    }
}
