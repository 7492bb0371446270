package io.piotree.tool;

import io.piotree.Merger;
import io.piotree.TreeOptions;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a dump and the info command call a tree's merger. */
enum MergerName {
    NONE(null),
    ADD_LONGS(Merger.ADD_LONGS),
    APPEND(Merger.APPEND),
    /** The tool has none of a service's code. A merger that throws has the store keep the operands. */
    OWN((value, operand) -> {
        throw new UnsupportedOperationException("the tool does not have this tree's merger");
    });

    @SuppressWarnings("ImmutableEnumChecker") // Mergers have no state.
    private final @Nullable Merger merger;

    MergerName(@Nullable Merger merger) {
        this.merger = merger;
    }

    static MergerName of(TreeOptions options) {
        Merger given = options.merger().orElse(null);
        return Stream.of(values())
                .filter(name -> Objects.equals(name.merger, given))
                .findFirst()
                .orElse(OWN);
    }

    static MergerName parse(String word) {
        return Stream.of(values())
                .filter(name -> name.toString().equals(word))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("the merger is none of " + List.of(values())));
    }

    /** With this merger, and a time to live in milliseconds or 0. */
    TreeOptions options(long timeToLive) {
        TreeOptions options =
                merger == null ? TreeOptions.defaults() : TreeOptions.defaults().withMerger(merger);
        return timeToLive == 0 ? options : options.withTimeToLive(Duration.ofMillis(timeToLive));
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
