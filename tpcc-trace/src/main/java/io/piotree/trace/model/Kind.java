package io.piotree.trace.model;

import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** What an operation does. */
public enum Kind {
    LOAD,
    INSERT,
    DELETE,
    SEARCH,
    RANGE,
    RRANGE;

    /** The kinds that a workload is made of, in the order of the paper's figure. */
    public static final List<Kind> AFTER_LOAD = List.of(SEARCH, INSERT, RANGE, RRANGE, DELETE);

    private final String label = name().toLowerCase(Locale.ROOT);

    /** The kind of this name, in any case, or null. */
    public static @Nullable Kind find(String name) {
        for (Kind kind : values()) {
            if (kind.label.equalsIgnoreCase(name)) {
                return kind;
            }
        }
        return null;
    }

    /** Its name in traces and reports. */
    public String label() {
        return label;
    }

    public boolean isRead() {
        return this == SEARCH || this == RANGE || this == RRANGE;
    }
}
