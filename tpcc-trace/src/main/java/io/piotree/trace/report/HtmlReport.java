package io.piotree.trace.report;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.piotree.instruments.chart.BarChart;
import io.piotree.trace.format.Trace;
import io.piotree.trace.model.Kind;
import io.piotree.trace.replay.Outcome;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;
import org.apache.commons.io.IOUtils;

/** Outcomes as one page, which has no script and fetches nothing. */
public final class HtmlReport {
    private static final String HEAD = """
            <!DOCTYPE html>
            <html lang="en"><head><meta charset="utf-8">
            <meta name="viewport" content="width=device-width, initial-scale=1">
            <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
            """;
    private static final double MIB = 1 << 20;

    private final Html html = new Html();
    private final List<Outcome> outcomes;
    private final Outcome first;

    private HtmlReport(List<Outcome> outcomes) {
        this.outcomes = outcomes;
        this.first = outcomes.get(0);
    }

    public static String of(Trace trace, List<Outcome> outcomes, List<String> faults, boolean inMemory)
            throws IOException {
        HtmlReport report = new HtmlReport(outcomes);
        report.opening(
                trace,
                faults,
                inMemory ? List.of("The store was in memory (tmpfs), so no disk was measured.") : List.of());
        report.time();
        report.latency();
        report.io();
        report.figures(trace);
        return report.html.raw("</body></html>\n").toString();
    }

    private void opening(Trace trace, List<String> faults, List<String> warnings) throws IOException {
        String title = "Replay of " + trace.origin().name();
        String style = IOUtils.toString(HtmlReport.class.getResource("report.css"), UTF_8);
        html.raw(HEAD).element("title", title).raw("<style>\n" + style + "</style></head><body>\n");
        html.element("h1", title)
                .element(
                        "p",
                        Table.count(first.run().operations()) + " operations after a load of "
                                + Table.count(first.load().operations()) + " entries, in "
                                + Tables.conditions(first.setting())
                                + ", through " + first.backend() + ". Each index ran once. Shorter bars are better.");
        if (faults.isEmpty()) {
            html.raw("<p class=\"good\">")
                    .text("Every read found its rows" + (outcomes.size() > 1 ? ", and the indexes agree." : "."))
                    .raw("</p>\n");
        }
        Stream.concat(faults.stream(), warnings.stream())
                .forEach(fault -> html.raw("<p class=\"bad\">").text(fault).raw("</p>\n"));
    }

    private void time() {
        BarChart elapsed = chart("Elapsed, with the final flush", "%,.2f s");
        stack(elapsed, "elapsed", outcome -> outcome.run().seconds());
        BarChart byKind = chart("In operations, by kind, summed over threads", "%,.2f s");
        for (Kind kind : Tables.kindsRun(first)) {
            stack(byKind, kind.label(), outcome -> outcome.tally(kind).nanos() / 1e9);
        }
        section("Time", List.of(elapsed, byKind));
    }

    private void latency() {
        section("Latency", Tables.kindsRun(first).stream().map(this::latency).toList());
    }

    private BarChart latency(Kind kind) {
        BarChart chart = chart(kind.label() + ", to the 99th percentile", "%,.1f µs");
        stack(chart, "to the median", outcome -> micros(outcome, kind, 50));
        stack(chart, "above it", outcome -> micros(outcome, kind, 99) - micros(outcome, kind, 50));
        return chart;
    }

    private static double micros(Outcome outcome, Kind kind, double percentile) {
        return outcome.tally(kind).nanosAtPercentile(percentile) / 1e3;
    }

    private void io() {
        BarChart requests = chart("Requests", "%,.0f");
        stack(requests, "reads waited for", outcome -> outcome.run().io().reads());
        stack(requests, "writes", outcome -> outcome.run().io().writes());
        stack(requests, "reads by flushes", outcome -> outcome.run().io().flushReads());
        BarChart bytes = chart("Bytes", "%,.1f MiB");
        stack(bytes, "read", outcome -> outcome.run().io().bytesRead() / MIB);
        stack(bytes, "written", outcome -> outcome.run().io().bytesWritten() / MIB);
        stack(bytes, "logged", outcome -> outcome.run().io().logBytes() / MIB);
        section("I/O", List.of(requests, bytes));
    }

    private static BarChart chart(String title, String format) {
        return new BarChart(title, value -> String.format(Locale.ROOT, format, value));
    }

    /** Adds a part to each index's bar. */
    private void stack(BarChart chart, String part, ToDoubleFunction<Outcome> value) {
        outcomes.forEach(outcome -> chart.add(outcome.setting().index().title(), part, value.applyAsDouble(outcome)));
    }

    private void section(String title, List<BarChart> charts) {
        html.element("h2", title).raw("<div class=\"charts\">");
        charts.forEach(chart -> html.raw(chart.html()));
        html.raw("</div>\n");
    }

    private void figures(Trace trace) {
        html.element("h2", "Side by side").table(Tables.sideBySide(outcomes));
        html.element("h2", "The trace").table(Mix.table(trace));
        html.element("h2", "Each index");
        for (Outcome outcome : outcomes) {
            html.raw("<details>").element("summary", outcome.setting().index().title());
            html.table(Tables.kinds(outcome)).table(Tables.phases(outcome)).raw("</details>\n");
        }
    }
}
