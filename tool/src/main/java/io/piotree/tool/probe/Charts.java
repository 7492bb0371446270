package io.piotree.tool.probe;

import io.piotree.instruments.chart.Chart;
import io.piotree.instruments.chart.LineChart;
import io.piotree.tool.probe.Trial.Method;
import io.piotree.tool.probe.Trial.Operation;
import java.util.ArrayList;
import java.util.List;

/** Which charts a report has. */
public final class Charts {
    private static final String DEPTH = "Queue depth";
    private static final String OUTSTANDING = "Outstanding requests";

    private Charts() {}

    public static String svg(Report report) {
        String device = report.fileSystem() + ", " + report.backend().backend().label()
                + (report.direct() ? "" : ", with no direct I/O to a device");
        return Chart.sheet(report.directory() + " (" + device + ")", charts(report));
    }

    private static List<LineChart> charts(Report report) {
        List<LineChart> charts = new ArrayList<>();
        for (Operation operation : Operation.PURE) {
            List<Rate> random = report.sweep(operation, trial -> trial.group() == 1);
            Grid grid = Grid.of(random, Trial::blockLabel, Trial::depth, Rate::mibPerSecond);
            charts.add(chart("Random " + operation.label + " by block size, MiB/s", DEPTH, grid));
        }
        Trial least = report.least();
        for (Operation operation : Operation.PURE) {
            List<Rate> small = report.sweep(operation, trial -> trial.blockBytes() == least.blockBytes());
            Grid grid = Grid.of(small, Trial::groupLabel, Trial::depth, Rate::mibPerSecond);
            charts.add(chart(least.blockLabel() + " " + operation.label + " by group size, MiB/s", DEPTH, grid));
        }
        charts.add(chart("One random request at a time, microseconds", "Block size, KiB", report.latencies()));

        List<Rate> parallelism = report.of(Method.PARALLELISM);
        Grid mingling = Grid.byMethod(report.of(Method.MINGLING), Rate::perSecond);
        charts.add(chart("Reads and writes, apart and mingled, requests/s", OUTSTANDING, mingling));
        Grid threads = Grid.byMethod(parallelism, Rate::perSecond);
        charts.add(chart("psync against threads, requests/s", OUTSTANDING, threads));
        charts.add(chart("Context switches a request", OUTSTANDING, Grid.ofSwitches(parallelism)));
        charts.removeIf(Chart::isEmpty);
        return charts;
    }

    private static LineChart chart(String title, String columnName, Grid grid) {
        LineChart chart = LineChart.fromZero(title, columnName);
        grid.columns().forEach(column -> chart.addPoint(column.toString()));
        grid.series().forEach((name, line) -> line.forEach((column, y) -> chart.add(column.toString(), name, y)));
        return chart;
    }
}
