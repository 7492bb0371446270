package io.piotree.trace.report;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.piotree.IoBackend;
import io.piotree.baselines.IndexKind;
import io.piotree.baselines.IndexOptions;
import io.piotree.trace.Traces;
import io.piotree.trace.format.Trace;
import io.piotree.trace.format.TraceFiles;
import io.piotree.trace.replay.Outcome;
import io.piotree.trace.replay.Replay;
import io.piotree.trace.replay.ScratchDirectory;
import io.piotree.trace.replay.Setting;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

class FaultsTest {
    @Test
    void indexesThatReturnOtherEntriesAreAFaultEvenWithNoMismatch() throws IOException {
        try (Trace one = trace("(0,1)");
                Trace other = trace("(0,2)");
                ScratchDirectory scratch = ScratchDirectory.temporary()) {
            Outcome right = Replay.of(one, setting(IndexKind.PIO), scratch, done -> {});
            Outcome wrong = Replay.of(other, setting(IndexKind.BTREE), scratch, done -> {});

            assertThat(Faults.in(one, List.of(right, right))).isEmpty();
            assertThat(Faults.in(one, List.of(right, wrong))).containsExactly("btree and pio gave different results");
        }
    }

    private static Setting setting(IndexKind index) {
        return new Setting(index, IndexOptions.of(1 << 20, IoBackend.AUTO), 1);
    }

    private static Trace trace(String tid) throws IOException {
        String text = Traces.of("load|t|(1,a)||" + tid, "search|t|(1)|||1");
        return TraceFiles.read("trace", new ByteArrayInputStream(text.getBytes(UTF_8)));
    }
}
