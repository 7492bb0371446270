package io.piotree.tool;

import static io.piotree.tool.Rocks.bytes;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.piotree.PioTree;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Properties;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.BloomFilter;
import org.rocksdb.BuiltinComparator;
import org.rocksdb.ColumnFamilyOptions;
import org.rocksdb.CompactionStyle;
import org.rocksdb.ComparatorOptions;
import org.rocksdb.CompressionType;
import org.rocksdb.IndexType;
import org.rocksdb.Options;
import org.rocksdb.PlainTableConfig;
import org.rocksdb.RemoveEmptyValueCompactionFilter;
import org.rocksdb.Transaction;
import org.rocksdb.TransactionDB;
import org.rocksdb.TransactionDBOptions;
import org.rocksdb.WriteBatch;
import org.rocksdb.WriteOptions;
import org.rocksdb.util.IntComparator;

/** What a database may hold, and what becomes of it. */
class ImportTest extends ImportFixture {
    private static final Map<String, String> ONE = Map.of("k", "v");

    @Test
    void eachFamilyBecomesATreeAndIsReported() throws Exception {
        try (Rocks rocks = new Rocks(source)) {
            rocks.put("default", ONE).put("names", Stores.SMALL.get("names")).put("\u00c3\u00a9", Map.of());
            rocks.put("dropped", ONE).db.dropColumnFamily(rocks.family("dropped"));
        }
        assertThat(Rocks.files(source, ".*sst")).isEmpty();
        // The hash of nothing is SHA-256's own.
        assertThat(assertImports(Map.of("default", ONE, "names", Stores.SMALL.get("names"), "é", Map.of())))
                .containsPattern("(?m)^names: 4 entries with the hash [0-9a-f]{16}$")
                .contains("\\xc3\\xa9: 0 entries with the hash e3b0c44298fc1c14\n")
                .endsWith("Imported 5 entries in 3 trees. Each tree's count and hash match the source's.\n");
    }

    @Test
    void aRandomHistoryOverTablesAndTheLogMatchesItsModel() throws Exception {
        Random random = new Random(1);
        Map<String, NavigableMap<String, String>> model = new TreeMap<>();
        try (Rocks rocks = new Rocks(source)) {
            for (int step = 1; step <= 6000; step++) {
                String family = step == 1 ? "default" : "f" + random.nextInt(12);
                NavigableMap<String, String> entries = model.computeIfAbsent(family, unused -> new TreeMap<>());
                String key = text(random, random.nextInt(3));
                int choice = random.nextInt(100);
                if (choice < 2) {
                    String end = key + "\u0080";
                    rocks.db.deleteRange(rocks.family(family), bytes(key), bytes(end));
                    entries.subMap(key, end).clear();
                } else if (choice < 20) {
                    rocks.db.delete(rocks.family(family), bytes(key));
                    entries.remove(key);
                } else {
                    entries.put(key, text(random, choice == 99 ? 70_000 : random.nextInt(40)));
                    rocks.put(family, Map.of(key, entries.get(key)));
                }
                if (step % 2500 == 0) {
                    rocks.flush();
                }
            }
        }
        assertImports(model);
    }

    @Test
    void eachCompressionAndLayoutIsRead() throws Exception {
        Map<String, ColumnFamilyOptions> layouts = new TreeMap<>();
        for (String type : List.of("NO", "SNAPPY", "ZLIB", "BZLIB2", "LZ4", "LZ4HC", "ZSTD")) {
            layouts.put(
                    type, new ColumnFamilyOptions().setCompressionType(CompressionType.valueOf(type + "_COMPRESSION")));
        }
        layouts.put(
                "blobs",
                new ColumnFamilyOptions()
                        .setEnableBlobFiles(true)
                        .setBlobCompressionType(CompressionType.LZ4_COMPRESSION));
        layouts.put("deep", new ColumnFamilyOptions().setNumLevels(20).setCompactionStyle(CompactionStyle.UNIVERSAL));
        layouts.put("fifo", new ColumnFamilyOptions().setCompactionStyle(CompactionStyle.FIFO));
        for (IndexType index : IndexType.values()) {
            layouts.put(
                    index.name(),
                    new ColumnFamilyOptions()
                            .useFixedLengthPrefixExtractor(4)
                            .setTableFormatConfig(new BlockBasedTableConfig()
                                    .setIndexType(index)
                                    .setFilterPolicy(new BloomFilter())));
        }
        Map<String, Map<String, String>> expected = new TreeMap<>(Map.of("default", Map.of()));
        try (Rocks rocks = new Rocks(source)) {
            for (String name : layouts.keySet()) {
                expected.put(name, Stores.numbered(300));
                rocks.create(name, layouts.get(name)).put(name, expected.get(name));
            }
            rocks.flush().db.compactRange(rocks.family("deep"));
        }
        assertThat(Rocks.files(source, ".*blob")).isNotEmpty();
        assertImports(expected);
    }

