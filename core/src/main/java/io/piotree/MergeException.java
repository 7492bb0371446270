package io.piotree;

import io.piotree.tree.node.UnmergedException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A key's value cannot be worked out: its tree's {@link Merger} has thrown, or has not been given since the store was
 * opened. Other keys are not harmed, and nothing is lost. Give the tree a merger that works, or put or delete the key.
 */
public final class MergeException extends StoreException {
    private static final long serialVersionUID = 1;

    private final byte @Nullable [] value;
    private final byte[][] operands;

    MergeException(UnmergedException unmerged) {
        super(String.valueOf(unmerged.getMessage()), unmerged.getCause());
        byte[] before = unmerged.history().value();
        this.value = before == null ? null : before.clone();
        this.operands = unmerged.history().operands().toArray(byte[][]::new);
    }

    /** What the key had before the first of the {@link #operands}, or null if it was absent. */
    public byte @Nullable [] value() {
        return value;
    }

    /** Those that are still to be applied, oldest first. */
    public List<byte[]> operands() {
        return List.of(operands);
    }
}
