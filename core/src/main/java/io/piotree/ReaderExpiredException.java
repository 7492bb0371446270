package io.piotree;

/**
 * A {@link ChangeFeed} has fallen behind what the store keeps for it; or a {@linkplain PioStore#follow follower} has
 * read a moment whose space the writer had to take back, on a full disk. No other reader ever expires.
 */
public final class ReaderExpiredException extends StoreException {
    private static final long serialVersionUID = 1;

    ReaderExpiredException(String message, Throwable cause) {
        super(message, cause);
    }
}
