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
            Setup pio = replays.pio();
            Map<Setup, List<TraceReplay.Result>> results = replays.run(List.of(pio, bTree), 1);
            Map<String, Double> ours = meanSeconds(requireNonNull(results.get(pio)));
            RatioChart chart = new RatioChart(TITLE, "How many times faster the PIO B-tree is than the B+-tree");
            List<List<Cell>> rows = new ArrayList<>();
            meanSeconds(requireNonNull(results.get(bTree))).forEach((work, theirs) -> {
                double seconds = ours.getOrDefault(work, 0.0);
                rows.add(List.of(
                        Cell.text(work), Cell.number(theirs), Cell.number(seconds), Cell.ratio(theirs / seconds)));
                chart.add(work, pio.parameters(), theirs / seconds);
            });
            List<String> header =
                    List.of("Work", "B+-tree, " + bTree.parameters() + " (s)", "Ours (s)", "B+-tree over ours");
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
