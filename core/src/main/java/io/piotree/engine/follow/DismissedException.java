package io.piotree.engine.follow;

import java.io.IOException;
import java.nio.file.Path;

/** A follower has failed to read what the writer, short of room, no longer kept for it. */
public final class DismissedException extends IOException {
    private static final long serialVersionUID = 1;

    DismissedException(Path directory, IOException cause) {
        super(
                "the writer of " + directory
                        + " has run short of disk, and has reused the space of an older moment that this follower had. Start the read again",
                cause);
    }
}
