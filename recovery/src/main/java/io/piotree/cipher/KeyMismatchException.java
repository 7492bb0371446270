package io.piotree.cipher;

import java.io.IOException;

/** The key that was given, or the lack of one, does not suit the files. They are not damaged. */
public final class KeyMismatchException extends IOException {
    private static final long serialVersionUID = 1;

    public KeyMismatchException(String message) {
        super(message);
    }
}
