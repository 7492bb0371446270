package io.piotree.trace.support;

/** Something other than the user's input went wrong, and the message says all that there is to say. */
public final class FailureException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public FailureException(String message) {
        super(message);
    }

    public FailureException(String message, Throwable cause) {
        super(message, cause);
    }
}
