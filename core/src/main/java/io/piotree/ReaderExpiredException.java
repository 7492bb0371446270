package io.piotree;

/** A {@link ChangeFeed} has fallen behind what the store keeps for it. Snapshots, cursors and transactions never do. */
public final class ReaderExpiredException extends StoreException {
    private static final long serialVersionUID = 1;

    ReaderExpiredException(String message, Throwable cause) {
        super(message, cause);
    }
}
