package io.piotree;

import static java.util.Objects.requireNonNull;

import io.piotree.engine.version.Merging;
import io.piotree.engine.version.TreeRules;
import io.piotree.entry.Fold;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A merger, as the engine takes it. */
record KnownMerger(Merging merging, Fold fold) implements Merger {
    /** Stands for a function that the store has not been given. */
    private static final Own MISSING = new Own(
            (value, operand) -> {
                throw new IllegalStateException("the tree has not been given its merger since the store was opened");
            },
            false);

    /** A caller's function gets copies, since they must be kept as they were if it throws. */
    record Own(Merger merger, boolean isAssociative) implements Fold {
        @Override
        public byte[] apply(byte @Nullable [] value, byte[] operand) {
            return requireNonNull(
                            merger.merge(value == null ? null : value.clone(), operand.clone()),
                            "a merger must not return null")
                    .clone();
        }
    }

    static KnownMerger of(Merger merger) {
        return merger instanceof KnownMerger known ? known : new KnownMerger(Merging.OWN, new Own(merger, false));
    }

    /** Null for a tree that has none. */
    static @Nullable KnownMerger of(TreeRules rules) {
        return rules.merging() == Merging.NONE
                ? null
                : new KnownMerger(rules.merging(), Objects.requireNonNullElse(rules.fold(), MISSING));
    }

    /** Null if it is built in, or missing. */
    @Nullable
    Fold own() {
        return merging.isBuiltIn() || fold.equals(MISSING) ? null : fold;
    }

    @Override
    public byte[] merge(byte @Nullable [] value, byte[] operand) {
        return fold.apply(value, operand);
    }

    @Override
    public String toString() {
        return merging.isBuiltIn() ? merging.name() : "a function";
    }
}
