package io.piotree.trace.format;

import static io.piotree.trace.support.BadInputException.quote;

import io.piotree.trace.model.Kind;
import io.piotree.trace.support.BadInputException;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;

/** What the header line settles: the separator, and where each of the six columns stands among any others. */
record Header(char separator, List<Integer> positions, int width) {
    static final List<String> NAMES = List.of("op", "index", "key", "to", "value", "rows");

    private static final List<Character> SEPARATORS = List.of('\t', ',', ';');

    /** A line with this many of the names was meant as the header. */
    private static final int ENOUGH_NAMES = 3;

    /** The header, if this line is one. */
    static Optional<Header> find(String line, boolean comment) {
        for (char separator : SEPARATORS) {
            List<String> names = lowerCaseFields(line, separator);
            List<String> missing =
                    NAMES.stream().filter(name -> !names.contains(name)).toList();
            if (missing.isEmpty()) {
                return Optional.of(of(separator, names));
            } else if (!comment && NAMES.size() - missing.size() >= ENOUGH_NAMES) {
                throw new BadInputException("the header has no column " + quote(missing.get(0)));
            }
        }
        return Optional.empty();
    }

    /** Whether a line above the header is an operation, which must not be passed over as a title. */
    static boolean isOperation(String line) {
        return SEPARATORS.stream()
                .map(separator -> lowerCaseFields(line, separator))
                .anyMatch(fields ->
                        fields.size() >= ENOUGH_NAMES && fields.stream().anyMatch(field -> Kind.find(field) != null));
    }

    private static Header of(char separator, List<String> names) {
        for (String name : NAMES) {
            if (names.indexOf(name) != names.lastIndexOf(name)) {
                throw new BadInputException("the header has the column " + quote(name) + " twice");
            }
        }
        return new Header(separator, NAMES.stream().map(names::indexOf).toList(), names.size());
    }

    private static List<String> lowerCaseFields(String line, char separator) {
        return Objects.requireNonNullElse(Fields.split(line.toLowerCase(Locale.ROOT), separator), List.of());
    }

    /** Whether a line that starts with # would also do as an operation, with the # in a column before {@code op}. */
    boolean hidesOperation(String comment) {
        List<String> fields = lowerCaseFields(comment, separator);
        return positions.get(0) < fields.size() && Kind.find(fields.get(positions.get(0))) != null;
    }

    Row row(List<String> fields, long line) {
        if (fields.stream().skip(width).anyMatch(field -> !field.isEmpty())) {
            throw new BadInputException("the line has " + fields.size() + " fields, but the header has " + width
                    + (separator == '\t' ? "" : ": put quotes round a field that holds " + quote("" + separator)));
        }
        return new Row(
                positions.stream()
                        .map(at -> at < fields.size() ? fields.get(at) : "")
                        .toList(),
                line);
    }
}
