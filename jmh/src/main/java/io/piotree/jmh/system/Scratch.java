package io.piotree.jmh.system;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A new directory that is deleted, with all that is in it, on closing. */
public final class Scratch implements AutoCloseable {
    private final Path path;

    /** Makes it inside the parent, which is made too if need be. */
    public Scratch(Path parent, String prefix) {
        try {
            path = Files.createTempDirectory(Files.createDirectories(parent), prefix + "-")
                    .toAbsolutePath();
        } catch (IOException e) {
            throw new UncheckedIOException("cannot make a directory in " + parent + ": " + e, e);
        }
    }

    public Path path() {
        return path;
    }

    /** Throws unless its file system has so many bytes free, and 256 MiB to spare. */
    public void requireFree(long bytes, String purpose) throws IOException {
        long neededMiB = (bytes >> 20) + 256;
        long freeMiB = Files.getFileStore(path).getUsableSpace() >> 20;
        if (freeMiB < neededMiB) {
            throw new IOException(purpose + " needs " + neededMiB + " MiB, and " + path.getParent() + " has " + freeMiB
                    + " MiB free");
        }
    }

    @Override
    public synchronized void close() {
        Directories.delete(path);
    }
}
