package io.piotree.kafka.state;

/** A key or a value is over piotree's limit. */
final class TooLongException extends IllegalArgumentException {
    private static final long serialVersionUID = 1;

    TooLongException(String message) {
        super(message);
    }
}
