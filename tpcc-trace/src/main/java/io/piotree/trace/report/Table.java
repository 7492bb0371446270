package io.piotree.trace.report;

import io.piotree.trace.support.Messages;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.StringJoiner;
import java.util.stream.Stream;

/** Rows of text under headings. The first column names the row, and the others are figures. */
record Table(List<String> headings, List<List<String>> rows) {
    Table(String... headings) {
        this(List.of(headings), new ArrayList<>());
    }

    @SuppressWarnings("AnnotateFormatMethod") // The annotation would be a dependency of its own.
    static String format(String format, Object... values) {
        return String.format(Locale.ROOT, format, values);
    }

    static String count(long count) {
        return format("%,d", count);
    }

    static String mebibytes(long bytes) {
        return format("%,.1f", bytes / (double) (1 << 20));
    }

    static String seconds(long nanos) {
        return format("%,.3f", nanos / 1e9);
    }

    static String micros(long nanos) {
        return format("%,.1f", nanos / 1e3);
    }

    void add(String... cells) {
        rows.add(List.of(cells));
    }

    /** In aligned columns, and then a blank line. */
    void print(PrintWriter out) {
        List<List<String>> lines = Stream.concat(Stream.of(headings), rows.stream())
                .map(cells -> cells.stream().map(Messages::printable).toList())
                .toList();
        int[] widths = new int[headings.size()];
        Arrays.setAll(
                widths,
                i -> lines.stream()
                        .mapToInt(cells -> cells.get(i).length())
                        .max()
                        .orElseThrow());
        for (List<String> cells : lines) {
            StringJoiner line = new StringJoiner("  ");
            for (int i = 0; i < widths.length; i++) {
                String padding = " ".repeat(widths[i] - cells.get(i).length());
                line.add(i == 0 ? cells.get(i) + padding : padding + cells.get(i));
            }
            out.println(line.toString().stripTrailing());
        }
        out.println();
    }
}
