package io.piotree.trace;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.piotree.IoBackend;
import io.piotree.baselines.IndexKind;
import io.piotree.baselines.IndexOptions;
import io.piotree.trace.format.Trace;
import io.piotree.trace.format.TraceFiles;
import io.piotree.trace.replay.Outcome;
import io.piotree.trace.replay.Replay;
import io.piotree.trace.replay.ScratchDirectory;
import io.piotree.trace.replay.Setting;
import io.piotree.trace.report.JsonReport;
import io.piotree.trace.support.TemporaryDirectory;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;

class ReplayModelTest {
    private static final long BUDGET = 1 << 20;

    @Property(seed = "4", tries = 15)
    void everyIndexAgreesWithTheModel(@ForAll Random random) throws IOException {
        ModelTrace model = new ModelTrace(random);

        JsonNode json = Run.piping(
                        model.text().getBytes(UTF_8),
                        "replay",
                        "-",
                        "--json",
                        "--memory=1M",
                        "--index=" + Run.ALL_INDEXES)
                .json();

        assertThat(json).hasSize(IndexKind.values().length).allSatisfy(model::assertIsResult);
    }

    @Property(seed = "5", tries = 15)
    void manyThreadsAgreeWithTheModel(@ForAll Random random) throws IOException {
        ModelTrace model = new ModelTrace(random);

        JsonNode json = Run.piping(
                        model.text().getBytes(UTF_8), "replay", "-", "--json", "--index=pio,blink", "--threads=7")
                .json();

        assertThat(json).hasSize(2).allSatisfy(model::assertIsResult);
    }

    @Property(seed = "7", tries = 2, shrinking = ShrinkingMode.OFF)
    void everyIndexAgreesWithTheModelAcrossItsFlushes(@ForAll Random random) throws IOException {
        ModelTrace model = ModelTrace.large(random);
        try (Trace trace =
                TraceFiles.read("model", new ByteArrayInputStream(model.text().getBytes(UTF_8)))) {
            for (IndexKind index : IndexKind.values()) {
                replayAndCheck(model, trace, index, 1);
                if (index.threadSafe()) {
                    replayAndCheck(model, trace, index, 7);
                }
            }
        }
    }

    @Property(seed = "6", tries = 10)
    void bothFormsKeepTheResults(@ForAll Random random) throws IOException {
        ModelTrace model = new ModelTrace(random);
        try (TemporaryDirectory directory = new TemporaryDirectory("test")) {
            Path from = Traces.write(directory.path(), model.text());
            for (String name : List.of("a.bin", "b.tsv.gz", "c.bin.gz", "d.tsv", "e.bin")) {
                Path to = directory.path().resolve(name);
                Run.of("convert", from, to).assertSucceeded();
                from = to;
            }

            assertThat(from).hasSameBinaryContentAs(from.resolveSibling("a.bin"));
            model.assertIsResult(Run.replay(from, "--json").json());
        }
    }

    private static void replayAndCheck(ModelTrace model, Trace trace, IndexKind index, int threads) throws IOException {
        try (ScratchDirectory scratch = ScratchDirectory.temporary()) {
            Setting setting = new Setting(index, IndexOptions.of(BUDGET, IoBackend.AUTO), threads);
            Outcome outcome = Replay.of(trace, setting, scratch, done -> {});
            StringWriter json = new StringWriter();
            JsonReport.print(new PrintWriter(json), List.of(outcome));

            model.assertIsResult(Run.parse(json.toString()));
            assertThat(outcome.load().operations()).isZero();
            assertThat(outcome.run().io().bytesWritten())
                    .as("written by %s", index)
                    .isGreaterThan(BUDGET);
            assertThat(outcome.run().io().reads()).as("read back by %s", index).isPositive();
        }
    }
}
