package io.piotree.tool.probe;

import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A report for programs. The CSV's columns are the fields of the JSON's rates. */
public final class Exports {
    private Exports() {}

    /** It holds only numbers and our own words, so nothing needs quoting. */
    public static String csv(Report report) {
        StringBuilder csv =
                new StringBuilder(String.join(",", fields(report.rates().get(0)).keySet()));
        for (Rate rate : report.rates()) {
            csv.append(fields(rate).values().stream()
                    .map(value -> value == null ? "" : value.toString())
                    .collect(Collectors.joining(",", "\n", "")));
        }
        return csv.append('\n').toString();
    }

    public static String json(Report report) throws IOException {
        Map<String, Object> json = new LinkedHashMap<>();
        json.put("directory", report.directory().toString());
        json.put("file_system", report.fileSystem());
        json.put("backend", report.backend().backend().label());
        json.put("direct", report.direct());
        json.put("file_bytes", report.fileBytes());
        json.put("recommendation", Advice.from(report));
        json.put("rates", report.rates().stream().map(Exports::fields).toList());
        // ASCII, so that a directory's name cannot drive a terminal.
        return new ObjectMapper()
                        .writerWithDefaultPrettyPrinter()
                        .with(JsonWriteFeature.ESCAPE_NON_ASCII)
                        .writeValueAsString(json)
                + "\n";
    }

    private static Map<String, @Nullable Object> fields(Rate rate) {
        Trial trial = rate.trial();
        OptionalDouble switches = rate.switchesPerRequest();
        Map<String, @Nullable Object> fields = new LinkedHashMap<>();
        fields.put("method", trial.method().name().toLowerCase(Locale.ROOT));
        fields.put("operation", trial.operation().name().toLowerCase(Locale.ROOT));
        fields.put("block_bytes", trial.blockBytes());
        fields.put("group", trial.group() == Trial.SEQUENTIAL ? 0 : trial.group());
        fields.put("depth", trial.depth());
        fields.put("requests_per_second", rounded(rate.perSecond(), 1));
        fields.put("slowest_turn", rounded(rate.lowest(), 1));
        fields.put("fastest_turn", rounded(rate.highest(), 1));
        fields.put("mib_per_second", rounded(rate.mibPerSecond(), 2));
        fields.put("switches_per_request", switches.isPresent() ? rounded(switches.getAsDouble(), 3) : null);
        return fields;
    }

    private static BigDecimal rounded(double value, int decimals) {
        return BigDecimal.valueOf(value).setScale(decimals, RoundingMode.HALF_EVEN);
    }
}
