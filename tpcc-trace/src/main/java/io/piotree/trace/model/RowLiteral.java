package io.piotree.trace.model;

import static io.piotree.trace.support.BadInputException.quote;

import io.piotree.trace.support.BadInputException;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * PostgreSQL's row literals, in which a column with nothing in it is NULL. So that one fits in a field of a line,
 * {@code \t}, {@code \n} and {@code \r} stand for those characters; the server never writes these pairs.
 */
public final class RowLiteral {
    private static final String CONTROLS = "\t\n\r";
    private static final String CONTROL_LETTERS = "tnr";

    /** A semicolon needs no quotes in a trace, but a spreadsheet may split at it. */
    private static final Pattern PLAIN = Pattern.compile("[^\"\\\\(),;\\s]+");

    private final String text;
    private int position = 1;

    private RowLiteral(String text) {
        this.text = text;
    }

    public static List<@Nullable String> parse(String literal) {
        return new RowLiteral(literal.strip()).columns();
    }

    public static String format(List<@Nullable String> values) {
        StringJoiner literal = new StringJoiner(",", "(", ")");
        for (String value : values) {
            literal.add(value == null ? "" : PLAIN.matcher(value).matches() ? value : quoted(value));
        }
        return literal.toString();
    }

    private static String quoted(String value) {
        StringBuilder quoted = new StringBuilder("\"");
        for (int i = 0; i < value.length(); i++) {
            char next = value.charAt(i);
            if (CONTROLS.indexOf(next) >= 0) {
                quoted.append('\\').append(CONTROL_LETTERS.charAt(CONTROLS.indexOf(next)));
            } else if (next == '"' || next == '\\') {
                quoted.append(next).append(next);
            } else {
                quoted.append(next);
            }
        }
        return quoted.append('"').toString();
    }

    private List<@Nullable String> columns() {
        if (!text.startsWith("(")) {
            throw refusal("does not start with '('"
                    + (text.matches("-[0-9.,]+") ? ". A spreadsheet takes (1) for -1: import its column as text" : ""));
        }
        List<@Nullable String> columns = new ArrayList<>();
        do {
            columns.add(endsColumn(peek()) ? null : column());
        } while (take() == ',');
        if (position < text.length()) {
            throw refusal("goes on after its closing ')'");
        }
        return columns;
    }

    // Quotes may open and close anywhere in a column, and a backslash escapes both inside and outside them.
    private String column() {
        StringBuilder value = new StringBuilder();
        boolean quoted = false;
        while (quoted || !endsColumn(peek())) {
            if (position == text.length()) {
                throw refusal("has a quote that is never closed");
            }
            char next = take();
            if (next == '\\') {
                value.append(unescaped(take()));
            } else if (next == '"' && quoted && peek() == '"') {
                value.append(take());
            } else if (next == '"') {
                quoted = !quoted;
            } else {
                value.append(next);
            }
        }
        return value.toString();
    }

    private static char unescaped(char letter) {
        int control = CONTROL_LETTERS.indexOf(letter);
        return control < 0 ? letter : CONTROLS.charAt(control);
    }

    private static boolean endsColumn(char next) {
        return next == ',' || next == ')';
    }

    private char peek() {
        if (position == text.length()) {
            throw refusal("has no closing ')'");
        }
        return text.charAt(position);
    }

    private char take() {
        char next = peek();
        position++;
        return next;
    }

    private BadInputException refusal(String cause) {
        return new BadInputException("the key " + quote(text) + " " + cause);
    }
}
