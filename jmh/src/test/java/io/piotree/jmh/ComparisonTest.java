package io.piotree.jmh;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ComparisonTest {
    private final StringWriter printed = new StringWriter();
    private final StringWriter errors = new StringWriter();

    @TempDir
    Path directory;

    @TempDir
    Path out;

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "s --no-fork | pio,rocksdb,pio / rocksdb | 15",
                "b --no-fork | pio,rocksdb,pio / rocksdb | 14",
                "c --no-fork | pio,rocksdb,lmdb,mvstore,pio / rocksdb,pio / lmdb,pio / mvstore | 14",
                "a --no-fork --stores=pio --rows=zipf,space | pio | 2",
                "extras --no-fork | pio,rocksdb,pio / rocksdb | 4",
                "values --no-fork | pio,rocksdb,rocksdb_blob,pio / rocksdb,pio / rocksdb_blob | 8",
                "features --no-fork --rows=counters,lists,expiring,expiring-space,paced-space | pio,rocksdb,pio / rocksdb | 5",
                "features --no-fork --rows=followed | no consumer,pio,pio / no consumer | 1",
                "backups --no-fork | pio,rocksdb,pio / rocksdb | 9",
                "followers --no-fork --rows=busy-writer | no follower,pio,pio / no follower | 1",
                "followers --no-fork --rows=busy-lag-worst,calm-lag-p99 | pio | 2",
                "a --no-fork --stores=pio,pio_encrypted --rows=put,get | pio,pio_encrypted,pio / pio_encrypted | 2",
                "disk --no-fork --rows=cold-getall | pio,loop of get,pio / loop of get | 1",
                "ycsb --no-fork --stores=pio --rows=ycsb-load,ycsb-a,ycsb-e | pio | 3",
                "reopen --no-fork --rows=open-new,first-put,open-closed,reopen-small | pio | 4",
                "small-heap | pio | 5"
            })
    void aTinyRunGivesWellFormedOutput(String command, String columns, int rows) throws Exception {
        assertThat(run(command)).as(errors::toString).isZero();

        String table = command.split(" ", -1)[0];
        List<String> csv = Files.readAllLines(out.resolve(table + ".csv"));
        assertThat(csv.get(0)).startsWith("Row,Unit," + columns);
        String figures = "(,\\d+(\\.\\d+)?){" + columns.split(",", -1).length + "}";
        assertThat(csv.subList(1, csv.size()))
                .hasSizeGreaterThanOrEqualTo(rows)
                .filteredOn(line -> !line.contains("fio") && !line.startsWith("bytes written"))
                .isNotEmpty()
                .allMatch(line -> line.matches("(\"[^\"]+\"|[^,]+),[^,]+" + figures + "[,.\\d]*"));

        String markdown = Files.readString(out.resolve(table + ".md"));
        assertThat(markdown.lines().filter(line -> line.startsWith("|"))).hasSize(csv.size() + 1);
        assertThat(markdown).contains("heap of", "Backend");
        if (command.contains("--no-fork")) {
            assertThat(printed.toString()).contains(markdown);
        }

        Path chart = out.resolve(table + ".svg");
        assertThat(Files.exists(chart)).isEqualTo(columns.contains("/"));
        if (Files.exists(chart)) {
            assertThat(DocumentBuilderFactory.newInstance()
                            .newDocumentBuilder()
                            .parse(chart.toFile())
                            .getElementsByTagName("rect")
                            .getLength())
                    .isGreaterThan(rows);
        }
        assertThat(directory).isEmptyDirectory();
    }

    @Test
    void aForkedTableIsRepeatedAndEachFigureHasItsRange() throws Exception {
        assertThat(run("b --rows=zipf --runs=3")).as(errors::toString).isZero();

        List<String> csv = Files.readAllLines(out.resolve("b.csv"));
        assertThat(csv).hasSize(2);
        assertThat(csv.get(0))
                .contains("pio,pio (min),pio (max),", "pio / rocksdb (min)")
                .endsWith(",Runs");
        assertThat(csv.get(1)).endsWith(",3");
        assertThat(Files.readString(out.resolve("b.md"))).containsPattern("x \\([\\d.,]+x to [\\d.,]+x\\)");
        assertThat(directory).isEmptyDirectory();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "a --runs=0 | --runs must be",
                "a z | no table z",
                "a --rows=ycsb-a | none of those rows",
                "a --stores=sqlite | --stores"
            })
    void misuseIsRefusedBeforeAnythingRuns(String command, String message) {
        assertThat(run(command)).isEqualTo(2);
        assertThat(errors.toString()).contains(message);
        assertThat(out).isEmptyDirectory();
        assertThat(directory).isEmptyDirectory();
    }

    private int run(String command) {
        List<String> arguments = new ArrayList<>(List.of(command.split(" ", -1)));
        arguments.addAll(List.of("--scale=0.0001", "--seconds=0.02", "--dir=" + directory, "--out=" + out));
        return Comparison.commandLine()
                .setOut(new PrintWriter(printed, true))
                .setErr(new PrintWriter(errors, true))
                .execute(arguments.toArray(new String[0]));
    }
}
