package io.piotree.tool.probe;

import java.io.IOException;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** A grid as lines, on an axis from zero. The columns are spaced by their logarithms. */
record LineChart(String title, String columnName, Grid grid) {
    static final int WIDTH = 560;
    static final int HEIGHT = 290;

    private static final int LEFT = 70;
    private static final int RIGHT = 400;
    private static final int TOP = 40;
    private static final int BOTTOM = 236;
    private static final int MOST_STEPS = 5;
    // Okabe and Ito's palette, which colour-blind readers can tell apart.
    private static final List<String> COLOURS =
            List.of("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000");

    void draw(Svg svg, int left, int top) throws IOException {
        svg.moveOrigin(left, top);
        svg.text(16, 22, title, "font-size", 14, "font-weight", "bold");
        double step = step(grid.highest());
        int steps = Math.max(1, (int) Math.ceil(grid.highest() / step));
        axes(svg, step, steps);
        int place = 0;
        for (Map.Entry<String, Map<Integer, Double>> series : grid.series().entrySet()) {
            line(svg, place++, series.getKey(), series.getValue(), step * steps);
        }
    }

    private void axes(Svg svg, double step, int steps) throws IOException {
        for (int i = 0; i <= steps; i++) {
            int y = y(i, steps);
            svg.shape("line", "x1", LEFT, "x2", RIGHT, "y1", y, "y2", y, "stroke", i == 0 ? "#555" : "#e2e2e2");
            BigDecimal label = new BigDecimal(i * step, MathContext.DECIMAL32).stripTrailingZeros();
            String format = "%,." + Math.max(0, label.scale()) + "f";
            svg.text(LEFT - 8, y + 4, String.format(Locale.ROOT, format, label), "text-anchor", "end");
        }
        for (int column : grid.columns()) {
            svg.text(x(column), BOTTOM + 18, String.valueOf(column), "text-anchor", "middle");
        }
        svg.text((LEFT + RIGHT) / 2, BOTTOM + 36, columnName, "text-anchor", "middle", "fill", "#555");
    }

    private void line(Svg svg, int place, String name, Map<Integer, Double> figures, double ceiling)
            throws IOException {
        String colour = COLOURS.get(place % COLOURS.size());
        List<String> points = new ArrayList<>();
        for (Map.Entry<Integer, Double> figure : figures.entrySet()) {
            int x = x(figure.getKey());
            int y = y(figure.getValue(), ceiling);
            points.add(x + "," + y);
            svg.shape("circle", "cx", x, "cy", y, "r", 3, "fill", colour);
        }
        svg.shape("polyline", "points", String.join(" ", points), "fill", "none", "stroke", colour, "stroke-width", 2);

        int legend = TOP + 6 + 17 * place;
        svg.shape("circle", "cx", RIGHT + 18, "cy", legend, "r", 4, "fill", colour);
        svg.text(RIGHT + 27, legend + 4, name);
    }

    private int x(int column) {
        List<Integer> columns = grid.columns();
        double first = columns.get(0);
        double share = columns.size() == 1
                ? 0.5
                : Math.log(column / first) / Math.log(columns.get(columns.size() - 1) / first);
        return (int) Math.round(LEFT + 12 + share * (RIGHT - LEFT - 24));
    }

    private static int y(double figure, double ceiling) {
        return (int) Math.round(BOTTOM - figure / ceiling * (BOTTOM - TOP));
    }

    /** The least of 1, 2 and 5 times a power of ten that reaches the highest figure in few enough steps. */
    private static double step(double highest) {
        double least = Math.max(highest, 0.001) / MOST_STEPS;
        double power = Math.pow(10, Math.floor(Math.log10(least)));
        return power * (least <= power ? 1 : least <= 2 * power ? 2 : least <= 5 * power ? 5 : 10);
    }
}
