package io.piotree;

import static java.util.Objects.requireNonNull;

import io.piotree.engine.version.Merging;
import io.piotree.engine.version.TreeRules;
import io.piotree.engine.write.Trees;
import io.piotree.entry.Tag;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What a tree does with its writes. Immutable: each {@code with} method returns a copy. They are stored with the tree,
 * but for a merger that is a function of yours, which must be given again after each open.
 */
public final class TreeOptions {
    private static final TreeOptions DEFAULTS = new TreeOptions(0, null);

    /** In milliseconds, or 0. */
    private final long timeToLive;

    private final @Nullable KnownMerger merger;

    private TreeOptions(long timeToLive, @Nullable KnownMerger merger) {
        this.timeToLive = timeToLive;
        this.merger = merger;
    }

    /** Nothing expires unless a write says so, and there is no merger. */
    public static TreeOptions defaults() {
        return DEFAULTS;
    }

    static TreeOptions of(TreeRules rules) {
        return new TreeOptions(rules.timeToLive(), KnownMerger.of(rules));
    }

    /**
     * That of each write that gives none, as {@link PioTree#put(byte[], byte[], Duration)} has it. Entries keep theirs.
     */
    public TreeOptions withTimeToLive(Duration duration) {
        return new TreeOptions(Limits.timeToLive(duration) % Tag.NEVER, merger);
    }

    /** What {@link PioTree#merge} uses. */
    public TreeOptions withMerger(Merger function) {
        return new TreeOptions(timeToLive, KnownMerger.of(requireNonNull(function, "merger")));
    }

    public Optional<Duration> timeToLive() {
        return timeToLive == 0 ? Optional.empty() : Optional.of(Duration.ofMillis(timeToLive));
    }

    /** A built-in one equals its constant. A function that this open has not been given is one that always throws. */
    public Optional<Merger> merger() {
        return Optional.ofNullable(merger);
    }

    Trees.Wanted wanted() {
        return merger == null
                ? new Trees.Wanted(timeToLive, Merging.NONE, null)
                : new Trees.Wanted(timeToLive, merger.merging(), merger.own());
    }

    @Override
    public String toString() {
        return "TreeOptions[timeToLive=" + timeToLive().orElse(null) + ", merger=" + merger + "]";
    }
}
