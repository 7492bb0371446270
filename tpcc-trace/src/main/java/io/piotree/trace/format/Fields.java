package io.piotree.trace.format;

import io.piotree.trace.support.BadInputException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Splits a line at its separator. As in CSV, a field that starts with a quote ends at the next one that is not doubled.
 * Quotes elsewhere belong to the field, since row literals have their own.
 */
final class Fields {
    private Fields() {}

    /** The fields without the spaces round them, or null if the line ends inside quotes. */
    static @Nullable List<String> split(String line, char separator) {
        List<String> fields = new ArrayList<>();
        int start = 0;
        while (start <= line.length()) {
            while (start < line.length() && line.charAt(start) == ' ') {
                start++;
            }
            int close = line.startsWith("\"", start) ? closingQuote(line, start) : start;
            if (close < 0) {
                return null;
            }
            int end = line.indexOf(separator, close);
            end = end < 0 ? line.length() : end;
            String field = line.substring(start, end).strip();
            // With more after its closing quote it stays whole, and is refused if it matters.
            boolean quoted = close > start && field.length() == close - start + 1;
            if (!quoted && field.indexOf('\n') >= 0) {
                // It would hide the lines that it runs over.
                throw new BadInputException("a field's opening quote is not closed at the end of a field");
            }
            fields.add(
                    quoted
                            ? field.substring(1, field.length() - 1)
                                    .replace("\"\"", "\"")
                                    .strip()
                            : field);
            start = end + 1;
        }
        return fields;
    }

    private static int closingQuote(String line, int open) {
        int close = line.indexOf('"', open + 1);
        while (close >= 0 && line.startsWith("\"", close + 1)) {
            close = line.indexOf('"', close + 2);
        }
        return close;
    }
}
