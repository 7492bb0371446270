package io.piotree.jmh.experiments;

import io.piotree.baselines.flash.FlashIndexKind;
import io.piotree.instruments.chart.LineChart;
import io.piotree.jmh.measure.Race;
import io.piotree.jmh.measure.Tally;
import io.piotree.jmh.report.Cell;
import io.piotree.jmh.report.Table;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;

/** Table 1 and figure 2 of "Improving Search Performance of B-Tree on Flash Devices". */
final class FlashLeafSearch {
    /** The new keys of configurations 1 to 7. */
    private static final List<Integer> NEW_KEYS = List.of(1, 16, 31, 288, 256, 481, 511);

    private static final Format PAPERS = new Format("flash-friendly", FlashIndexKind.FLASH_FRIENDLY, 32);
    private static final Format EWOM = new Format("ewom", FlashIndexKind.EWOM, 32);

    /** Ranges this narrow give the 13 comparisons that the paper counts for a full leaf. */
    private static final Format NARROW = new Format("flash-friendly, ranges of 4", FlashIndexKind.FLASH_FRIENDLY, 4);

    private static final List<Format> FORMATS =
            List.of(PAPERS, EWOM, new Format("sorted", FlashIndexKind.SORTED, 32), NARROW);

    private final List<Point> points = new ArrayList<>();

    private record Format(String name, FlashIndexKind kind, int rangeKeys) {}

    private record Search(double comparisons, double nanos) {}

    private record Point(int newKeys, Format format, Search hit, Search miss) {}

    FlashLeafSearch(Lab lab) {
        for (int newKeys : NEW_KEYS) {
            lab.progress.accept("leaves with " + newKeys + " new keys");
            List<FlashLeaf> leaves = FORMATS.stream()
                    .map(format -> FlashLeaf.ofRandomKeys(format.kind, format.rangeKeys, newKeys))
                    .toList();
            List<Search> hits = measure(leaves, true, lab.seconds / 8);
            List<Search> misses = measure(leaves, false, lab.seconds / 8);
            for (int i = 0; i < FORMATS.size(); i++) {
                points.add(new Point(newKeys, FORMATS.get(i), hits.get(i), misses.get(i)));
            }
        }
    }

    void report(FlashResults results) {
        results.add(
                "leaves",
                new Table(
                        "Searches of one leaf",
                        List.of(
                                "config",
                                "new keys",
                                "leaf",
                                "comparisons to hit",
                                "comparisons to miss",
                                "comparisons to miss after ascending keys",
                                "nanoseconds to hit",
                                "nanoseconds to miss"),
                        3,
                        points.stream().map(FlashLeafSearch::row).toList(),
                        List.of("Means over random keys. The leaf is in the pool, so the time is the processor's.")));
        results.add("leaves-comparisons", chart("Comparisons", point -> point.miss.comparisons));
        results.add("leaves-time", chart("Nanoseconds", point -> point.miss.nanos));
        for (Format format : List.of(PAPERS, NARROW)) {
            String pair = ", " + format.name + " over ewom";
            results.claim("Comparisons to hit" + pair, "", overEwom(format, point -> point.hit.comparisons));
            results.claim(
                    "Comparisons to miss" + pair,
                    "0.43x in config 7",
                    overEwom(format, point -> point.miss.comparisons));
            results.claim("Time to hit" + pair, "0.4x", overEwom(format, point -> point.hit.nanos));
            results.claim("Time to miss" + pair, "0.4x", overEwom(format, point -> point.miss.nanos));
        }
    }

    private static List<Search> measure(List<FlashLeaf> leaves, boolean present, double seconds) {
        List<Tally> times =
                Race.warm(leaves, leaf -> leaf.searches(present), seconds, 10).run();
        return IntStream.range(0, leaves.size())
                .mapToObj(i -> new Search(
                        leaves.get(i).meanComparisons(present),
                        1e3 * times.get(i).microsEach()))
                .toList();
    }

    private static List<Cell> row(Point point) {
        return List.of(
                Cell.whole(NEW_KEYS.indexOf(point.newKeys) + 1L),
                Cell.whole(point.newKeys),
                Cell.text(point.format.name),
                Cell.number(point.hit.comparisons),
                Cell.number(point.miss.comparisons),
                Cell.whole(FlashLeaf.missAfterAscendingKeys(point.format.kind, point.format.rangeKeys, point.newKeys)),
                Cell.number(point.hit.nanos),
                Cell.number(point.miss.nanos));
    }

    private LineChart chart(String unit, ToDoubleFunction<Point> value) {
        LineChart chart = LineChart.logarithmic(
                "Searching one leaf for an absent key", "Configuration (new keys)", unit + "; lower is better");
        for (Point point : points) {
            String label = (NEW_KEYS.indexOf(point.newKeys) + 1) + " (" + point.newKeys + ")";
            chart.add(label, point.format.name, value.applyAsDouble(point));
        }
        return chart;
    }

    private double[] overEwom(Format format, ToDoubleFunction<Point> value) {
        double[] ours = values(format, value);
        double[] ewom = values(EWOM, value);
        return IntStream.range(0, ours.length)
                .mapToDouble(i -> ours[i] / ewom[i])
                .toArray();
    }

    private double[] values(Format format, ToDoubleFunction<Point> value) {
        return points.stream()
                .filter(point -> point.format.equals(format))
                .mapToDouble(value)
                .toArray();
    }
}
