package io.piotree.tool;

import java.util.Locale;

/** Amounts as a person would write them. */
final class Words {
    private static final String[] UNITS = {"KiB", "MiB", "GiB", "TiB"};

    private Words() {}

    static String size(long bytes) {
        if (bytes < 1024) {
            return bytes + " B";
        }
        int power = Math.min((63 - Long.numberOfLeadingZeros(bytes)) / 10, UNITS.length);
        return String.format(Locale.ROOT, "%.1f %s", bytes / Math.pow(1024, power), UNITS[power - 1]);
    }

    static String entries(long count) {
        return String.format(Locale.ROOT, "%,d %s", count, count == 1 ? "entry" : "entries");
    }

    static String trees(long count) {
        return String.format(Locale.ROOT, "%,d %s", count, count == 1 ? "tree" : "trees");
    }
}
