package io.piotree.trace;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.piotree.trace.format.TraceFiles;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.commons.io.IOUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReplayCommandTest {
    private static final Map<String, Run> USUAL = new ConcurrentHashMap<>();

    @TempDir
    Path temp;

    @Test
    void theFixtureGivesItsResultsAsOneJsonObject() throws IOException {
        Run run = Run.replay(Traces.write(temp, Traces.small()), "--json", "--index", "pio", "--backend", "portable");

        assertThat(run.results()).isEqualTo(Run.parse(Traces.SMALL_RESULTS));
        assertThat(run.json().get("backend").textValue()).isEqualTo("portable");
        assertThat(run.json().get("seconds").isDouble()).isTrue();
    }

    @Test
    void theJsonHasWhatTheRunCost() throws IOException {
        JsonNode json = Run.replay(Traces.write(temp, Traces.small()), "--json", "--threads=3", "--rehearsals=2")
                .json();

        assertThat(json.get("threads").intValue()).isEqualTo(3);
        assertThat(json.get("rehearsals").intValue()).isBetween(0, 2);
        assertThat(json.at("/memory/budget_bytes").longValue()).isEqualTo(4 << 20);
        assertThat(json.at("/memory/used_bytes").longValue()).isBetween(1L, 4L << 20);
        assertThat(json.at("/io/writes").longValue()).isPositive();
        assertThat(json.at("/latency_ns/search/p50").longValue())
                .isBetween(1L, json.at("/latency_ns/search/max").longValue());
    }

    @ParameterizedTest
    @CsvSource({
        "pio, --opq=16K",
        "pio, --leaf=1K",
        "btree, --node-size=16K",
        "fdtree, --k=2",
        "fdtree, --head-pages=40",
        "fdtree, --deamortized",
        "bftl, --c=1"
    })
    void eachParameterChangesTheWritesAndNoResult(String index, String parameter) throws IOException {
        Run plain = USUAL.computeIfAbsent(index, unused -> Run.replay("--json", "--memory=1M", "--index=" + index));
        Run changed = Run.replay("--json", "--memory=1M", "--index=" + index, parameter);

        assertThat(changed.results()).isEqualTo(plain.results());
        double ratio = changed.json().at("/io/bytes_written").doubleValue()
                / plain.json().at("/io/bytes_written").doubleValue();
        assertThat(Math.max(ratio, 1 / ratio)).isGreaterThan(1.1);
    }

    @Test
    void theReportHasEachKindAndTheBackend() throws IOException {
        Run run = Run.replay(Traces.write(temp, Traces.small()), "--backend", "portable");

        assertThat(run.out())
                .contains(
                        "portable (portable was asked for",
                        "p99 us",
                        "flush reads",
                        "9 entries at the end; mismatches: 0")
                .containsPattern("(?m)^search +4 .* 6$")
                .containsPattern("(?m)^delete +2 .* -$")
                .doesNotContain("Replaying");
    }

    @Test
    void aTerminalShowsProgressUnlessJsonIsAskedFor() throws IOException {
        Path trace = Traces.write(temp, Traces.small());

        assertThat(Run.onTerminal("replay", trace).out()).contains("\rReplaying");
        assertThat(Run.onTerminal("replay", trace, "--json").results()).isEqualTo(Run.parse(Traces.SMALL_RESULTS));
    }

    @Test
    void aMismatchIsCountedLocatedAndFailsTheRun() throws IOException {
        Path trace = Traces.write(temp, Traces.of("load|t|(1,a)||(0,1)", "search|t|(1)|||2", "range|t|(2)|||1"));

        Run run = Run.replay(trace, "--json");

        assertThat(run.status()).isEqualTo(ExitStatus.MISMATCH);
        assertThat(run.json().get("mismatches").intValue()).isEqualTo(2);
        assertThat(run.err()).contains(trace + ", line 4: search on 't' found 1 of its 2 rows");
    }

    @Test
    void aSumOfTidsOutgrowsALong() throws IOException {
        List<String> lines = new ArrayList<>();
        for (int i = 0; i < 300; i++) {
            lines.add("load|t|(" + i + ",a)||(4294967295,65535)");
        }
        lines.addAll(Collections.nCopies(300, "range|t||||300"));

        Run run = Run.replay(Traces.write(temp, Traces.of(lines.toArray(String[]::new))), "--json");

        assertThat(run.results().at("/tid_sum/range").bigIntegerValue())
                .isEqualTo(BigInteger.valueOf((1L << 48) - 1).multiply(BigInteger.valueOf(300 * 300)));
    }

    @Test
    void aKeyAtTheLimitIsStored() throws IOException {
        String key = "(1," + "x".repeat(2037) + ")";
        String trace =
                Traces.of("load|t|" + key + "||(0,1)", "insert|t|" + key + "||(0,2)", "search|t|" + key + "|||2");

        assertThat(Run.replay(Traces.write(temp, trace), "--json", "--index", Run.ALL_INDEXES)
                        .assertSucceeded()
                        .json())
                .hasSize(5)
                .allMatch(results -> results.at("/tid_sum/search").intValue() == 3);
    }

    @Test
    void theBuiltInCaptureIsSmallAndHasNoMismatch() throws IOException {
        JsonNode results = Run.replay("--json").results();

        assertThat(IOUtils.toByteArray(TraceFiles.class.getResource("tpcc.tsv.gz")).length)
                .isLessThan(1_500_000);
        assertThat(results.get("operations")).hasSize(6).allMatch(count -> count.longValue() > 0);
        JsonNode counts = results.get("operations");
        assertThat(results.get("final_entries_total").longValue())
                .isEqualTo(counts.get("load").longValue()
                        + counts.get("insert").longValue()
                        - counts.get("delete").longValue());
    }

    @ParameterizedTest
    @CsvSource({
        "4M, 4194304",
        "4mib, 4194304",
        "2048k, 2097152",
        "1024KiB, 1048576",
        "3g, 3221225472",
        "1048577, 1048577"
    })
    void sizesArePowersOf1024(String text, long bytes) {
        assertThat(new MemorySize().convert(text)).isEqualTo(bytes);
    }

    @ParameterizedTest
    @CsvSource({
        "--memory=lots, is not a size",
        "--memory=4, is not between 1M and 1024G",
        "--memory=99999999999999999999G, is not between 1M and 1024G",
        "--backend=spdk, --backend",
        "--index=hash, --index",
        "--threads=0, the number of threads must be from 1 to 256",
        "--opq=1K, the OPQ size",
        "--leaf=1G, the leaf size",
        "--leaf=99999999999999999999G, the leaf size",
        "--node-size=3000, the node size must be a power of two",
        "--k=1, k must be from 2",
        "--head-pages=1, pages must be from 2",
        "--c=0, C must be from 1",
        "--rehearsals=-1, the number of rehearsals",
        "--fast, Unknown option"
    })
    void aBadOptionIsRefused(String option, String message) {
        Run.replay(option).assertRefused(message);
    }
}
