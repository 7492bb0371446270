package io.piotree.kafka;

import static io.piotree.kafka.Entries.bytes;
import static io.piotree.kafka.Entries.key;
import static io.piotree.kafka.TaskContext.CHANGELOG;
import static io.piotree.kafka.TaskContext.PARTITION;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.piotree.PioStore;
import io.piotree.kafka.state.KafkaInternals;
import io.piotree.kafka.state.Layout;
import io.piotree.kafka.state.Ledger;
import io.piotree.kafka.state.ValueFormat;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.common.utils.Utils;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.errors.LockException;
import org.apache.kafka.streams.errors.ProcessorStateException;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.query.Position;
import org.apache.kafka.streams.state.KeyValueBytesStoreSupplier;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.RocksDBConfigSetter;
import org.apache.kafka.streams.state.Stores;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.rocksdb.ColumnFamilyDescriptor;
import org.rocksdb.ColumnFamilyHandle;
import org.rocksdb.DBOptions;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;

/** What a store makes of the files that it finds. Closing with no commit is the worst crash: every write survives. */
class ReopeningTest {
    private static final KeyValueBytesStoreSupplier PLAIN = PioStores.persistentKeyValueStore("s");
    private static final KeyValueBytesStoreSupplier TIMESTAMPED = PioStores.persistentTimestampedKeyValueStore("s");
    private static final KeyValueBytesStoreSupplier ROCKS_DB = Stores.persistentKeyValueStore("s");

    // Version 1, plain, committed; changelog-3 at 7; input-3 at 40.
    private static final String LEDGER = "010000" + "00000001" + "00096368616e67656c6f67" + "00000003"
            + "0000000000000007" + "00000001" + "0005696e707574" + "00000003" + "0000000000000028";

    @TempDir
    Path directory;

    private TaskContext context;
    private KeyValueStore<Bytes, byte[]> store;

    @AfterEach
    void close() {
        if (store != null) {
            store.close();
        }
    }

    private void reopen(KeyValueBytesStoreSupplier supplier, boolean exactlyOnce, boolean logged) {
        close();
        String guarantee = exactlyOnce ? StreamsConfig.EXACTLY_ONCE_V2 : StreamsConfig.AT_LEAST_ONCE;
        context = new TaskContext(directory, Map.of(StreamsConfig.PROCESSING_GUARANTEE_CONFIG, guarantee));
        store = logged ? context.open(supplier) : context.openUnlogged(supplier);
    }

    private void commitOneEntry() {
        context.processing("input", 40);
        store.put(key("a"), bytes("committed"));
        store.commit(Map.of(CHANGELOG, 7L));
    }

    private void assertEmpty(Long offset) {
        assertThat(Entries.of(store)).isEmpty();
        assertThat(store.committedOffset(CHANGELOG)).isEqualTo(offset);
        assertThat(store.getPosition()).isEqualTo(Position.emptyPosition());
    }

    private void assertHoldsTheCommit() {
        assertThat(Entries.of(store)).containsEntry("a", "committed");
        assertThat(store.committedOffset(CHANGELOG)).isEqualTo(7);
        assertThat(store.getPosition()).isEqualTo(Position.emptyPosition().withComponent("input", PARTITION, 40));
    }

    @ParameterizedTest
    @CsvSource({"true, true", "true, false", "false, true"})
    void uncommittedWritesAreDiscardedIfEitherRunIsExactlyOnce(boolean before, boolean after) {
        reopen(PLAIN, before, true);
        commitOneEntry();
        store.put(key("b"), bytes("aborted"));
        reopen(PLAIN, after, true);
        assertEmpty(after ? Long.valueOf(KafkaInternals.NO_OFFSET) : null);
    }

    @Test
    void anUncommittedDeleteOrBatchCountsToo() {
        reopen(PLAIN, true, true);
        commitOneEntry();
        store.delete(key("a"));
        reopen(PLAIN, true, true);
        assertEmpty(KafkaInternals.NO_OFFSET);

        commitOneEntry();
        store.putAll(List.of(KeyValue.pair(key("b"), bytes("aborted"))));
        reopen(PLAIN, true, true);
        assertEmpty(KafkaInternals.NO_OFFSET);
    }

    @Test
    void atLeastOnceKeepsItsWritesAndResumesFromTheLastCommit() {
        reopen(PLAIN, false, true);
        commitOneEntry();
        context.processing("input", 41);
        store.put(key("b"), bytes("later"));
        reopen(PLAIN, false, true);
        assertHoldsTheCommit();
        assertThat(Entries.of(store)).containsEntry("b", "later");
    }

