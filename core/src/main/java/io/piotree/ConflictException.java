package io.piotree;

/** A {@link Transaction} could not commit, and nothing of it was applied. Run it again from the start. */
public final class ConflictException extends StoreException {
    private static final long serialVersionUID = 1;

    ConflictException() {
        super(
                "the transaction conflicts: since it began, other writes have changed what it read. Nothing was"
                        + " applied; run it again",
                null);
    }
}
