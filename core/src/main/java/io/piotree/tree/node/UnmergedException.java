package io.piotree.tree.node;

import io.piotree.entry.History;
import java.io.IOException;

/** A key has no value to give, since some of its operands cannot be applied. */
public final class UnmergedException extends IOException {
    private static final long serialVersionUID = 1;

    private final transient History history;

    UnmergedException(History history) {
        super(
                history.failure() == null
                        ? "the key has merge operands, and its tree has not been given its merger"
                                + " since the store was opened"
                        : "the tree's merger has failed on an operand of this key: " + history.failure(),
                history.failure());
        this.history = history;
    }

    public History history() {
        return history;
    }
}
