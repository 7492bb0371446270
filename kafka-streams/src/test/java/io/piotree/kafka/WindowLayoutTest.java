package io.piotree.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.piotree.Codecs;
import io.piotree.PioStore;
import io.piotree.kafka.state.KafkaInternals;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.DslStoreFormat;
import org.apache.kafka.streams.kstream.EmitStrategy;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.state.DslWindowParams;
import org.apache.kafka.streams.state.Stores;
import org.apache.kafka.streams.state.WindowBytesStoreSupplier;
import org.apache.kafka.streams.state.WindowStore;
import org.apache.kafka.streams.state.WindowStoreIterator;
import org.apache.kafka.streams.state.internals.WindowKeySchema;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a store of windows has on the disk, and what it makes of another's. */
class WindowLayoutTest {
    private static final Duration MINUTE = Duration.ofMinutes(1);

    @TempDir
    Path directory;

    private static WindowBytesStoreSupplier keeping(int minutes) {
        return PioStores.persistentWindowStore("s", MINUTE.multipliedBy(minutes), MINUTE, false);
    }

    private void writeOneWindow(WindowBytesStoreSupplier supplier) {
        TaskContext context = new TaskContext(directory, Map.of());
        WindowStore<Bytes, byte[]> store = context.open(supplier);
        store.put(Entries.key("k"), Entries.bytes("v"), 120_000);
        context.commit(store, 7);
        store.close();
    }

    @Test
    void theFormatIsAsTheGuideSays() {
        writeOneWindow(new PioStores()
                .windowStore(new DslWindowParams(
                        "s", MINUTE, MINUTE, false, EmitStrategy.onWindowClose(), false, DslStoreFormat.TIMESTAMPED)));
        String recordKey = "6b" + "000000000001d4c0" + "00000000";
        try (PioStore raw = PioStore.open(directory.resolve("s~piotree"))) {
            assertThat(HexFormat.of().formatHex(raw.tree("kafka-streams").get(Entries.bytes("ledger"))))
                    .isEqualTo("020100" + "00000001" + "00096368616e67656c6f67" + "00000003" + "0000000000000007"
                            + "00000000" + "01" + "000000000000ea60" + "01" + "ffffffffffffffff");
            assertThat(raw.tree("entries").asMap(Codecs.BYTES, Codecs.BYTES).keySet())
                    .map(HexFormat.of()::formatHex)
                    .containsExactly(
                            "0000000000000002" + "00" + recordKey,
                            "0000000000000002" + "01" + "000000000001d4c0" + recordKey);
        }
    }

    @Test
    void aLongerRetentionKeepsTheEntriesUnlessTheCacheCountsOnItsSegments() {
        writeOneWindow(keeping(10));
        TaskContext context = new TaskContext(directory, Map.of());
        WindowStore<Bytes, byte[]> store = context.open(keeping(60));
        assertThat(store.fetch(Entries.key("k"), 120_000)).isEqualTo(Entries.bytes("v"));
        store.close();

        StateStore cached = Stores.windowStoreBuilder(keeping(60), Serdes.String(), Serdes.String())
                .withCachingEnabled()
                .build();
        store.init(context.withChangelog(TaskContext.CHANGELOG.topic()), cached);
        assertThat(store.fetch(Entries.key("k"), 120_000)).isNull();
        assertThat(store.committedOffset(TaskContext.CHANGELOG)).isEqualTo(KafkaInternals.NO_OFFSET);
        store.close();
    }

    @Test
    void oneOfAnotherKindWithNoChangelogIsRefused() {
        writeOneWindow(keeping(10));
        assertThatThrownBy(() -> new TaskContext(directory, Map.of())
                        .openUnlogged(PioStores.persistentSessionStore("s", MINUTE)))
                .hasMessageContainingAll("holds windows", "opened for sessions", "no changelog");
    }

    @ParameterizedTest
    @ValueSource(longs = {0, 60_000})
    void aJoinsImportedEntriesAreReplacedByTheChangelogsTail(long size) {
        Duration window = Duration.ofMillis(size);
        TaskContext context = new TaskContext(directory, Map.of());
        WindowStore<Bytes, byte[]> theirs = context.open(Stores.persistentWindowStore("s", MINUTE, window, true));
        theirs.put(Entries.key("k"), Entries.bytes("committed"), 5);
        context.commit(theirs, 0);
        theirs.put(Entries.key("k"), Entries.bytes("later"), 5);
        theirs.close();

        WindowStore<Bytes, byte[]> ours = context.open(PioStores.persistentWindowStore("s", MINUTE, window, true));
        assertThat(ours.committedOffset(TaskContext.CHANGELOG)).isZero();
        context.restore(List.of(TaskContext.change(
                1, WindowKeySchema.toStoreKeyBinary(Entries.key("k"), 5, 2).get(), Entries.bytes("later"))));
        try (WindowStoreIterator<byte[]> found = ours.fetch(Entries.key("k"), 5, 5)) {
            assertThat(found)
                    .toIterable()
                    .map(entry -> new String(entry.value, UTF_8))
                    .containsExactly("committed", "later");
        }
        ours.close();
    }

    @Test
    void aWindowThatAnOperatorReopensAfterARestartStillHasItsAggregate() {
        TaskContext context = new TaskContext(directory, Map.of());
        WindowStore<Bytes, byte[]> store = context.open(keeping(1));
        store.put(Entries.key("k"), Entries.bytes("100"), 0);
        store.put(Entries.key("k"), Entries.bytes("1"), 60_000);
        assertThat(store.fetch(Entries.key("k"), 0)).isNull();
        context.commit(store, 1);
        store.close();

        store = context.open(keeping(1));
        assertThat(store.fetch(Entries.key("k"), 0)).isEqualTo(Entries.bytes("100"));
        store.close();
    }
}