    @Test
    void aFamilyWhoseNameNoTreeCanHaveIsRenamed() throws Exception {
        try (Rocks rocks = new Rocks(source)) {
            rocks.put("\u00ff\u001b", Map.of("k", "1")).put("n".repeat(256), Map.of("k", "2"));
            rocks.put("family-1", Map.of("k", "3")).put("a\0\n#", Map.of("k", "4"));
        }
        assertThat(assertImports(Map.of(
                        "default", Map.of(),
                        "family-1_", Map.of("k", "1"),
                        "family-2", Map.of("k", "2"),
                        "family-1", Map.of("k", "3"),
                        "a\0\n#", Map.of("k", "4"))))
                .contains("It is the column family \"\\xff\\x1b\", renamed")
                .doesNotContain("No OPTIONS");
    }

    @Test
    void theLongestKeyIsCarried() throws Exception {
        Map<String, String> entries = Map.of("k".repeat(64 << 10), "v");
        try (Rocks rocks = new Rocks(source)) {
            rocks.put("default", entries);
        }
        assertImports(Map.of("default", entries));
    }

    @Test
    void aLongerKeyIsRefusedByName() throws Exception {
        try (Rocks rocks = new Rocks(source)) {
            rocks.put("default", ONE).put("wide", Map.of("k".repeat((64 << 10) + 1), "v"));
        }
        runImport()
                .assertRefused("\"wide\" has a key of 65537 bytes, over the limit of 64.0 KiB, at the key "
                        + "k".repeat(64) + "...");
    }

