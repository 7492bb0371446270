package io.piotree.engine.feed;

import java.io.IOException;

/** The change feed does not have all that came after a position. */
public final class FeedGapException extends IOException {
    private static final long serialVersionUID = 1;

    public FeedGapException(String message) {
        super(message);
    }
}
