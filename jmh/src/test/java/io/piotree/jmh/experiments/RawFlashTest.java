package io.piotree.jmh.experiments;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RawFlashTest {
    @TempDir
    Path directory;

    @Test
    void aSmallRunHasEveryRowAndRanksTheIndexesAsThePaperDoes() {
        Experiment.Report report =
                new RawFlash().run(new Lab(directory, 30_000, null, 0.001, null, progress -> {}), List.of(10, 20));
        Map<String, String> files = new HashMap<>();
        report.tables().forEach((name, table) -> files.put(name + ".csv", table.csv()));
        report.tables().forEach((name, table) -> files.put(name + ".md", table.markdown()));
        report.charts().forEach((name, chart) -> files.put(name + ".svg", chart.svg()));

        assertThat(files.get("raw-flash-inserts.csv")).startsWith("index,frames,reads,writes,erases\n");
        List<List<String>> inserts = rows(files, "inserts");
        assertThat(inserts.stream().map(row -> row.get(0) + " " + row.get(1)))
                .containsExactly(
                        "d-ipl 10", "d-ipl 20", "ipl 10", "ipl 20", "fast 10", "fast 20", "fmax 10", "fmax 20");
        assertThat(IntStream.of(0, 2, 4)
                        .mapToObj(row -> number(inserts, row, 3))
                        .toList())
                .as("the writes of d-ipl, ipl and fast")
                .isSorted();

        List<List<String>> search = rows(files, "search");
        assertThat(number(search, 0, 3))
                .as("d-ipl's reads after cleansing")
                .isLessThan(number(search, 0, 2))
                .isEqualTo(number(search, 4, 2));

        List<List<String>> leaves = rows(files, "leaves");
        assertThat(leaves).hasSize(7 * 4);
        assertThat(number(leaves, 2 * 4 + 1, 4)).as("an EWOM miss in config 3").isCloseTo(9 + 31, within(0.1));
        assertThat(rows(files, "space")).hasSize(2 + 2 * 3);
        assertThat(rows(files, "trees")).hasSize(4);
        assertThat(files.values()).noneMatch(text -> text.contains("NaN") || text.contains("Infinity"));
        assertThat(files.keySet()).filteredOn(name -> name.endsWith(".svg")).hasSize(5);
    }

    private static List<List<String>> rows(Map<String, String> files, String name) {
        return files.get("raw-flash-" + name + ".csv")
                .lines()
                .skip(1)
                .map(line -> List.of(line.split(",", -1)))
                .toList();
    }

    private static double number(List<List<String>> rows, int row, int column) {
        return Double.parseDouble(rows.get(row).get(column));
    }
}
