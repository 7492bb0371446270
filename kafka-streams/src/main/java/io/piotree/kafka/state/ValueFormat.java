package io.piotree.kafka.state;

/** What Kafka Streams has put in front of each value. The store never looks inside one, but must not mix them. */
public enum ValueFormat {
    PLAIN(0, "plain values"),
    TIMESTAMPED(1, "timestamped values"),
    WITH_HEADERS(2, "values with timestamps and headers");

    /** Stored in the {@link Ledger}. */
    final int code;

    final String description;

    ValueFormat(int code, String description) {
        this.code = code;
        this.description = description;
    }
}
