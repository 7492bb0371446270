package io.piotree;

import static java.util.Objects.requireNonNull;

import io.piotree.engine.version.Merging;
import org.jspecify.annotations.Nullable;

/**
 * Combines a key's value with an operand of {@link PioTree#merge}. It runs later than that call, on any thread, and
 * maybe several times for one operand. So it must depend on its arguments alone, and must not use the store.
 *
 * <p>If it throws, reads of that key throw {@link MergeException}, and the value and the operands are kept.
 */
@FunctionalInterface
public interface Merger {
    /** Adds {@link Codecs#LONG}s, and wraps round as Java does. An absent key counts as 0. */
    Merger ADD_LONGS = new KnownMerger(Merging.ADD_LONGS, Merging.ADD_LONGS);

    /** Puts the operand's bytes after the value's. An absent key counts as empty. */
    Merger APPEND = new KnownMerger(Merging.APPEND, Merging.APPEND);

    /**
     * The new value, which is not null. Both arrays are its own to keep or change.
     *
     * @param value null if the key is absent
     */
    byte[] merge(byte @Nullable [] value, byte[] operand);

    /**
     * The same merger, with the promise that {@code merge(merge(v, a), b)} equals {@code merge(v, merge(a, b))}, as for
     * a sum or a maximum. A hot key's operands are then combined as they arrive, while other writers wait, so it must
     * be quick. Those of any other merger are applied by each read until a flush has done so.
     */
    static Merger associative(Merger merger) {
        return merger instanceof KnownMerger known && known.fold().isAssociative()
                ? merger
                : new KnownMerger(Merging.OWN, new KnownMerger.Own(requireNonNull(merger, "merger"), true));
    }
}
