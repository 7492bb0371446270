package io.piotree.tool.probe;

import io.piotree.tool.probe.Trial.Method;
import io.piotree.tool.probe.Trial.Operation;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Which charts a report has, and where each goes on the page. */
final class Charts {
    private static final int HEADING = 44;
    private static final int ACROSS = 2;
    private static final String DEPTH = "Queue depth";
    private static final String OUTSTANDING = "Outstanding requests";

    private Charts() {}

    static String svg(Report report) throws IOException {
        List<LineChart> charts = charts(report);
        int rows = (charts.size() + ACROSS - 1) / ACROSS;
        Svg svg = new Svg(ACROSS * LineChart.WIDTH, HEADING + rows * LineChart.HEIGHT);
        String device = report.fileSystem + ", " + report.backend.backend().label()
                + (report.direct ? "" : ", with no direct I/O to a device");
        svg.text(16, 28, report.directory + " (" + device + ")", "font-size", 17, "font-weight", "bold");
        for (int i = 0; i < charts.size(); i++) {
            charts.get(i).draw(svg, i % ACROSS * LineChart.WIDTH, HEADING + i / ACROSS * LineChart.HEIGHT);
        }
        return svg.finish();
    }

    private static List<LineChart> charts(Report report) {
        List<LineChart> charts = new ArrayList<>();
        for (Operation operation : Operation.PURE) {
            List<Rate> random = report.sweep(operation, trial -> trial.group() == 1);
            Grid grid = Grid.of(random, Trial::blockLabel, Trial::depth, Rate::mibPerSecond);
            charts.add(new LineChart("Random " + operation.label + " by block size, MiB/s", DEPTH, grid));
        }
        Trial least = report.least();
        for (Operation operation : Operation.PURE) {
            List<Rate> small = report.sweep(operation, trial -> trial.blockBytes() == least.blockBytes());
            Grid grid = Grid.of(small, Trial::groupLabel, Trial::depth, Rate::mibPerSecond);
            charts.add(
                    new LineChart(least.blockLabel() + " " + operation.label + " by group size, MiB/s", DEPTH, grid));
        }
        charts.add(new LineChart("One random request at a time, microseconds", "Block size, KiB", report.latencies()));

        List<Rate> parallelism = report.of(Method.PARALLELISM);
        Grid mingling = Grid.byMethod(report.of(Method.MINGLING), Rate::perSecond);
        charts.add(new LineChart("Reads and writes, apart and mingled, requests/s", OUTSTANDING, mingling));
        Grid threads = Grid.byMethod(parallelism, Rate::perSecond);
        charts.add(new LineChart("psync against threads, requests/s", OUTSTANDING, threads));
        charts.add(new LineChart("Context switches a request", OUTSTANDING, Grid.ofSwitches(parallelism)));
        charts.removeIf(chart -> chart.grid().series().isEmpty());
        return charts;
    }
}
