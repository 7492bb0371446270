package io.piotree.io.scratch;

import java.io.IOException;

/** The temporary files of a {@link ScratchDisk} have failed, rather than the disk beneath it. */
public final class ScratchException extends IOException {
    private static final long serialVersionUID = 1;

    ScratchException(IOException cause) {
        super("a temporary file has failed: " + cause, cause);
    }
}
