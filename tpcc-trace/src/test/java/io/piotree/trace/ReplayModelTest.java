package io.piotree.trace;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.piotree.baselines.IndexKind;
import io.piotree.trace.support.TemporaryDirectory;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class ReplayModelTest {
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
}
