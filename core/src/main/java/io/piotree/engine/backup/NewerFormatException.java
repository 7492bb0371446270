package io.piotree.engine.backup;

import java.io.IOException;
import java.nio.file.Path;

/** A manifest is of a version that this build does not know, so nothing in its directory may be changed. */
final class NewerFormatException extends IOException {
    private static final long serialVersionUID = 1;

    NewerFormatException(Path file, int version) {
        super(file + " has backup format " + Integer.toUnsignedString(version) + ", and this piotree reads those up to "
                + Summary.FORMAT_VERSION + ": use a newer one");
    }
}
