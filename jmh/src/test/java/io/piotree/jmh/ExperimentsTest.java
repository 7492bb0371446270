package io.piotree.jmh;

import static java.util.Map.entry;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.piotree.jmh.experiments.Experiment;
import io.piotree.jmh.system.Processes;
import io.piotree.jmh.system.Scratch;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ExperimentsTest {
    private static final String TRACE = """
            # index a int4
            op\tindex\tkey\tto\tvalue\trows
            load\ta\t(1)\t\t(0,1)\t
            insert\ta\t(2)\t\t(0,2)\t
            search\ta\t(2)\t\t\t1
            """;

    private final StringWriter errors = new StringWriter();

    @TempDir
    Path directory;

    @TempDir
    Path out;

    @TempDir
    Path inputs;

    @Test
    void aTinyRunOfAllGivesEachATableAndAChartAndCleansUp() throws Exception {
        Path trace = Files.writeString(inputs.resolve("trace.tsv"), TRACE);
        assertThat(run("all io-unit raw-flash --no-fork --trace=" + trace))
                .as(errors::toString)
                .isZero();
        assertThat(out.resolve("self-tuning.csv")).doesNotExist();
        assertThat(run("self-tuning --at=50 --no-fork")).as(errors::toString).isZero();

        // The pick races three leaders, and may be one of them.
        int selfTuning = Files.readAllLines(out.resolve("self-tuning.csv")).size() - 1;
        assertThat(selfTuning).isBetween(25 + 3, 25 + 4);
        Map<String, Integer> rows = Map.ofEntries(
                entry("device", 15),
                entry("buffer-size", 15),
                entry("range-size", 9),
                entry("opq-size", 24),
                entry("mixes", 30),
                entry("tpcc", 3),
                entry("tpcc-threads", 12),
                entry("io-unit", 12),
                entry("self-tuning", selfTuning),
                entry("raw-flash", 19));
        assertThat(rows).containsOnlyKeys(Experiment.all().keySet());
        for (String name : rows.keySet()) {
            assertThat(Files.readAllLines(out.resolve(name + ".csv"))).as(name).hasSize(1 + rows.get(name));
            assertThat(Files.readString(out.resolve(name + ".md"))).contains("heap of", "Backend");
            assertThat(DocumentBuilderFactory.newInstance()
                            .newDocumentBuilder()
                            .parse(out.resolve(name + ".svg").toFile())
                            .getElementsByTagName("rect")
                            .getLength())
                    .isGreaterThan(name.equals("self-tuning") ? 0 : rows.get(name));
            assertThat(Files.readString(out.resolve(name + ".svg"))).doesNotContain("NaN", "Infinity");
        }
        assertThat(directory).isEmptyDirectory();
    }

    @Test
    void eachRunStartsAfreshAndEveryTableHasRanges() throws Exception {
        assertThat(run("device io-unit raw-flash --runs=2 --no-fork"))
                .as(errors::toString)
                .isZero();

        for (Map.Entry<String, Integer> rows :
                Map.of("device", 15, "io-unit", 12, "raw-flash-trees", 4).entrySet()) {
            List<String> csv = Files.readAllLines(out.resolve(rows.getKey() + ".csv"));
            assertThat(csv.get(0)).contains(" (min),", " (max),");
            assertThat(csv.stream().skip(1)).hasSize(rows.getValue()).allMatch(line -> line.endsWith(",2"));
        }
        assertThat(Files.readAllLines(out.resolve("device.csv")).stream()
                        .skip(1)
                        .map(line -> line.split(",", -1)))
                .as("the disk is measured again")
                .anyMatch(fields -> Double.parseDouble(fields[4]) < Double.parseDouble(fields[5]));
    }

    @Test
    void aForkedRunMeasuresOnlyThePointsAskedFor() throws Exception {
        ProcessBuilder command = Processes.java(List.of(), Experiments.class, arguments("range-size --at=1024"));
        assertThat(Processes.output("the command", command)).contains("Figure 10", "heap of 1,024 MiB");
        assertThat(Files.readAllLines(out.resolve("range-size.csv")).stream().skip(1))
                .hasSize(3)
                .allMatch(line -> line.startsWith("1024,range,"));
        assertThat(directory).isEmptyDirectory();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "mixes figure-14 | no experiment figure-14",
                "mixes --at=11 | not among the points of mixes",
                "all --runs=0 | --runs must be",
                "all --entries=1e10 | --entries must be",
                "all --trace=absent.tsv | absent.tsv is not a file"
            })
    void misuseIsRefusedBeforeAnythingRuns(String command, String message) {
        assertThat(run(command)).isEqualTo(2);
        assertThat(errors.toString()).contains(message);
        assertThat(out).isEmptyDirectory();
    }

    @Test
    void aBadTraceIsRefusedBeforeAnythingRuns() throws Exception {
        Path trace = Files.writeString(inputs.resolve("trace.tsv"), TRACE + "upsert\ta\t(3)\t\t(0,3)\t\n");
        assertThat(run("all --no-fork --trace=" + trace)).isEqualTo(1);
        assertThat(errors.toString()).contains("trace.tsv", "upsert");
        assertThat(out).isEmptyDirectory();
        assertThat(directory).isEmptyDirectory();
    }

    @Test
    void tooLittleDiskIsRefusedWithWhatIsNeeded() {
        try (Scratch scratch = new Scratch(directory, "test")) {
            assertThatThrownBy(() -> scratch.requireFree(1L << 60, "mixes"))
                    .isInstanceOf(IOException.class)
                    .hasMessageContainingAll("mixes needs", "MiB free");
        }
    }

    private int run(String command) {
        return Experiments.commandLine()
                .setOut(new PrintWriter(new StringWriter()))
                .setErr(new PrintWriter(errors, true))
                .execute(arguments(command).toArray(String[]::new));
    }

    private List<String> arguments(String command) {
        Stream<String> tiny = Stream.of("--entries=2e4", "--seconds=0.02", "--dir=" + directory, "--out=" + out);
        return Stream.concat(tiny, Stream.of(command.split(" ", -1))).toList();
    }
}
