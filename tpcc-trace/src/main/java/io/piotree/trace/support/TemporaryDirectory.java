package io.piotree.trace.support;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.commons.io.FileUtils;

/** A directory in {@code java.io.tmpdir} that only its owner can enter. Closing removes it, with all that it holds. */
public final class TemporaryDirectory implements Closeable {
    private final Path path;

    public TemporaryDirectory(String purpose) throws IOException {
        path = Files.createTempDirectory("piotree-" + purpose + "-").toAbsolutePath();
    }

    public Path path() {
        return path;
    }

    @Override
    public void close() throws IOException {
        FileUtils.deleteDirectory(path.toFile());
    }
}
