package io.piotree.tool;

import static io.piotree.tool.Rocks.bytes;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.rocksdb.ColumnFamilyOptions;
import org.rocksdb.CompactRangeOptions;
import org.rocksdb.CompactRangeOptions.BottommostLevelCompaction;
import org.rocksdb.StringAppendOperator;

class ImportMergesTest extends ImportFixture {
    @Test
    void builtInOperatorsGiveWhatRocksDbGave() throws Exception {
        Map<String, ColumnFamilyOptions> operators = new TreeMap<>();
        for (String name : List.of("uint64add", "max", "put", "bytesxor", "stringappendtest")) {
            operators.put(name, new ColumnFamilyOptions().setMergeOperatorName(name));
        }
        for (String delimiter : List.of("", " ", ", ", ";", ";}", "\n", "\r", "\\n", "#", "$", "{a}", "é")) {
            operators.put(
                    "s" + operators.size(),
                    new ColumnFamilyOptions().setMergeOperator(new StringAppendOperator(delimiter)));
        }
        for (char delimiter : new char[] {0, 0x85, 0xff}) {
            operators.put(
                    "c" + operators.size(),
                    new ColumnFamilyOptions().setMergeOperator(new StringAppendOperator(delimiter)));
        }
        Map<String, Map<String, String>> expected = new TreeMap<>(Map.of("default", Map.of()));
        try (Rocks rocks = new Rocks(source)) {
            for (String name : operators.keySet()) {
                rocks.create(name, operators.get(name)).merge(name, "k", "10000003");
            }
            rocks.flush();
            for (String name : operators.keySet()) {
                rocks.merge(name, "k", "10000005").merge(name, "k", "10000001");
                expected.put(name, Map.of("k", new String(rocks.db.get(rocks.family(name), bytes("k")), ISO_8859_1)));
            }
        }
        assertThat(assertImports(expected)).contains("merges were resolved into values, by UInt64AddOperator");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void anUnknownOperatorsOperandsAreRefused(boolean flushed) throws Exception {
        makeOperands(flushed);
        Rocks.editOptions(source, "\\{id=StringAppend.*", "ShopOperator");
        Run run = runImport();
        run.assertRefused("the operator ShopOperator of the column family \"lists\"");
        assertThat(run.err()).contains("unresolved merges", flushed ? "after the key a" : "write-ahead log");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void operandsWithNoOptionsFileAreRefused(boolean flushed) throws Exception {
        makeOperands(flushed);
        Rocks.deleteOptions(source);
        runImport().assertRefused("no OPTIONS file names their operator");
    }

    @Test
    void aDelimiterThatAnOldRocksDbDidNotRecordIsNotGuessed() throws Exception {
        makeOperands(true);
        Rocks.editOptions(source, "\\{id=StringAppend.*", "StringAppendOperator");
        Rocks.editOptions(source, "rocksdb_version=.*", "rocksdb_version=6.20.3");
        runImport().assertRefused("cannot run the operator StringAppendOperator");
    }

    @Test
    void aDelimiterThatJavaCannotPassIsNotAltered() throws Exception {
        makeOperands(true);
        Rocks.editOptions(source, "delimiter=\\+", "delimiter=\0\0");
        runImport().assertRefused("cannot run the operator StringAppendOperator");
    }

    @Test
    void theCompactionThatARefusalAdvisesIsEnough() throws Exception {
        try (Rocks rocks = withOperands();
                CompactRangeOptions force =
                        new CompactRangeOptions().setBottommostLevelCompaction(BottommostLevelCompaction.kForce)) {
            rocks.db.compactRange(rocks.family("lists"), null, null, force);
        }
        Rocks.editOptions(source, "\\{id=StringAppend.*", "ShopOperator");
        assertThat(assertImports(Map.of("default", Map.of(), "lists", Map.of("a", "1", "m", "x+y", "z", "2"))))
                .contains("No merges were waiting for ShopOperator");
    }

    private void makeOperands(boolean flushed) throws Exception {
        try (Rocks rocks = withOperands()) {
            if (flushed) {
                rocks.flush();
            }
        }
    }

    private Rocks withOperands() throws Exception {
        return new Rocks(source)
                .create("lists", new ColumnFamilyOptions().setMergeOperator(new StringAppendOperator('+')))
                .put("lists", Map.of("a", "1"))
                .merge("lists", "m", "x")
                .merge("lists", "m", "y")
                .put("lists", Map.of("z", "2"));
    }
}
