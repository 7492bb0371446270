package io.piotree.jmh.report;

import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.DoubleUnaryOperator;

/** Lines over evenly spaced, labelled points, with a logarithmic vertical axis, on which equal ratios look equal. */
public final class LineChart {
    private static final int WIDTH = 760;
    private static final int HEIGHT = 400;
    private static final int LEFT = 76;
    private static final int RIGHT = WIDTH - 210;
    private static final int TOP = 64;
    private static final int BOTTOM = HEIGHT - 56;
    private static final int MAX_TICKS = 12;

    private final String title;
    private final String xTitle;
    private final String yTitle;
    private final List<String> points = new ArrayList<>();
    private final Map<String, Map<String, Double>> series = new LinkedHashMap<>();
    private final DoubleSummaryStatistics values = new DoubleSummaryStatistics();

    public LineChart(String title, String xTitle, String yTitle) {
        this.title = title;
        this.xTitle = xTitle;
        this.yTitle = yTitle;
    }

    /** Points and series keep the order in which they first came. Zero has no place on the axis, and is left out. */
    public void add(String point, String name, double value) {
        if (!points.contains(point)) {
            points.add(point);
        }
        if (value > 0) {
            series.computeIfAbsent(name, unused -> new LinkedHashMap<>()).put(point, value);
            values.accept(value);
        }
    }

    public String svg() {
        Svg svg = new Svg(WIDTH, HEIGHT);
        svg.text(16, 20, 15, "start", title);
        svg.text(16, 44, 12, "start", yTitle);
        svg.text((LEFT + RIGHT) / 2.0, BOTTOM + 38, 12, "middle", xTitle);
        List<Double> ticks = ticks();
        double span = Math.log(ticks.get(ticks.size() - 1) / ticks.get(0));
        DoubleUnaryOperator y = value -> BOTTOM - (BOTTOM - TOP) * Math.log(value / ticks.get(0)) / span;
        for (double tick : ticks) {
            svg.box(LEFT, y.applyAsDouble(tick) - 0.5, RIGHT - LEFT, 1, "#e4e4e4");
            String label = Cell.number(tick).shown().replaceAll("(\\.\\d*[1-9])0+$|\\.0+$", "$1");
            svg.text(LEFT - 8, y.applyAsDouble(tick), 11, "end", label);
        }
        points.forEach(point -> svg.text(x(point), BOTTOM + 16, 11, "middle", point));
        int index = 0;
        for (Map.Entry<String, Map<String, Double>> line : series.entrySet()) {
            String colour = Svg.colour(index);
            List<Svg.Point> path = new ArrayList<>();
            line.getValue().forEach((point, value) -> path.add(new Svg.Point(x(point), y.applyAsDouble(value))));
            svg.line(path, colour);
            svg.box(RIGHT + 20, TOP + 20.0 * index, 12, 12, colour);
            svg.text(RIGHT + 37, TOP + 20.0 * index++ + 6, 12, "start", line.getKey());
        }
        return svg.toString();
    }

    /** At 1, 2 and 5 times the powers of ten, or at the powers alone if those are too many. */
    private List<Double> ticks() {
        if (series.isEmpty()) {
            return List.of(1.0, 10.0);
        }
        List<Double> fine = ticks(1, 2, 5);
        return fine.size() <= MAX_TICKS ? fine : ticks(1);
    }

    private List<Double> ticks(int... multiples) {
        List<Double> ticks = new ArrayList<>();
        for (int power = (int) Math.floor(Math.log10(values.getMin())) - 1; ; power++) {
            for (int multiple : multiples) {
                double tick = multiple * Math.pow(10, power);
                if (tick <= values.getMin()) {
                    ticks.clear();
                }
                ticks.add(tick);
                if (tick > values.getMax()) {
                    return ticks;
                }
            }
        }
    }

    private double x(String point) {
        return LEFT + (RIGHT - LEFT) * (points.indexOf(point) + 0.5) / points.size();
    }
}
