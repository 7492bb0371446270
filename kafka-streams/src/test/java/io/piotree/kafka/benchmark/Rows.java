package io.piotree.kafka.benchmark;

import java.util.Locale;

/** The rows of the tables in docs/kafka-streams.md. */
final class Rows {
    private Rows() {}

    static String of(String work, double ours, double theirs) {
        return String.format(Locale.ROOT, "| %s | %,.0f | %,.0f | %.2f |", work, ours, theirs, ours / theirs);
    }
}
