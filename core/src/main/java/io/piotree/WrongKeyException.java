package io.piotree;

/** The encryption key that was given, or the lack of one, does not suit the files. Nothing has been changed. */
public final class WrongKeyException extends StoreException {
    private static final long serialVersionUID = 1;

    WrongKeyException(String message, Throwable cause) {
        super(message, cause);
    }
}
