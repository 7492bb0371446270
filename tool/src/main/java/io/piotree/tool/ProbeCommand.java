package io.piotree.tool;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.piotree.io.Backend;
import io.piotree.tool.probe.Charts;
import io.piotree.tool.probe.Exports;
import io.piotree.tool.probe.Plan;
import io.piotree.tool.probe.Probe;
import io.piotree.tool.probe.Report;
import io.piotree.tool.probe.Tables;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "probe",
        description = "Measures the device under a directory, in scratch files, and recommends options for a store.",
        footer = {
            "  piotree-tool probe /var/lib",
            "  piotree-tool probe /var/lib --csv disk.csv --chart disk.svg",
            "  piotree-tool probe /var/lib --blocks 4,1024 --depths 1,8 --seconds 5 --json"
        })
final class ProbeCommand extends Subcommand {
    @Parameters(paramLabel = "DIR", description = "Any directory on the device. What it holds is left alone.")
    Path directory = Path.of("");

    @Option(names = "--json", description = "Print JSON in place of the tables.")
    boolean json;

    @Option(names = "--csv", paramLabel = "FILE", description = "Write every rate to a new file.")
    @Nullable
    Path csv;

    @Option(names = "--chart", paramLabel = "FILE", description = "Draw the charts in a new SVG file.")
    @Nullable
    Path chart;

    @Option(names = "--seconds", paramLabel = "N", description = "How long to measure. Default: 40.")
    double seconds = 40;

    @Option(names = "--size", paramLabel = "MIB", description = "The scratch space. Default: 1024.")
    int sizeMib = 1024;

    @Option(names = "--blocks", split = ",", paramLabel = "KIB", description = "Block sizes. Default: 4,16,64,128,256.")
    List<Integer> blocksKib = List.of(4, 16, 64, 128, 256);

    @Option(
            names = "--groups",
            split = ",",
            paramLabel = "N",
            description = "Group sizes, besides random and sequential. Default: 4,16.")
    List<Integer> groups = List.of(4, 16);

    @Option(
            names = "--depths",
            split = ",",
            paramLabel = "N",
            description = "Queue depths. Default: 1,4,16,32,64,128,256.")
    List<Integer> depths = List.of(1, 4, 16, 32, 64, 128, 256);

    @Option(
            names = "--backend",
            paramLabel = "NAME",
            description = "io_uring, aio, portable, or netty if it is on the class path. Default: as a store chooses.")
    @Nullable
    String backend;

    @Option(names = "--fio", description = "Then take some of the rates again, in turns with fio.")
    boolean fio;

    @Override
    public Integer call() throws IOException {
        Plan plan = plan();
        requireNewFiles();
        requireRoom(plan.scratchBytes());

        AtomicReference<String> stage = new AtomicReference<>("starting");
        AtomicReference<Report> found = new AtomicReference<>();
        Progress.during(
                streams(), () -> requireNonNull(stage.get()), () -> found.set(Probe.run(directory, plan, stage::set)));
        Report report = requireNonNull(found.get());

        // Neither a reader that goes away nor a file that cannot be written should cost the other its result.
        try {
            print(report);
        } finally {
            if (csv != null) {
                save(csv, Exports.csv(report));
            }
            if (chart != null) {
                save(chart, Charts.svg(report));
            }
        }
        return ExitStatus.OK;
    }

    private void print(Report report) throws IOException {
        if (json) {
            streams().out().write(Exports.json(report).getBytes(UTF_8));
        } else {
            for (String line : new Tables(report).lines()) {
                streams().println(line);
            }
        }
    }

    private static void save(Path file, String text) throws IOException {
        OutputStream out = Files.newOutputStream(file, StandardOpenOption.CREATE_NEW);
        try (out) {
            out.write(text.getBytes(UTF_8));
        } catch (IOException e) {
            Files.deleteIfExists(file);
            throw e;
        }
    }

    private Plan plan() {
        if (!(seconds >= 0.1 && seconds <= 86_400)) {
            throw new RefusedException("--seconds must be from 0.1 to 86400, not " + seconds);
        }
        requireWithin("--size", List.of(sizeMib), 32, 1 << 24);
        requireWithin("--blocks", blocksKib, 1, Plan.MAX_BATCH_BYTES >> 10);
        requireWithin("--groups", groups, 1, 1 << 16);
        requireWithin("--depths", depths, 1, 256);
        for (int kib : blocksKib) {
            if (Integer.bitCount(kib) != 1) {
                throw new RefusedException("--blocks must be powers of two, not " + kib);
            }
            if (kib * Collections.min(depths) > Plan.MAX_BATCH_BYTES >> 10) {
                throw new RefusedException("a batch is at most " + Words.size(Plan.MAX_BATCH_BYTES) + ", so blocks of "
                        + kib + " KiB need a lower depth");
            }
        }
        List<Integer> blocks = blocksKib.stream().map(kib -> kib << 10).toList();
        return new Plan((long) sizeMib << 20, seconds, blocks, groups, depths, forcedBackend(), fio);
    }

    private static void requireWithin(String option, List<Integer> values, int least, int most) {
        if (values.isEmpty()) {
            throw new RefusedException(option + " needs a value");
        }
        for (int value : values) {
            if (value < least || value > most) {
                throw new RefusedException(option + " must be from " + least + " to " + most + ", not " + value);
            }
        }
    }

    private @Nullable Backend forcedBackend() {
        if (backend == null) {
            return null;
        }
        return Stream.of(Backend.values())
                .filter(each -> each.label().equalsIgnoreCase(backend))
                .findFirst()
                .orElseThrow(() ->
                        new RefusedException("--backend must be io_uring, aio, portable or netty, not " + backend));
    }

    private void requireNewFiles() throws IOException {
        Path rates = csv == null ? null : Directories.requireNewFile(csv);
        if (chart != null && Directories.requireNewFile(chart).equals(rates)) {
            throw new RefusedException("--csv and --chart name the same file");
        }
    }

    /** The disk may be a service's, which the probe must not fill. */
    private void requireRoom(long bytes) throws IOException {
        Directories.requireWritable(directory);
        long free = Files.getFileStore(directory).getUsableSpace();
        if (free < 2 * bytes) {
            throw new RefusedException(directory + " has " + Words.size(free) + " free, and the probe takes "
                    + Words.size(bytes) + " only if that is at most half: lower --size");
        }
    }
}
