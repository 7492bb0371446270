package io.piotree.recovery;

import java.io.IOException;

/** A failure has destroyed writes that callers have seen succeed, so the store cannot go on as if it had passed. */
public final class LostWritesException extends IOException {
    private static final long serialVersionUID = 1;

    public LostWritesException(String message) {
        super(message);
    }
}
