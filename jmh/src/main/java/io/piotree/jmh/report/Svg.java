package io.piotree.jmh.report;

import java.util.List;
import java.util.Locale;

/** A picture in SVG, which needs no fonts or graphics libraries on the machine that draws it. */
final class Svg {
    /** Told apart under the common kinds of colour blindness. */
    private static final List<String> COLOURS = List.of("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9");

    private final StringBuilder xml = new StringBuilder();

    record Point(double x, double y) {}

    Svg(int width, int height) {
        xml.append("<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"" + width + "\" height=\"" + height
                + "\" viewBox=\"0 0 " + width + " " + height + "\" font-family=\"sans-serif\">\n");
        box(0, 0, width, height, "white");
    }

    static String colour(int series) {
        return COLOURS.get(series % COLOURS.size());
    }

    void box(double x, double y, double width, double height, String colour) {
        xml.append(String.format(
                Locale.ROOT,
                "<rect x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\" fill=\"%s\"/>\n",
                x,
                y,
                width,
                height,
                colour));
    }

    /** A line through the points, with a dot at each. */
    void line(List<Point> points, String colour) {
        xml.append("<polyline fill=\"none\" stroke-width=\"2\" stroke=\"" + colour + "\" points=\"");
        points.forEach(point -> xml.append(String.format(Locale.ROOT, "%.1f,%.1f ", point.x(), point.y())));
        xml.append("\"/>\n");
        points.forEach(point -> box(point.x() - 3, point.y() - 3, 6, 6, colour));
    }

    /** The anchor is "start", "middle" or "end", and y is the middle of the line. */
    void text(double x, double y, int size, String anchor, String text) {
        xml.append(String.format(
                Locale.ROOT,
                "<text x=\"%.1f\" y=\"%.1f\" font-size=\"%d\" text-anchor=\"%s\" fill=\"#222\">%s</text>\n",
                x,
                y + 0.35 * size,
                size,
                anchor,
                text.replace("&", "&amp;").replace("<", "&lt;")));
    }

    @Override
    public String toString() {
        return xml + "</svg>\n";
    }
}
