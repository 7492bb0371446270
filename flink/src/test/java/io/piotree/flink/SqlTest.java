package io.piotree.flink;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;
import org.apache.flink.util.CloseableIterator;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Flink SQL's stateful operators, beside the same query on the heap. */
@Timeout(300)
class SqlTest {
    /** No time is 0, since whether Flink's interval join takes that for late is a matter of chance. */
    private static final String TABLE = """
        CREATE TABLE events (
          id BIGINT, k AS MOD(id * 7919, 101), v AS MOD(id * id, 13), t AS TO_TIMESTAMP_LTZ((id + 1) * 1000, 3),
          WATERMARK FOR t AS t
        ) WITH (
          'connector' = 'datagen', 'fields.id.kind' = 'sequence', 'fields.id.start' = '0', 'fields.id.end' = '2999',
          'rows-per-second' = '1000000', 'scan.parallelism' = '1')""";

    private static final List<String> QUERIES = List.of(
            "SELECT 1, k, SUM(id) + COUNT(DISTINCT v) FROM events GROUP BY k",
            "SELECT 2, a.id, b.id FROM events a LEFT JOIN (SELECT * FROM events WHERE v = 3 AND k < 60) b ON a.k = b.k",
            "SELECT 3, id, n FROM (SELECT id, ROW_NUMBER() OVER (PARTITION BY k ORDER BY v, id) AS n FROM events)"
                    + " WHERE n <= 3",
            "SELECT 4, k, id FROM (SELECT k, id, ROW_NUMBER() OVER (PARTITION BY k ORDER BY t DESC) AS n FROM events)"
                    + " WHERE n = 1",
            "SELECT 5, k, SUM(id) FROM TABLE(HOP(TABLE events, DESCRIPTOR(t), INTERVAL '5' MINUTE,"
                    + " INTERVAL '15' MINUTE)) GROUP BY k, window_start, window_end",
            "SELECT 6, a.id, b.id FROM events a JOIN events b ON a.k = b.k"
                    + " AND a.t BETWEEN b.t AND b.t + INTERVAL '5' MINUTE",
            "SELECT 7, id, SUM(v) OVER (PARTITION BY k ORDER BY t ROWS BETWEEN 3 PRECEDING AND CURRENT ROW)"
                    + " FROM events");

    private static Map<String, Integer> expected;

    @BeforeAll
    static void runOnTheHeap(@TempDir Path directory) throws Exception {
        expected = rows("hashmap", false, directory);
        assertThat(expected.keySet().stream().map(row -> row.charAt(0)).distinct())
                .hasSameSizeAs(QUERIES);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void theRowsAreTheHeaps(boolean async, @TempDir Path directory) throws Exception {
        Map<String, Integer> rows = rows(PioStateBackendFactory.class.getName(), async, directory);
        assertThat(Stream.concat(rows.keySet().stream(), expected.keySet().stream())
                        .filter(row -> !Objects.equals(rows.get(row), expected.get(row)))
                        .sorted()
                        .limit(20)
                        .map(row -> row + ": " + rows.get(row) + ", not " + expected.get(row)))
                .isEmpty();
    }

    /** How many of each row are left once the query's changes have been applied. */
    @SuppressWarnings("try") // Flink's iterator may throw anything.
    private static Map<String, Integer> rows(String backend, boolean async, Path directory) throws Exception {
        Configuration settings = Clusters.onLoopback(directory);
        settings.addAll(Configuration.fromMap(Map.of(
                "state.backend.type",
                backend,
                "table.exec.async-state.enabled",
                String.valueOf(async),
                "table.exec.state.ttl",
                "1 h",
                "parallelism.default",
                "2",
                "execution.checkpointing.interval",
                "200 ms",
                "restart-strategy.type",
                "none")));
        TableEnvironment tables = TableEnvironment.create(settings);
        tables.executeSql(TABLE);
        Map<String, Integer> rows = new HashMap<>();
        try (CloseableIterator<Row> changes =
                tables.executeSql(String.join(" UNION ALL ", QUERIES)).collect()) {
            changes.forEachRemaining(row -> rows.merge(
                    row.getField(0) + " " + row.getField(1) + " " + row.getField(2),
                    row.getKind() == RowKind.INSERT || row.getKind() == RowKind.UPDATE_AFTER ? 1 : -1,
                    Integer::sum));
        }
        rows.values().removeIf(count -> count == 0);
        return rows;
    }
}