    @Test
    void exactlyOnceKeepsWhatWasCommittedOrRestored() {
        reopen(PLAIN, true, true);
        commitOneEntry();
        context.restore(List.of(TaskContext.change(8, bytes("b"), bytes("restored"))));
        reopen(PLAIN, true, true);
        assertHoldsTheCommit();
        assertThat(Entries.of(store)).containsEntry("b", "restored");
    }

    @Test
    void aCommitIsInTheFilesWhenItReturns(@TempDir Path copy) throws IOException {
        reopen(PLAIN, true, true);
        commitOneEntry();
        Files.createDirectory(copy.resolve("s"));
        try (Stream<Path> files = Files.list(directory.resolve("s"))) {
            for (Path file : files.toList()) {
                Files.copy(file, copy.resolve("s").resolve(file.getFileName()));
            }
        }
        directory = copy;
        reopen(PLAIN, true, true);
        assertHoldsTheCommit();
    }

    @Test
    void givingUpOnATaskDoesNotCommitItsWrites() {
        reopen(PLAIN, true, true);
        commitOneEntry();
        store.put(key("b"), bytes("aborted"));
        store.commit(Map.of());
        reopen(PLAIN, true, true);
        assertEmpty(KafkaInternals.NO_OFFSET);
    }

    @Test
    void aStoreWithNoChangelogCommitsWithNoOffsets() {
        reopen(PLAIN, true, false);
        store.put(key("a"), bytes("committed"));
        store.commit(Map.of());
        reopen(PLAIN, true, false);
        assertThat(Entries.of(store)).isEqualTo(Map.of("a", "committed"));
    }

    @Test
    void anOffsetFromAnOldCheckpointFileIsNotBelieved() {
        reopen(PLAIN, false, true);
        store.commit(Map.of(CHANGELOG, 500L));
        assertEmpty(null);
        store.commit(Map.of(CHANGELOG, KafkaInternals.NO_OFFSET));
        assertEmpty(KafkaInternals.NO_OFFSET);

        commitOneEntry();
        reopen(PLAIN, false, true);
        store.commit(Map.of(CHANGELOG, 500L));
        assertHoldsTheCommit();

        context.restore(List.of(TaskContext.change(8, bytes("b"), null)));
        store.commit(Map.of(CHANGELOG, 8L));
        assertThat(store.committedOffset(CHANGELOG)).isEqualTo(8);
    }

    @Test
    void eachSwitchTakesOverRocksDbsStateAndKeepsItsFiles() throws IOException {
        for (String aside : List.of("s~replaced", "s~replaced-2")) {
            reopen(ROCKS_DB, false, true);
            assertEmpty(null);
            commitOneEntry();
            reopen(PLAIN, false, true);
            assertHoldsTheCommit();
            assertThat(Entries.of(store)).hasSize(1);
            assertThat(directory.resolve("rocksdb").resolve(aside)).isNotEmptyDirectory();
            store.put(key("stale by the next switch"), bytes("v"));
            commitOneEntry();
            reopen(PLAIN, false, true);
            assertHoldsTheCommit();
        }
        Files.move(directory.resolve("rocksdb/s~replaced"), directory.resolve("rocksdb/s"));
        reopen(ROCKS_DB, false, true);
        assertHoldsTheCommit();
    }

    @Test
    void rocksDbsStateWithNoChangelogIsTakenOverInTheFormatThatIsAskedFor() {
        reopen(ROCKS_DB, true, false);
        commitOneEntry();
        reopen(TIMESTAMPED, true, false);
        assertThat(store.get(key("a")))
                .isEqualTo(ByteBuffer.allocate(17)
                        .putLong(-1)
                        .put(bytes("committed"))
                        .array());
    }

    @Test
    void rocksDbsStateThatCannotBeReadIsRebuiltOrLeftAlone() {
        reopen(Stores.persistentTimestampedKeyValueStore("s"), false, true);
        commitOneEntry();
        assertThatThrownBy(() -> reopen(PLAIN, false, false))
                .isInstanceOf(ProcessorStateException.class)
                .hasMessageContainingAll(directory.resolve("rocksdb/s").toString(), "cannot be read", "no changelog");
        reopen(Stores.persistentTimestampedKeyValueStore("s"), false, true);
        assertHoldsTheCommit();
        reopen(PLAIN, false, true);
        assertEmpty(KafkaInternals.NO_OFFSET);
    }

    @Test
    void rocksDbsStateWithAKeyOverTheLimitIsLeftAlone() {
        reopen(ROCKS_DB, true, true);
        store.put(Bytes.wrap(new byte[70_000]), bytes("v"));
        commitOneEntry();
        assertThatThrownBy(() -> reopen(PLAIN, true, true))
                .isInstanceOf(LockException.class)
                .hasMessageContaining("64 KiB");
        reopen(ROCKS_DB, true, true);
        assertHoldsTheCommit();
    }

