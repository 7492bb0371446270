package io.piotree.tool;

/** An argument, a path or a dump is not acceptable. The message is all that the user needs. */
final class RefusedException extends RuntimeException {
    private static final long serialVersionUID = 1;

    RefusedException(String message) {
        super(message);
    }
}
