package io.piotree;

/**
 * A snapshot, a cursor or a transaction was ended by the store. Those that are open keep writes in memory that have
 * since been flushed or replaced. When together they may keep over four times the OPQ's size, or twice the memory
 * budget if that is more, the oldest is ended. One alone never is.
 */
public final class ReaderExpiredException extends StoreException {
    private static final long serialVersionUID = 1;

    ReaderExpiredException(String message, Throwable cause) {
        super(message, cause);
    }
}
