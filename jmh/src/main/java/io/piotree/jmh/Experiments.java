package io.piotree.jmh;

import static java.util.Objects.requireNonNull;

import io.piotree.instruments.chart.Chart;
import io.piotree.jmh.experiments.Experiment;
import io.piotree.jmh.experiments.Lab;
import io.piotree.jmh.report.Table;
import io.piotree.jmh.system.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Help.Visibility;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The command that reruns the papers' experiments. */
@Command(
        name = "java -cp benchmarks.jar io.piotree.jmh.Experiments",
        description = "Reruns the papers' experiments on your disk, and checks every answer.",
        sortOptions = false,
        showDefaultValues = true)
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
public final class Experiments extends MeasuringCommand {
    private static final int MIN_ENTRIES = 10_000;
    /** The rivals keep theirs on the heap, side by side. */
    private static final int MAX_MEMORY_MIB = 128;

    private static final int MAX_ENTRIES = 2_000_000_000;

    /** The heap is touched at the start, or the first index to use it would pay for the kernel's page faults. */
    private static final List<String> HEAP = List.of("-Xmx1g");

    @Parameters(
            arity = "1..*",
            paramLabel = "NAME",
            completionCandidates = Names.class,
            description = "Some of: ${COMPLETION-CANDIDATES}. all stands for those up to tpcc-threads, which are"
                    + " section 4 of the PIO B-tree paper.")
    List<String> names;

    @Option(
            names = "--entries",
            paramLabel = "N",
            showDefaultValue = Visibility.NEVER,
            description = "The size of each index: 2^25 by default, and 1e9 in the paper.")
    double entries = 1 << 25;

    @Option(
            names = "--memory",
            paramLabel = "MiB",
            description = "For figures 10 to 12. Else the paper's 16 in proportion to the entries, and at least 1.")
    @Nullable
    Integer memory;

    @Option(names = "--seconds", paramLabel = "S", description = "How long an index is timed at a point of reads.")
    double seconds = 2;

    @Option(
            names = "--trace",
            paramLabel = "FILE",
            description = "For TPC-C in 4 MiB. Else the built-in one, in 1 MiB.")
    @Nullable
    Path trace;

    @Option(names = "--at", split = ",", paramLabel = "X", description = "Only these points of the horizontal axis.")
    @Nullable
    List<Integer> at;

    public static void main(String[] arguments) {
        System.exit(commandLine().execute(arguments));
    }

    static CommandLine commandLine() {
        return new Experiments().parser();
    }

    @Override
    void check(Scratch scratch) throws IOException {
        if (!(entries >= MIN_ENTRIES && entries <= MAX_ENTRIES && seconds > 0 && seconds <= 3600)) {
            throw misuse("--entries must be from 1e4 to 2e9, and --seconds above 0 and at most 3600");
        }
        if (memory != null && (memory < 1 || memory > MAX_MEMORY_MIB)) {
            throw misuse("--memory must be from 1 to " + MAX_MEMORY_MIB);
        }
        if (trace != null && !(Files.isRegularFile(trace) && Files.isReadable(trace))) {
            throw misuse("--trace " + trace + " is not a file that can be read");
        }
        for (Map.Entry<String, Experiment> named : chosen().entrySet()) {
            scratch.requireFree(named.getValue().diskBytes(lab(scratch.path())), named.getKey());
        }
    }

    @Override
    int measure(Path scratch) throws IOException {
        if (!noFork) {
            return fork(HEAP, scratch);
        }
        // Each run measures the disk for itself, and is tuned by what it finds.
        List<Lab> labs = Stream.generate(() -> lab(scratch)).limit(runs).toList();
        for (Experiment experiment : chosen().values()) {
            experiment.check(labs.get(0));
        }
        for (String name : chosen().keySet()) {
            Experiment.Report report = measure(name, labs);
            publish(name, report.table(), report.chart(), scratch);
            for (Map.Entry<String, Table> further : report.tables().entrySet()) {
                write(further.getKey(), further.getValue());
            }
            for (Map.Entry<String, Chart> further : report.charts().entrySet()) {
                write(further.getKey(), further.getValue());
            }
        }
        return 0;
    }

    private Lab lab(Path scratch) {
        return new Lab(
                scratch,
                (int) entries,
                memory == null ? null : (Long) ((long) memory << 20),
                seconds,
                trace,
                this::say);
    }

    private Map<String, Experiment> chosen() {
        Map<String, Experiment> chosen = Experiment.all();
        for (String name : names) {
            if (!name.equals("all") && !chosen.containsKey(name)) {
                throw misuse("there is no experiment " + name + "; there are " + chosen.keySet());
            }
        }
        chosen.keySet()
                .removeIf(name ->
                        !names.contains(name) && !(names.contains("all") && Experiment.SECTION_4.contains(name)));
        chosen.forEach((name, experiment) -> {
            if (at != null && !experiment.points().containsAll(at)) {
                throw misuse("--at " + at + " is not among the points of " + name + ": " + experiment.points());
            }
        });
        return chosen;
    }

    private Experiment.Report measure(String name, List<Lab> labs) throws IOException {
        List<Experiment.Report> reports = new ArrayList<>();
        for (Lab lab : labs) {
            // A new one, since an experiment may keep its rows.
            Experiment experiment = requireNonNull(Experiment.all().get(name));
            reports.add(experiment.run(lab, at == null ? experiment.points() : at));
        }
        return Experiment.Report.median(reports);
    }

    static final class Names implements Iterable<String> {
        @Override
        public Iterator<String> iterator() {
            return Experiment.all().keySet().iterator();
        }
    }
}
