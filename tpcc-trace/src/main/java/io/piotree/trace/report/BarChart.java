package io.piotree.trace.report;

import io.piotree.trace.replay.Outcome;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.DoubleFunction;
import java.util.function.ToDoubleFunction;

/** A stacked bar for each index, from zero and to one scale, with its total written beside it. */
final class BarChart {
    private final String title;
    private final DoubleFunction<String> label;
    private final Map<String, ToDoubleFunction<Outcome>> parts = new LinkedHashMap<>();

    BarChart(String title, DoubleFunction<String> label) {
        this.title = title;
        this.label = label;
    }

    BarChart part(String name, ToDoubleFunction<Outcome> value) {
        parts.put(name, value);
        return this;
    }

    void draw(Html html, List<Outcome> outcomes) {
        double longest = outcomes.stream().mapToDouble(this::total).max().orElseThrow();
        html.raw("<figure>").element("figcaption", title);
        for (Outcome outcome : outcomes) {
            html.raw("<div class=\"row\">")
                    .element("span", outcome.setting().index().title());
            html.raw("<div class=\"bar\">");
            int colour = 0;
            for (Map.Entry<String, ToDoubleFunction<Outcome>> part : parts.entrySet()) {
                double value = part.getValue().applyAsDouble(outcome);
                double percent = longest == 0 ? 0 : 100 * value / longest;
                html.raw(Table.format("<i class=\"c%d\" style=\"width:%.2f%%\" title=\"", colour++, percent))
                        .text(part.getKey() + ": " + label.apply(value))
                        .raw("\"></i>");
            }
            html.raw("</div>").element("b", label.apply(total(outcome))).raw("</div>\n");
        }
        if (parts.size() > 1) {
            drawLegend(html);
        }
        html.raw("</figure>\n");
    }

    private void drawLegend(Html html) {
        html.raw("<p class=\"legend\">");
        int colour = 0;
        for (String name : parts.keySet()) {
            html.raw("<span><i class=\"c" + colour++ + "\"></i>").text(name).raw("</span> ");
        }
        html.raw("</p>");
    }

    private double total(Outcome outcome) {
        return parts.values().stream()
                .mapToDouble(part -> part.applyAsDouble(outcome))
                .sum();
    }
}
