package io.piotree.tool.probe;

import io.piotree.tool.probe.Trial.Method;
import io.piotree.tool.probe.Trial.Operation;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A report as text. */
public final class Tables {
    private static final String NAME = "%-26s";
    private static final String CELL = "%9s";

    private final Report report;
    private final List<String> lines = new ArrayList<>();

    public Tables(Report report) {
        this.report = report;
    }

    /** The tables and the recommendation. The directory's name is in them as it is, and may need escaping. */
    public List<String> lines() {
        lines.add("Directory  " + report.directory() + " (" + report.fileSystem() + ")");
        lines.add("Backend    " + report.backend().reason());
        for (Operation operation : Operation.PURE) {
            Grid sweep =
                    Grid.of(report.sweep(operation, trial -> true), Tables::setting, Trial::depth, Rate::mibPerSecond);
            table((operation == Operation.READ ? "Reads" : "Writes") + ", MiB/s", "queue depth", sweep, 0);
        }
        table("One random request at a time, microseconds", "KiB", report.latencies(), 0);

        List<Rate> parallelism = report.of(Method.PARALLELISM);
        String mixed = "Random " + parallelism.get(0).trial().blockLabel() + " reads and writes";
        Grid mingling = Grid.byMethod(report.of(Method.MINGLING), Rate::perSecond);
        table(mixed + ", each submitted by itself, requests/s", "outstanding", mingling, 0);
        Grid threads = Grid.byMethod(parallelism, Rate::perSecond);
        table(mixed + " by psync and by a thread for each, requests/s", "outstanding", threads, 0);
        table("The same, context switches a request", "outstanding", Grid.ofSwitches(parallelism), 2);

        besideFio();
        recommendation();
        return lines;
    }

    private static String setting(Trial trial) {
        return "%7s  %s".formatted(trial.blockLabel(), trial.groupLabel());
    }

    private void table(String title, String columnName, Grid grid, int decimals) {
        if (grid.series().isEmpty()) {
            return;
        }
        lines.add("");
        lines.add(title);
        row("%26s".formatted(columnName + ":"), grid.columns().stream().map(String::valueOf));
        grid.series()
                .forEach((name, figures) -> row(
                        name,
                        grid.columns().stream()
                                .map(figures::get)
                                .map(figure -> figure == null ? "-" : number(figure, decimals))));
    }

    private void besideFio() {
        List<Rate> ours = report.of(Method.BESIDE_FIO);
        List<Rate> fios = report.of(Method.FIO);
        if (ours.isEmpty()) {
            return;
        }
        lines.add("");
        lines.add("In turns with fio, requests/s");
        row("", Stream.of("", "depth", "probe", "fio", "ratio"));
        for (int i = 0; i < ours.size(); i++) {
            Trial trial = ours.get(i).trial();
            double our = ours.get(i).perSecond();
            double fio = fios.get(i).perSecond();
            row(
                    setting(trial),
                    Stream.of(
                            trial.operation().label,
                            String.valueOf(trial.depth()),
                            number(our, 0),
                            number(fio, 0),
                            number(our / fio, 2)));
        }
    }

    private void recommendation() {
        lines.add("");
        if (!report.direct()) {
            lines.add("No recommendation: there is no direct I/O to a device here, so these are the rates of memory.");
            return;
        }
        lines.add("Recommendation");
        for (Advice advice : Advice.from(report)) {
            lines.add("  ." + advice.option() + "(" + advice.value() + ")");
            lines.add("      " + advice.reason());
        }
        lines.add("  The leaf size and the OPQ size also depend on the workload: see the tune command.");
    }

    private void row(String name, Stream<String> cells) {
        lines.add(NAME.formatted(name) + cells.map(CELL::formatted).collect(Collectors.joining(" ")));
    }

    /** A slow disk's rates would round to nothing. */
    private static String number(double figure, int decimals) {
        return String.format(Locale.ROOT, "%,." + (figure < 10 ? Math.max(1, decimals) : decimals) + "f", figure);
    }
}
