package io.piotree.trace;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.piotree.IoBackend;
import io.piotree.baselines.IndexKind;
import io.piotree.baselines.IndexOptions;
import io.piotree.trace.format.Trace;
import io.piotree.trace.replay.Outcome;
import io.piotree.trace.replay.Replay;
import io.piotree.trace.replay.ScratchDirectory;
import io.piotree.trace.replay.Setting;
import io.piotree.trace.report.Faults;
import io.piotree.trace.report.HtmlReport;
import io.piotree.trace.report.JsonReport;
import io.piotree.trace.report.Progress;
import io.piotree.trace.report.TextReport;
import io.piotree.trace.support.BadInputException;
import io.piotree.trace.support.OutputFile;
import io.piotree.trace.support.ShutdownGuard;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The {@code replay} command. */
@Command(
        name = "replay",
        description = "Replays a trace on an empty store, checks each read, and reports time, latency and I/O.",
        sortOptions = false,
        exitCodeListHeading = "%nExit status:%n",
        exitCodeList = {
            ExitStatus.OK + ":Every read found its rows.",
            ExitStatus.MISMATCH + ":A read found fewer entries than its rows, or two indexes disagree.",
            ExitStatus.BAD_INPUT + ":An option, the trace or the directory was refused.",
            ExitStatus.FAILURE + ":The store, the disk or the JVM failed."
        })
final class ReplayCommand extends Subcommand {
    @Parameters(
            paramLabel = "TRACE",
            arity = "0..1",
            description = Streams.TRACE_HELP + " Default: a small capture of TPC-C.")
    private @Nullable Path file;

    @Option(
            names = "--index",
            paramLabel = "NAME",
            split = ",",
            defaultValue = "pio",
            description = "One or more of ${COMPLETION-CANDIDATES}. Default: pio.")
    private List<IndexKind> indexes = List.of();

    @Option(names = "--threads", paramLabel = "N", description = "For pio and blink, how many threads. Default: 1.")
    private int threads = 1;

    @Option(
            names = "--backend",
            paramLabel = "NAME",
            description = "io_uring, aio, portable or netty. Default: auto, which tries the first three in turn.")
    private IoBackend backend = IoBackend.AUTO;

    @Option(
            names = "--memory",
            paramLabel = "SIZE",
            converter = MemorySize.class,
            description = "The store's memory budget, in K, M or G. Default: 4M.")
    private long memory = 4 << 20;

    @Mixin
    private IndexParameters parameters = new IndexParameters();

    @Option(
            names = "--rehearsals",
            paramLabel = "N",
            description = "How many runs of an index may be thrown away while the JIT compiler is busy. Default: 15.")
    private int rehearsals = TraceReplay.USUAL_REHEARSALS;

    @Option(
            names = "--dir",
            paramLabel = "D",
            description = "A new or empty directory for the store, left as it was found. Default: a temporary one.")
    private @Nullable Path directory;

    @Option(names = "--json", description = "Print JSON instead of the report.")
    private boolean json;

    @Option(names = "--report", paramLabel = "FILE.html", description = "Also write a page of charts.")
    private @Nullable Path report;

    @Override
    public Integer call() throws IOException {
        BadInputException.requireWithin("the number of rehearsals", rehearsals, 0, 100);
        IndexOptions options = parameters.over(IndexOptions.of(memory, backend));
        List<Setting> settings = indexes.stream()
                .distinct()
                .map(index -> new Setting(index, options, threads))
                .toList();
        if (settings.isEmpty()) {
            throw new BadInputException("--index needs a name");
        }
        // The whole trace is checked first, so that parsing is not timed and a bad line leaves the directory alone.
        try (OutputFile page = report == null ? null : OutputFile.open(report, file);
                Trace trace = streams().read(file);
                ShutdownGuard shutdown = new ShutdownGuard();
                ScratchDirectory scratch =
                        directory == null ? ScratchDirectory.temporary() : ScratchDirectory.claim(directory)) {
            TextReport text = new TextReport(streams().out());
            if (!json) {
                text.printSetting(trace, settings, scratch);
            }
            List<Outcome> outcomes = new ArrayList<>();
            for (Setting setting : settings) {
                outcomes.add(replay(trace, setting, scratch, shutdown));
            }
            if (json) {
                JsonReport.print(streams().out(), outcomes);
            } else {
                text.printOutcomes(outcomes);
            }
            List<String> faults = Faults.in(trace, outcomes);
            faults.forEach(streams()::complain);
            if (page != null) {
                String html = HtmlReport.of(trace, outcomes, faults, scratch.isInMemory());
                page.write(out -> out.write(html.getBytes(UTF_8)));
            }
            return faults.isEmpty() ? ExitStatus.OK : ExitStatus.MISMATCH;
        }
    }

    private Outcome replay(Trace trace, Setting setting, ScratchDirectory scratch, ShutdownGuard shutdown)
            throws IOException {
        String task = "Replaying on " + setting.index();
        try (Progress progress = new Progress(
                streams().out(), task, trace.census().operations(), streams().terminal() && !json)) {
            return Replay.of(trace, setting, rehearsals, scratch, done -> {
                shutdown.check();
                progress.stepTo(done);
            });
        }
    }
}
