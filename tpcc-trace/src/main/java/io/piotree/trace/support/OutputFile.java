package io.piotree.trace.support;

import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.UUID;
import org.apache.commons.io.function.IOConsumer;
import org.jspecify.annotations.Nullable;

/** A file that appears whole or not at all. It is opened before the work, so that a bad name is refused at once. */
public final class OutputFile implements Closeable {
    /** How the name of a file starts while it is being written. */
    public static final String PARTIAL = ".tpcc-trace-";

    private final Path name;
    private final Path target;
    private final Path partial;
    private final Sweeper sweeper;
    private final FileChannel channel;

    private OutputFile(Path name, Path target) throws IOException {
        this.name = name;
        this.target = target;
        this.partial = target.resolveSibling(PARTIAL + UUID.randomUUID());
        // Ctrl-C runs no finally block.
        partial.toFile().deleteOnExit();
        this.sweeper = new Sweeper(partial);
        try {
            this.channel = FileChannel.open(partial, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE);
        } catch (IOException e) {
            sweeper.close();
            throw e;
        }
    }

    /** Refuses a file that cannot be written, or that is the command's own input. */
    public static OutputFile open(Path file, @Nullable Path input) {
        try {
            if (file.toString().equals("-")) {
                throw cannotWrite(file, "standard output is for messages, so name a file");
            } else if (!Files.exists(file)) {
                return new OutputFile(file, file.toAbsolutePath());
            } else if (!Files.isRegularFile(file)) {
                throw cannotWrite(file, "it is not a regular file");
            } else if (input != null && Files.exists(input) && Files.isSameFile(file, input)) {
                throw cannotWrite(file, "it is also the input");
            }
            return new OutputFile(file, file.toRealPath());
        } catch (NoSuchFileException e) {
            throw cannotWrite(file, "its directory does not exist");
        } catch (AccessDeniedException e) {
            throw cannotWrite(file, "permission denied");
        } catch (IOException e) {
            throw cannotWrite(file, Messages.describe(e));
        }
    }

    private static BadInputException cannotWrite(Path file, String cause) {
        return new BadInputException("cannot write " + file + ": " + cause);
    }

    /** As the user gave it. */
    public Path name() {
        return name;
    }

    /** Writes the contents, which may close the stream, and only then replaces any file of this name. */
    public void write(IOConsumer<OutputStream> contents) throws IOException {
        try (OutputStream out = new BufferedOutputStream(Channels.newOutputStream(channel))) {
            contents.accept(out);
        } catch (IOException | UncheckedIOException e) {
            throw new FailureException("cannot write " + name + ": " + Messages.describe(e), e);
        }
        try (FileChannel written = FileChannel.open(partial, StandardOpenOption.WRITE)) {
            written.force(true);
        }
        if (Files.exists(target)
                && target.getFileSystem().supportedFileAttributeViews().contains("posix")) {
            // A trace holds the keys of someone's data, and they may have kept it from others.
            Files.setPosixFilePermissions(partial, Files.getPosixFilePermissions(target));
        }
        Files.move(partial, target, StandardCopyOption.ATOMIC_MOVE);
    }

    @Override
    public void close() throws IOException {
        try (sweeper) {
            channel.close();
            Files.deleteIfExists(partial);
        }
    }
}
