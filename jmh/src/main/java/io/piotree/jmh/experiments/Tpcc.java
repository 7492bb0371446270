package io.piotree.jmh.experiments;

import static java.util.Objects.requireNonNull;

import io.piotree.baselines.IndexKind;
import io.piotree.instruments.chart.RatioChart;
import io.piotree.jmh.report.Cell;
import io.piotree.jmh.report.Table;
import io.piotree.trace.TraceReplay;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Figure 13 (a), section 4.2. */
final class Tpcc implements Replays.OnTheTrace {
    private static final String TITLE = "Figure 13 (a). TPC-C on one thread";

    @Override
    public Report run(Lab lab, List<Integer> points) throws IOException {
        try (Replays replays = new Replays(lab)) {
            Setup bTree = replays.inPlace(IndexKind.BTREE);
            List<Setup> ours = List.of(replays.pio(), replays.pioDefaults());
            Map<Setup, List<TraceReplay.Result>> results = replays.run(List.of(ours.get(0), bTree, ours.get(1)), 1);
            RatioChart chart = new RatioChart(TITLE, "How many times faster the PIO B-tree is than the B+-tree");
            List<List<Cell>> rows = new ArrayList<>();
            meanSeconds(requireNonNull(results.get(bTree))).forEach((work, theirs) -> {
                List<Cell> row = new ArrayList<>(List.of(Cell.text(work), Cell.number(theirs)));
                for (Setup setup : ours) {
                    double seconds =
                            meanSeconds(requireNonNull(results.get(setup))).getOrDefault(work, 0.0);
                    row.addAll(List.of(Cell.number(seconds), Cell.ratio(theirs / seconds)));
                    chart.add(work, setup.equals(ours.get(0)) ? "small OPQ" : "defaults", theirs / seconds);
                }
                rows.add(row);
            });
            List<String> header = new ArrayList<>(List.of("Work", "B+-tree, " + bTree.parameters() + " (s)"));
            ours.forEach(setup -> header.addAll(
                    List.of("Ours, " + setup.parameters() + " (s)", "B+-tree over ours, " + setup.parameters())));
            return new Report(new Table(TITLE, header, 1, rows, List.of(replays.method())), chart);
        }
    }

    /** In all, and for each kind of operation that the trace has. */
    private static Map<String, Double> meanSeconds(List<TraceReplay.Result> rounds) {
        Map<String, Double> mean = new LinkedHashMap<>();
        for (TraceReplay.Result round : rounds) {
            mean.merge("all", round.seconds() / rounds.size(), Double::sum);
            round.secondsByKind().forEach((kind, seconds) -> mean.merge(kind, seconds / rounds.size(), Double::sum));
        }
        mean.values().removeIf(seconds -> seconds == 0);
        return mean;
    }
}