    @Test
    void whatAKilledRocksDbMayHaveOfAnAbortedTransactionIsNotTakenOver() throws RocksDBException {
        reopen(ROCKS_DB, true, true);
        commitOneEntry();
        store.put(key("b"), bytes("aborted"));
        close();
        List<ColumnFamilyHandle> families = new ArrayList<>();
        try (DBOptions options = new DBOptions();
                RocksDB raw = RocksDB.open(
                        options,
                        directory.resolve("rocksdb/s").toString(),
                        Stream.of("default", "offsets")
                                .map(name -> new ColumnFamilyDescriptor(bytes(name)))
                                .toList(),
                        families)) {
            // Kafka's mark of a store that has not been closed.
            raw.put(
                    families.get(1),
                    bytes("status"),
                    ByteBuffer.allocate(8).putLong(1).array());
            families.forEach(ColumnFamilyHandle::close);
        }
        reopen(PLAIN, true, true);
        assertEmpty(KafkaInternals.NO_OFFSET);
    }

    @Test
    void anotherValueFormatIsRebuiltOrRefused() {
        reopen(PLAIN, false, true);
        commitOneEntry();
        assertThatThrownBy(() -> reopen(TIMESTAMPED, false, false))
                .isInstanceOf(ProcessorStateException.class)
                .hasMessageContainingAll("holds plain values", "opened for timestamped values", "no changelog");
        reopen(PLAIN, false, true);
        assertHoldsTheCommit();

        reopen(TIMESTAMPED, false, true);
        assertEmpty(KafkaInternals.NO_OFFSET);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void stateThatTheFirstReleaseMovedOutComesBack(boolean ours) throws IOException {
        directory = directory.resolve("0_3");
        KeyValueBytesStoreSupplier before = ours ? PLAIN : ROCKS_DB;
        Path home = directory.resolve(ours ? "s" : "rocksdb/s");
        Path refuge = directory.resolveSibling("0_3~s~refused");
        Path ofAnotherTask = Files.createDirectories(directory.resolveSibling("0_30~s~refused"));
        reopen(before, true, false);
        commitOneEntry();
        close();
        Files.move(home, refuge);

        Files.createDirectory(home);
        assertThatThrownBy(() -> reopen(TIMESTAMPED, true, false))
                .hasMessageContaining("both " + home + " and " + refuge);
        Utils.delete(directory.toFile());
        reopen(PLAIN, true, false);
        assertThat(Entries.of(store)).containsEntry("a", "committed");
        assertThat(ofAnotherTask).exists();
    }

    @Test
    void aStandInIsKeptOnlyBesideStateWithNoChangelogAndIsNotTakenForRocksDbsState() throws IOException {
        reopen(PLAIN, true, true);
        commitOneEntry();
        assertThat(directory.resolve("rocksdb")).doesNotExist();

        Files.createDirectory(directory.resolve(TaskContext.UNLOGGED));
        // As a kill leaves it while the stand-in is being made.
        Files.writeString(
                Files.createDirectories(directory.resolve("rocksdb/s~new/rocksdb/s"))
                        .resolve("CURRENT"),
                "torn");
        for (boolean logged : new boolean[] {true, true, false}) {
            reopen(PLAIN, true, logged);
            assertHoldsTheCommit();
            assertThat(directory.resolve("rocksdb").toFile().list()).containsExactly("s");
        }

        reopen(ROCKS_DB, true, true);
        assertEmpty(KafkaInternals.NO_OFFSET);
        reopen(PLAIN, true, true);
        assertEmpty(KafkaInternals.NO_OFFSET);
        assertThat(directory.resolve("rocksdb").toFile().list()).containsExactlyInAnyOrder("s", "s~replaced");
    }

    @Test
    void aStandInThatCannotBeMadeFailsNoCommitAndMovesNoState() throws IOException {
        Map<String, Object> broken = Map.of(
                StreamsConfig.PROCESSING_GUARANTEE_CONFIG,
                StreamsConfig.EXACTLY_ONCE_V2,
                StreamsConfig.ROCKSDB_CONFIG_SETTER_CLASS_CONFIG,
                Failing.class);
        context = new TaskContext(directory, broken);
        store = context.open(PLAIN);
        Files.createDirectory(directory.resolve(TaskContext.UNLOGGED));
        commitOneEntry();
        assertHoldsTheCommit();

        reopen(ROCKS_DB, true, true);
        commitOneEntry();
        close();
        assertThatThrownBy(() -> new TaskContext(directory, broken).open(PLAIN))
                .isInstanceOf(LockException.class)
                .hasMessageContaining("no options today");
        reopen(ROCKS_DB, true, true);
        assertHoldsTheCommit();
    }

    @Test
    void aStoreOpensWithNoStandInWhereRocksDbIsMissing() throws Exception {
        Files.createDirectory(directory.resolve(TaskContext.UNLOGGED));
        String classPath = ChildJvm.classPathWithout("rocksdbjni");
        Path errors = directory.resolve("errors");
        try (ChildJvm child =
                new ChildJvm(errors, "--class-path=" + classPath, Opener.class.getName(), directory.toString())) {
            assertThat(child.readLine()).isEqualTo("offset " + KafkaInternals.NO_OFFSET);
        }
        assertThat(errors).content().contains("RocksDB cannot be loaded");
    }

    static final class Opener {
        public static void main(String[] arguments) {
            Map<String, ?> config = Map.of(StreamsConfig.PROCESSING_GUARANTEE_CONFIG, StreamsConfig.EXACTLY_ONCE_V2);
            StateStore store =
                    new TaskContext(Path.of(arguments[0]), config).open(PioStores.persistentKeyValueStore("s"));
            System.out.println("offset " + store.committedOffset(CHANGELOG));
        }

        private Opener() {}
    }

    public static final class Failing implements RocksDBConfigSetter {
        @Override
        public void setConfig(String store, Options options, Map<String, Object> config) {
            throw new UnsupportedOperationException("no options today");
        }

        @Override
        public void close(String store, Options options) {}
    }

    @Test
    void theReleasedFormatIsWrittenAndRead(@TempDir Path other) {
        reopen(PLAIN, true, true);
        commitOneEntry();
        close();
        try (PioStore raw = PioStore.open(directory.resolve("s"))) {
            assertThat(raw.treeNames()).containsExactly("entries", "kafka-streams");
            assertThat(HexFormat.of().formatHex(raw.tree("kafka-streams").get(bytes("ledger"))))
                    .isEqualTo(LEDGER);
        }
        directory = other;
        plant(LEDGER);
        reopen(PLAIN, true, true);
        assertHoldsTheCommit();
    }

    @ParameterizedTest
    @CsvSource({"010000, PLAIN, COMMITTED", "010101, TIMESTAMPED, AHEAD", "010202, WITH_HEADERS, IN_DOUBT"})
    void theReleasedCodesKeepTheirMeanings(String head, ValueFormat format, Ledger.Status status) throws IOException {
        assertThat(Ledger.decode(HexFormat.of().parseHex(head + "0000000000000000")))
                .isEqualTo(Ledger.empty(Layout.ofKeys(format)).with(status));
    }

    @ParameterizedTest
    @CsvSource({
        "0300000000000000000000, format version 3",
        "020000000000000000000009, unknown kind 9",
        "0200000000000000000000010000000000000000000000000000000000, segments of 0 ms",
        "0107000000000000000000, unknown value format 7",
        "0100040000000000000000, unknown status 4",
        "010000ffffffff, cut short",
        "010000000000000000000000, bytes after its end"
    })
    void aLedgerThatCannotBeReadIsRefusedWithNothingLost(String ledger, String reason) {
        plant(ledger);
        assertThatThrownBy(() -> reopen(PLAIN, true, true))
                .isInstanceOf(LockException.class)
                .hasMessageContainingAll(directory.toString(), reason);
        try (PioStore raw = PioStore.open(directory.resolve("s"))) {
            assertThat(raw.tree("entries").get(bytes("a"))).isEqualTo(bytes("committed"));
        }
    }

    @Test
    void someoneElsesFilesAreRefused(@TempDir Path other) throws IOException {
        Files.writeString(Files.createDirectory(directory.resolve("s")).resolve("segment"), "theirs");
        assertThatThrownBy(() -> reopen(PLAIN, false, true))
                .isInstanceOf(ProcessorStateException.class)
                .hasMessageContaining("holds other files");

        directory = other;
        try (PioStore raw = PioStore.open(directory.resolve("s"))) {
            raw.tree("entries").put(bytes("a"), bytes("theirs"));
        }
        assertThatThrownBy(() -> reopen(PLAIN, false, true)).hasMessageContaining("not one of Kafka Streams");
    }

    private void plant(String ledger) {
        try (PioStore raw = PioStore.open(directory.resolve("s"))) {
            raw.tree("kafka-streams").put(bytes("ledger"), HexFormat.of().parseHex(ledger));
            raw.tree("entries").put(bytes("a"), bytes("committed"));
        }
    }
}
