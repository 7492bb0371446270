package io.piotree.jmh.report;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Locale;

/** One cell of a {@link Table}, as a person is shown it and as a program reads it. */
public record Cell(String shown, String plain, boolean isNumber) {
    public static final Cell EMPTY = text("");

    public static Cell text(String text) {
        return new Cell(text, text, false);
    }

    /** Shown to three significant digits, which is already more than a rerun will repeat. */
    public static Cell number(double value) {
        BigDecimal rounded = BigDecimal.valueOf(value).round(new MathContext(3));
        int decimals = value == 0 ? 0 : Math.max(0, 2 - (rounded.precision() - rounded.scale() - 1));
        String plain = BigDecimal.valueOf(value)
                .round(new MathContext(7))
                .stripTrailingZeros()
                .toPlainString();
        return new Cell(String.format(Locale.ROOT, "%,." + decimals + "f", rounded), plain, true);
    }

    public static Cell whole(long value) {
        return new Cell(String.format(Locale.ROOT, "%,d", value), Long.toString(value), true);
    }

    public static Cell ratio(double value) {
        Cell number = number(value);
        return new Cell(number.shown + "x", number.plain, true);
    }
}
