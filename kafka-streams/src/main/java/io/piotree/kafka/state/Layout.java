package io.piotree.kafka.state;

/**
 * How a store's keys and values are laid out. One that was written in another way cannot be read.
 *
 * @param segmentMillis the span of time whose keys lie together and are deleted together, or 0 if none ever is
 * @param indexed whether its keys are also listed by time
 */
public record Layout(Kind kind, ValueFormat format, long segmentMillis, boolean indexed) {
    /** Which of Kafka's interfaces it serves. */
    public enum Kind {
        KEY_VALUE(0, "keys"),
        WINDOW(1, "windows"),
        SESSION(2, "sessions"),
        VERSIONED(3, "versions");

        final int code;
        private final String description;

        Kind(int code, String description) {
            this.code = code;
            this.description = description;
        }

        /** Whether RocksDB keeps such a store where we keep the others, in a directory of segments. */
        boolean isSegmentedInRocksDb() {
            return this == WINDOW || this == SESSION;
        }
    }

    public static Layout ofKeys(ValueFormat format) {
        return new Layout(Kind.KEY_VALUE, format, 0, false);
    }

    Layout withSegmentsOf(Layout other) {
        return new Layout(kind, format, other.segmentMillis, indexed);
    }

    @Override
    public String toString() {
        return kind == Kind.KEY_VALUE
                ? format.description
                : kind.description + " of " + format.description + " in segments of " + segmentMillis + " ms"
                        + (indexed ? ", listed by time" : "");
    }
}