    @Test
    void aValueOverTheLimitIsRefusedByName() throws Exception {
        try (Rocks rocks = new Rocks(source)) {
            rocks.db.put(
                    rocks.family("lists"),
                    new WriteOptions().setDisableWAL(true),
                    bytes("huge"),
                    new byte[(256 << 20) + 1]);
            rocks.flush();
        }
        runImport()
                .assertRefused(
                        "\"lists\" has a value of 268435457 bytes, over the limit of 256.0 MiB, at the key huge");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void theReverseOrderIsRefused(boolean withOptions) throws Exception {
        try (Rocks rocks = new Rocks(source)) {
            rocks.create("r", new ColumnFamilyOptions().setComparator(BuiltinComparator.REVERSE_BYTEWISE_COMPARATOR));
            rocks.put("r", Stores.numbered(2));
        }
        assertOrderRefused(withOptions, " is ordered by rocksdb.ReverseBytewiseComparator, and");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aCustomComparatorIsRefused(boolean withOptions) throws Exception {
        try (var comparator = new IntComparator(new ComparatorOptions());
                Rocks rocks = new Rocks(source)) {
            rocks.create("r", new ColumnFamilyOptions().setComparator(comparator));
            rocks.put("r", Map.of("\0\0\0\1", "v")).flush();
        }
        assertOrderRefused(withOptions, " is ordered by rocksdb.java.IntComparator, and");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void userDefinedTimestampsAreRefused(boolean withOptions) throws Exception {
        Properties timestamps = new Properties();
        timestamps.setProperty("comparator", "leveldb.BytewiseComparator.u64ts");
        try (Rocks rocks = new Rocks(source)) {
            rocks.create("r", ColumnFamilyOptions.getColumnFamilyOptionsFromProps(timestamps));
        }
        assertOrderRefused(withOptions, " has user-defined timestamps");
    }

    @Test
    void anotherTableFormatIsRefused() throws Exception {
        try (Rocks rocks = new Rocks(source, Rocks.options().setAllowMmapReads(true))) {
            rocks.create("p", new ColumnFamilyOptions().setTableFormatConfig(new PlainTableConfig()));
        }
        runImport().assertRefused("\"p\" has the table format PlainTable");
    }

    @Test
    void aCompactionFilterIsNamed() throws Exception {
        try (var filter = new RemoveEmptyValueCompactionFilter();
                Rocks rocks = new Rocks(source)) {
            rocks.create("f", new ColumnFamilyOptions().setCompactionFilter(filter))
                    .put("f", Map.of("k", ""));
        }
        assertThat(assertImports(Map.of("default", Map.of(), "f", Map.of("k", ""))))
                .contains("The compaction filter RemoveEmptyValueCompactionFilter was not run");
    }

    @Test
    void ofPreparedTransactionsOnlyTheCommittedAreCopied() throws Exception {
        try (TransactionDB db = TransactionDB.open(
                new Options().setCreateIfMissing(true), new TransactionDBOptions(), source.toString())) {
            for (String name : List.of("committed", "prepared")) {
                try (Transaction transaction = db.beginTransaction(new WriteOptions())) {
                    transaction.setName(name);
                    transaction.put(bytes(name), bytes("v"));
                    transaction.prepare();
                    if (name.equals("committed")) {
                        transaction.commit();
                    }
                }
            }
        }
        assertImports(Map.of("default", Map.of("committed", "v")));
    }

    @Test
    void anEntityGivesItsDefaultColumnAsTheHelpSays() throws Exception {
        // RocksJava cannot write one, so this is a batch's own bytes: the columns "" = "v" and "c" = "w" of the key k.
        String batch = "\0".repeat(8) + "\1\0\0\0" + "\u0016\1k" + "\11" + "\1\2" + "\0\1" + "\1c\1" + "vw";
        try (Rocks rocks = new Rocks(source)) {
            rocks.db.write(new WriteOptions(), new WriteBatch(bytes(batch)));
        }
        assertImports(Map.of("default", ONE));
        assertThat(Run.tool("import-rocksdb", "--help").output()).containsPattern("only\\s+the\\s+default\\s+column");
    }

    @Test
    void theCheckFindsAnyDifference() throws Exception {
        try (Rocks rocks = new Rocks(source)) {
            rocks.put("default", ONE).put("t", Map.of("ab", "c"));
        }
        assertCheckFails("0 entries", tree -> tree.delete(bytes("ab")));
        assertCheckFails("2 entries", tree -> tree.put(bytes("b"), bytes("")));
        assertCheckFails("1 entry", tree -> tree.put(bytes("ab"), bytes("d")));
        assertCheckFails("1 entry", tree -> tree.put(bytes("ab"), bytes("c"), Duration.ofDays(1)));
        assertCheckFails("1 entry", tree -> {
            tree.delete(bytes("ab"));
            tree.put(bytes("a"), bytes("bc"));
        });
    }

    @Test
    void theCheckReadsTheDisk() throws Exception {
        try (Rocks rocks = new Rocks(source)) {
            rocks.put("default", Map.of("k", "found nowhere else"));
        }
        try (RocksDirectory directory = RocksDirectory.hold(source, null);
                Staging staging = new Staging(target);
                NewStore store = new NewStore(staging, new KeyOption())) {
            Import work = new Import(store);
            work.copy(directory);
            Stores.damage(staging.path(), "found nowhere else");
            assertThatThrownBy(work::check).hasMessageContainingAll("the check failed", Directories.DATA_FILE);
        }
    }

    @Test
    void theBarFollowsEachPhaseAndSurvivesABadEstimate() throws Exception {
        try (Rocks rocks = new Rocks(source)) {
            rocks.put("default", Stores.numbered(10)).put("t", Stores.numbered(30));
            rocks.flush().put("t", Stores.numbered(10));
        }
        try (RocksDirectory directory = RocksDirectory.hold(source, null);
                Staging staging = new Staging(target);
                NewStore store = new NewStore(staging, new KeyOption())) {
            Import work = new Import(store);
            work.copy(directory);
            // The estimate counts the ten overwrites.
            assertThat(work.progress()).isEqualTo("[################----] 80%, copied 40 entries");
            work.check();
            assertThat(work.progress()).endsWith("checked 40 entries");
        }
        assertThat(Import.bar("copied", 7, 0)).isEqualTo("[###################-] 99%, copied 7 entries");
    }

    private void assertCheckFails(String found, Consumer<PioTree> spoil) throws IOException {
        try (RocksDirectory directory = RocksDirectory.hold(source, null);
                Staging staging = new Staging(target);
                NewStore store = new NewStore(staging, new KeyOption())) {
            Import work = new Import(store);
            work.copy(directory);
            work.check();
            spoil.accept(store.store.tree("t"));
            assertThatThrownBy(work::check).hasMessageContainingAll("the tree t has " + found, "the source 1 entry");
        }
        assertThat(target).doesNotExist();
    }

    private void assertOrderRefused(boolean withOptions, String reason) throws IOException {
        if (!withOptions) {
            Rocks.deleteOptions(source);
        }
        runImport().assertRefused((withOptions ? "the column family \"r\"" : "a column family") + reason);
    }

    private static String text(Random random, int length) {
        byte[] bytes = new byte[length];
        random.nextBytes(bytes);
        return new String(bytes, ISO_8859_1);
    }
}
