package io.piotree.engine.follow;

import java.io.IOException;
import java.nio.file.Path;

/** A follower has read what the writer, short of room, no longer kept for it. */
public final class DismissedException extends IOException {
    private static final long serialVersionUID = 1;

    DismissedException(Path directory) {
        super("the writer of " + directory
                + " has run short of disk, and has taken back the space of the moment that this follower was reading. "
                + "Start the read again");
    }
}
